package viewfs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// behind returns the file system mounted at name as a T, and the name there.
func behind[T any](ctx context.Context, v *FS, name string) (T, string, error) {
	fsys, real, err := v.target(ctx, name)
	target, ok := fsys.(T)
	if err == nil && !ok {
		err = &fs.PathError{Op: "use", Path: v.URI() + name, Err: errors.ErrUnsupported}
	}
	return target, real, err
}

// Open implements vfs.FS.
func (v *FS) Open(ctx context.Context, name string, opts vfs.ReadOptions) (io.ReadSeekCloser, error) {
	fsys, name, err := behind[vfs.FS](ctx, v, name)
	if err != nil {
		return nil, err
	}
	return fsys.Open(ctx, name, opts)
}

// Create implements vfs.FS.
func (v *FS) Create(ctx context.Context, name string, opts vfs.CreateOptions) (io.WriteCloser, error) {
	fsys, name, err := behind[vfs.FS](ctx, v, name)
	if err != nil {
		return nil, err
	}
	return fsys.Create(ctx, name, opts)
}

// Append implements vfs.Appender.
func (v *FS) Append(ctx context.Context, name string, newBlock bool) (io.WriteCloser, error) {
	fsys, name, err := behind[vfs.Appender](ctx, v, name)
	if err != nil {
		return nil, err
	}
	return fsys.Append(ctx, name, newBlock)
}

// Chmod implements vfs.Attributes.
func (v *FS) Chmod(ctx context.Context, name string, mode fs.FileMode) error {
	fsys, name, err := behind[vfs.Attributes](ctx, v, name)
	if err != nil {
		return err
	}
	return fsys.Chmod(ctx, name, mode)
}

// Chown implements vfs.Attributes.
func (v *FS) Chown(ctx context.Context, name, owner, group string) error {
	fsys, name, err := behind[vfs.Attributes](ctx, v, name)
	if err != nil {
		return err
	}
	return fsys.Chown(ctx, name, owner, group)
}

// Chtimes implements vfs.Attributes.
func (v *FS) Chtimes(ctx context.Context, name string, accessed, modified time.Time) error {
	fsys, name, err := behind[vfs.Attributes](ctx, v, name)
	if err != nil {
		return err
	}
	return fsys.Chtimes(ctx, name, accessed, modified)
}

// Access implements vfs.Attributes.
func (v *FS) Access(ctx context.Context, name string, want fs.FileMode) error {
	fsys, name, err := behind[vfs.Attributes](ctx, v, name)
	if err != nil {
		return err
	}
	return fsys.Access(ctx, name, want)
}

// Summary implements vfs.Accountant.
func (v *FS) Summary(ctx context.Context, name string) (vfs.Summary, error) {
	fsys, name, err := behind[vfs.Accountant](ctx, v, name)
	if err != nil {
		return vfs.Summary{}, err
	}
	return fsys.Summary(ctx, name)
}

// Capacity implements vfs.Accountant.
func (v *FS) Capacity(ctx context.Context, name string) (vfs.Capacity, error) {
	fsys, name, err := behind[vfs.Accountant](ctx, v, name)
	if err != nil {
		return vfs.Capacity{}, err
	}
	return fsys.Capacity(ctx, name)
}

// SetReplication implements vfs.Blocks.
func (v *FS) SetReplication(ctx context.Context, name string, replicas int) error {
	fsys, name, err := behind[vfs.Blocks](ctx, v, name)
	if err != nil {
		return err
	}
	return fsys.SetReplication(ctx, name, replicas)
}

// Locations implements vfs.Blocks.
func (v *FS) Locations(ctx context.Context, name string) ([]vfs.Block, error) {
	fsys, name, err := behind[vfs.Blocks](ctx, v, name)
	if err != nil {
		return nil, err
	}
	return fsys.Locations(ctx, name)
}

// Checksum implements vfs.Blocks.
func (v *FS) Checksum(ctx context.Context, name string) (vfs.Checksum, error) {
	fsys, name, err := behind[vfs.Blocks](ctx, v, name)
	if err != nil {
		return vfs.Checksum{}, err
	}
	return fsys.Checksum(ctx, name)
}

// ACL implements vfs.ACLs.
func (v *FS) ACL(ctx context.Context, name string) ([]vfs.ACLEntry, error) {
	fsys, name, err := behind[vfs.ACLs](ctx, v, name)
	if err != nil {
		return nil, err
	}
	return fsys.ACL(ctx, name)
}

// EditACL implements vfs.ACLs.
func (v *FS) EditACL(ctx context.Context, name string, edit vfs.ACLEdit, entries []vfs.ACLEntry) error {
	fsys, name, err := behind[vfs.ACLs](ctx, v, name)
	if err != nil {
		return err
	}
	return fsys.EditACL(ctx, name, edit, entries)
}
