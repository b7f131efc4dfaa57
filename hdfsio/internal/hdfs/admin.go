package hdfs

import (
	"cmp"
	"context"
	"io/fs"
	"math"
	"path"
	"strconv"
	"syscall"
	"time"

	"github.com/howdah-hadoop/howdah/hdfsio/internal/remote"
	"github.com/howdah-hadoop/howdah/internal/hadoop/pb"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// Chmod implements vfs.Attributes.
func (h *FS) Chmod(ctx context.Context, name string, mode fs.FileMode) error {
	return h.do(ctx, "chmod", name, "setPermission", about(name).Message(2, permission(mode)))
}

// Chown implements vfs.Attributes.
func (h *FS) Chown(ctx context.Context, name, owner, group string) error {
	request := about(name)
	if owner != "" {
		request = request.String(2, owner)
	}
	if group != "" {
		request = request.String(3, group)
	}
	return h.do(ctx, "chown", name, "setOwner", request)
}

// Chtimes implements vfs.Attributes.
func (h *FS) Chtimes(ctx context.Context, name string, accessed, modified time.Time) error {
	return h.do(ctx, "chtimes", name, "setTimes", about(name).Int(2, remote.Millis(modified)).Int(3, remote.Millis(accessed)))
}

// Access implements vfs.Attributes.
func (h *FS) Access(ctx context.Context, name string, want fs.FileMode) error {
	return h.do(ctx, "access", name, "checkAccess", about(name).Uint(2, uint64(want)))
}

var storageTypes = [...]string{1: "DISK", 2: "SSD", 3: "ARCHIVE", 4: "RAM_DISK", 5: "PROVIDED", 6: "NVDIMM"}

// Summary implements vfs.Accountant.
func (h *FS) Summary(ctx context.Context, name string) (vfs.Summary, error) {
	reply, err := h.call(ctx, "summarise", name, "getContentSummary", about(name))
	m := reply.Message(1)
	sum := vfs.Summary{
		Length: m.Int(1), Files: m.Int(2), Directories: m.Int(3), Quota: m.Int(4), SpaceConsumed: m.Int(5), SpaceQuota: m.Int(6),
		SnapshotLength: m.Int(8), SnapshotFiles: m.Int(9), SnapshotDirectories: m.Int(10), SnapshotSpaceConsumed: m.Int(11),
		ErasureCoding: m.String(12),
	}
	for _, quota := range m.Message(7).Messages(1) {
		if kind := quota.Uint(1); kind < uint64(len(storageTypes)) {
			sum.TypeQuotas = append(sum.TypeQuotas, vfs.TypeQuota{Type: storageTypes[kind], Quota: quota.Int(2), Consumed: quota.Int(3)})
		}
	}
	return sum, cmp.Or(err, reply.Err())
}

// Capacity implements vfs.Accountant.
func (h *FS) Capacity(ctx context.Context, name string) (vfs.Capacity, error) {
	m, err := h.call(ctx, "statfs", name, "getFsStats", nil)
	return vfs.Capacity{Size: m.Int(1), Used: m.Int(2), Available: m.Int(3)}, err
}

// SetReplication implements vfs.Blocks.
func (h *FS) SetReplication(ctx context.Context, name string, replicas int) error {
	reply, err := h.call(ctx, "setrep", name, "setReplication", about(name).Int(2, int64(replicas)))
	if err == nil && !reply.Bool(1) {
		return remote.ReplicationError(ctx, h, name)
	}
	return err
}

// locate returns a LocatedBlocksProto.
func (h *FS) locate(ctx context.Context, op, name string) (pb.Message, error) {
	reply, err := h.call(ctx, op, name, "getBlockLocations", about(name).Int(2, 0).Int(3, math.MaxInt64))
	if err == nil && !reply.Has(1) {
		err = h.pathError(op, name, syscall.ENOENT)
	}
	return reply.Message(1), err
}

// Locations implements vfs.Blocks.
func (h *FS) Locations(ctx context.Context, name string) ([]vfs.Block, error) {
	located, err := h.locate(ctx, "locate", name)
	var blocks []vfs.Block
	for _, m := range located.Messages(2) {
		block := vfs.Block{Offset: m.Int(2), Length: m.Message(1).Int(4)}
		for _, node := range m.Messages(3) {
			block.Hosts, block.Racks = append(block.Hosts, node.Message(1).String(2)), append(block.Racks, node.String(8))
		}
		blocks = append(blocks, block)
	}
	return blocks, cmp.Or(err, located.Err())
}

// The NameNode sends only the number of a built-in policy.
var builtInPolicies = [...]string{1: "RS-6-3-1024k", 2: "RS-3-2-1024k", 3: "RS-LEGACY-6-3-1024k", 4: "XOR-2-1-1024k", 5: "RS-10-4-1024k"}

func policyName(status pb.Message) string {
	policy := status.Message(statusErasureCoding)
	if id := policy.Uint(4); id < uint64(len(builtInPolicies)) {
		return builtInPolicies[id]
	}
	return cmp.Or(policy.String(1), strconv.FormatUint(policy.Uint(4), 10))
}

// ACL implements vfs.ACLs.
func (h *FS) ACL(ctx context.Context, name string) ([]vfs.ACLEntry, error) {
	reply, err := h.call(ctx, "getfacl", name, "getAclStatus", about(name))
	var entries []vfs.ACLEntry
	for _, m := range reply.Message(1).Messages(4) {
		entries = append(entries, vfs.ACLEntry{
			Type: vfs.ACLType(m.Int(1)), Default: m.Bool(2), Perm: fs.FileMode(m.Uint(3)), Name: m.String(4),
		})
	}
	return entries, cmp.Or(err, reply.Err())
}

var aclMethods = [...]string{
	vfs.ACLSet: "setAcl", vfs.ACLModify: "modifyAclEntries", vfs.ACLRemoveEntries: "removeAclEntries",
	vfs.ACLRemoveDefault: "removeDefaultAcl", vfs.ACLRemoveAll: "removeAcl",
}

// EditACL implements vfs.ACLs.
func (h *FS) EditACL(ctx context.Context, name string, edit vfs.ACLEdit, entries []vfs.ACLEntry) error {
	request := about(name)
	for _, entry := range entries {
		m := pb.Builder{}.Int(1, int64(entry.Type)).Bool(2, entry.Default).Uint(3, uint64(entry.Perm))
		if entry.Name != "" {
			m = m.String(4, entry.Name)
		}
		request = request.Message(2, m)
	}
	return h.do(ctx, "setfacl", name, aclMethods[edit], request)
}

// TrashInterval implements vfs.Trasher.
func (h *FS) TrashInterval(ctx context.Context, name string) (time.Duration, error) {
	server, err := h.defaults(ctx)
	return cmp.Or(server.trashInterval, h.settings.TrashInterval), h.pathError("trash", name, err)
}

// TrashRoot implements vfs.Trasher. Nothing can be moved out of an encryption zone, so each has a trash of its own.
func (h *FS) TrashRoot(ctx context.Context, name string) (string, error) {
	zone, err := h.zone(ctx, path.Dir(name))
	if err != nil {
		return "", err
	}
	home, err := h.WorkDir(ctx)
	if zone != "" {
		return path.Join(zone, ".Trash", path.Base(home)), err
	}
	return path.Join(home, ".Trash"), err
}

// zone returns the root of the encryption zone that holds name, or "".
func (h *FS) zone(ctx context.Context, name string) (string, error) {
	if info, err := h.Stat(ctx, name); err != nil || !info.Encrypted {
		return "", err
	}
	reply, err := h.call(ctx, "stat", name, "getEZForPath", about(name))
	return reply.Message(1).String(2), err
}
