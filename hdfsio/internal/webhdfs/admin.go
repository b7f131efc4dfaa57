package webhdfs

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/howdah-hadoop/howdah/hdfsio/internal/remote"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// Chmod implements vfs.Attributes.
func (w *FS) Chmod(ctx context.Context, name string, mode fs.FileMode) error {
	return w.call(ctx, "chmod", put("SETPERMISSION", name, "permission", octal(mode)), nil)
}

// Chown implements vfs.Attributes.
func (w *FS) Chown(ctx context.Context, name, owner, group string) error {
	return w.call(ctx, "chown", put("SETOWNER", name, "owner", owner, "group", group), nil)
}

// Chtimes implements vfs.Attributes.
func (w *FS) Chtimes(ctx context.Context, name string, accessed, modified time.Time) error {
	r := put("SETTIMES", name, "accesstime", decimal(remote.Millis(accessed)), "modificationtime", decimal(remote.Millis(modified)))
	return w.call(ctx, "chtimes", r, nil)
}

// Access implements vfs.Attributes.
func (w *FS) Access(ctx context.Context, name string, want fs.FileMode) error {
	return w.call(ctx, "access", get("CHECKACCESS", name, "fsaction", vfs.RWX(want)), nil)
}

// Summary implements vfs.Accountant.
func (w *FS) Summary(ctx context.Context, name string) (vfs.Summary, error) {
	var reply struct {
		ContentSummary struct {
			Length, FileCount, DirectoryCount, SpaceConsumed, Quota, SpaceQuota              int64
			SnapshotLength, SnapshotFileCount, SnapshotDirectoryCount, SnapshotSpaceConsumed int64
			TypeQuota                                                                        map[string]struct{ Quota, Consumed int64 }
			ECPolicy                                                                         string
		}
	}
	err := w.call(ctx, "summarise", get("GETCONTENTSUMMARY", name), &reply)
	s := reply.ContentSummary
	sum := vfs.Summary{
		Length: s.Length, Files: s.FileCount, Directories: s.DirectoryCount, SpaceConsumed: s.SpaceConsumed,
		Quota: s.Quota, SpaceQuota: s.SpaceQuota, SnapshotLength: s.SnapshotLength, SnapshotFiles: s.SnapshotFileCount,
		SnapshotDirectories: s.SnapshotDirectoryCount, SnapshotSpaceConsumed: s.SnapshotSpaceConsumed, ErasureCoding: s.ECPolicy,
	}
	for _, kind := range slices.Sorted(maps.Keys(s.TypeQuota)) {
		sum.TypeQuotas = append(sum.TypeQuotas, vfs.TypeQuota{Type: kind, Quota: s.TypeQuota[kind].Quota, Consumed: s.TypeQuota[kind].Consumed})
	}
	return sum, err
}

// Capacity implements vfs.Accountant.
func (w *FS) Capacity(ctx context.Context, name string) (vfs.Capacity, error) {
	var reply struct {
		FsStatus struct{ Capacity, Used, Remaining int64 }
	}
	err := w.call(ctx, "statfs", get("GETSTATUS", name), &reply)
	return vfs.Capacity{Size: reply.FsStatus.Capacity, Used: reply.FsStatus.Used, Available: reply.FsStatus.Remaining}, err
}

// SetReplication implements vfs.Blocks.
func (w *FS) SetReplication(ctx context.Context, name string, replicas int) error {
	var reply struct{ Boolean bool }
	if err := w.call(ctx, "setrep", put("SETREPLICATION", name, "replication", decimal(int64(replicas))), &reply); err != nil || reply.Boolean {
		return err
	}
	return remote.ReplicationError(ctx, w, name)
}

// Locations implements vfs.Blocks.
func (w *FS) Locations(ctx context.Context, name string) ([]vfs.Block, error) {
	var reply struct {
		LocatedBlocks struct {
			LocatedBlocks []struct {
				StartOffset int64
				Block       struct{ NumBytes int64 }
				Locations   []struct{ HostName, NetworkLocation string }
			}
		}
	}
	err := w.call(ctx, "locate", get("GET_BLOCK_LOCATIONS", name), &reply)
	var blocks []vfs.Block
	for _, located := range reply.LocatedBlocks.LocatedBlocks {
		block := vfs.Block{Offset: located.StartOffset, Length: located.Block.NumBytes}
		for _, node := range located.Locations {
			block.Hosts, block.Racks = append(block.Hosts, node.HostName), append(block.Racks, node.NetworkLocation)
		}
		blocks = append(blocks, block)
	}
	return blocks, err
}

// Checksum implements vfs.Blocks.
func (w *FS) Checksum(ctx context.Context, name string) (vfs.Checksum, error) {
	var reply struct {
		FileChecksum struct{ Algorithm, Bytes string }
	}
	r := get("GETFILECHECKSUM", name)
	r.viaDataNode = true
	err := w.call(ctx, "checksum", r, &reply)
	sum, hexErr := hex.DecodeString(reply.FileChecksum.Bytes)
	const length = 4 + 8 + 16 // the server pads it
	return vfs.Checksum{Algorithm: reply.FileChecksum.Algorithm, Bytes: sum[:min(len(sum), length)]}, cmp.Or(err, hexErr)
}

// ACL implements vfs.ACLs.
func (w *FS) ACL(ctx context.Context, name string) ([]vfs.ACLEntry, error) {
	var reply struct{ ACLStatus struct{ Entries []string } }
	err := w.call(ctx, "getfacl", get("GETACLSTATUS", name), &reply)
	var entries []vfs.ACLEntry
	for _, text := range reply.ACLStatus.Entries {
		entry, err := vfs.ParseACLEntry(text, true)
		if err != nil {
			return nil, w.pathError("getfacl", name, err)
		}
		entries = append(entries, entry)
	}
	return entries, err
}

var aclOps = [...]string{
	vfs.ACLSet: "SETACL", vfs.ACLModify: "MODIFYACLENTRIES", vfs.ACLRemoveEntries: "REMOVEACLENTRIES",
	vfs.ACLRemoveDefault: "REMOVEDEFAULTACL", vfs.ACLRemoveAll: "REMOVEACL",
}

// EditACL implements vfs.ACLs.
func (w *FS) EditACL(ctx context.Context, name string, edit vfs.ACLEdit, entries []vfs.ACLEntry) error {
	specs := make([]string, len(entries))
	for i, entry := range entries {
		if strings.ContainsAny(entry.Name, ":,") {
			return w.pathError("setfacl", name, fmt.Errorf("%q is not the name of a user or group", entry.Name))
		}
		if specs[i] = entry.String(); edit == vfs.ACLRemoveEntries {
			specs[i] = entry.Subject()
		}
	}
	return w.call(ctx, "setfacl", put(aclOps[edit], name, "aclspec", strings.Join(specs, ",")), nil)
}

// TrashInterval implements vfs.Trasher.
func (w *FS) TrashInterval(ctx context.Context, _ string) (time.Duration, error) {
	var reply struct{ FsServerDefaults struct{ TrashInterval int64 } }
	err := w.call(ctx, "trash", get("GETSERVERDEFAULTS", "/"), &reply)
	return cmp.Or(time.Duration(reply.FsServerDefaults.TrashInterval)*time.Minute, w.settings.TrashInterval), err
}

// TrashRoot implements vfs.Trasher.
func (w *FS) TrashRoot(ctx context.Context, name string) (string, error) {
	var reply struct{ Path string }
	err := w.call(ctx, "trash", get("GETTRASHROOT", name), &reply)
	if err == nil && !path.IsAbs(reply.Path) {
		err = w.pathError("trash", name, errNotWebHDFS)
	}
	return path.Clean(reply.Path), err
}
