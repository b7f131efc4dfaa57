package vfs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"
)

// A file system may lack any of these interfaces. One that stands for others, as viewfs does, has them all and returns
// errors.ErrUnsupported where the one behind it does not.

// Attributes changes and checks a file's owner, mode and times.
type Attributes interface {
	Chmod(ctx context.Context, path string, mode fs.FileMode) error
	// Chown leaves an empty owner or group as it is.
	Chown(ctx context.Context, path, owner, group string) error
	// Chtimes leaves a zero time as it is.
	Chtimes(ctx context.Context, path string, accessed, modified time.Time) error
	// Access returns fs.ErrPermission unless the user has all of want: 4 read, 2 write, 1 execute.
	Access(ctx context.Context, path string, want fs.FileMode) error
}

// Appender adds to an existing file.
type Appender interface {
	Append(ctx context.Context, path string, newBlock bool) (io.WriteCloser, error)
}

// Accountant reports the space in use.
type Accountant interface {
	Summary(ctx context.Context, path string) (Summary, error)
	Capacity(ctx context.Context, path string) (Capacity, error)
}

// Summary totals a tree. A quota that is not set is -1.
type Summary struct {
	Length, Files, Directories, SpaceConsumed                                 int64
	Quota, SpaceQuota                                                         int64
	SnapshotLength, SnapshotFiles, SnapshotDirectories, SnapshotSpaceConsumed int64
	TypeQuotas                                                                []TypeQuota
	ErasureCoding                                                             string
}

// TypeQuota is the quota on one type of storage, such as "SSD".
type TypeQuota struct {
	Type            string
	Quota, Consumed int64
}

// Capacity is the size of a file system in bytes.
type Capacity struct{ Size, Used, Available int64 }

// Blocks is a file system that keeps files as replicated or erasure-coded blocks.
type Blocks interface {
	SetReplication(ctx context.Context, path string, replicas int) error
	Locations(ctx context.Context, path string) ([]Block, error)
	Checksum(ctx context.Context, path string) (Checksum, error)
}

// Block is a stretch of a file, and the host and rack of each replica.
type Block struct {
	Offset, Length int64
	Hosts, Racks   []string
}

// Checksum is a file's checksum as Hadoop serialises it.
type Checksum struct {
	Algorithm string
	Bytes     []byte
}

// Trasher is a file system that may keep what is deleted. See MoveToTrash.
type Trasher interface {
	// TrashInterval is how long the trash keeps things; 0 if it is off.
	TrashInterval(ctx context.Context, path string) (time.Duration, error)
	// TrashRoot is the directory, holding Current and the checkpoints, that receives path.
	TrashRoot(ctx context.Context, path string) (string, error)
}

// Resolver is a file system on which a path can stand for another, through a symbolic link or a mount table.
type Resolver interface {
	// Real returns where path truly is. Its last elements need not exist.
	Real(ctx context.Context, path string) (FS, string, error)
}

// Real returns where path truly is on any file system.
func Real(ctx context.Context, fsys FS, path string) (FS, string, error) {
	if r, ok := fsys.(Resolver); ok {
		return r.Real(ctx, path)
	}
	return fsys, path, nil
}

// MountTable is a file system whose paths stand for those of others.
type MountTable interface {
	// Movable returns the file that path stands for, or fails if it is part of the table and cannot be moved.
	Movable(ctx context.Context, path string) (FS, string, error)
}

// ErrLocked is the error of Lock when a live process holds the lock.
var ErrLocked = errors.New("held by a live process")

// Publisher is a file system that can take a job's result.
type Publisher interface {
	FS
	// Lock creates the file if it is missing and holds it, wherever it is moved, until release is called or the process dies.
	Lock(ctx context.Context, path string) (release func(), err error)
	// Pinned reports whether a directory has something that a new one in its place would lack, such as a quota.
	Pinned(ctx context.Context, dir Info) (bool, error)
	// CopyACL gives to the access control list of from, or none if from has none.
	CopyACL(ctx context.Context, from, to Info) error
	Attributes
}

// Owner is a file system on which another user's directory may be a trap, laid with symbolic links.
type Owner interface {
	Owns(file Info) bool
}

// Exchanger swaps two paths in one step, or returns errors.ErrUnsupported.
type Exchanger interface {
	Exchange(ctx context.Context, a, b string) error
}

// Syncer puts a file's bytes, or a directory's entries, on disk.
type Syncer interface {
	Sync(ctx context.Context, path string) error
}
