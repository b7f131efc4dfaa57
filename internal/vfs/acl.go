package vfs

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// ACLs reads and changes access control lists.
type ACLs interface {
	// ACL returns the entries that the mode does not hold, as HDFS does.
	ACL(ctx context.Context, path string) ([]ACLEntry, error)
	EditACL(ctx context.Context, path string, edit ACLEdit, entries []ACLEntry) error
}

// ACLEntry is one line of an access control list.
type ACLEntry struct {
	Default bool
	Type    ACLType
	Name    string
	Perm    fs.FileMode // 4 read, 2 write, 1 execute
}

// ACLType says whom an entry is about. The values are those of Hadoop's protocol.
type ACLType int

// The types of entry.
const (
	ACLUser ACLType = iota
	ACLGroup
	ACLMask
	ACLOther
)

// ACLEdit is a change to an access control list.
type ACLEdit int

// The edits, with the flags of setfacl that ask for them.
const (
	ACLSet           ACLEdit = iota // --set
	ACLModify                       // -m
	ACLRemoveEntries                // -x
	ACLRemoveDefault                // -k
	ACLRemoveAll                    // -b
)

var (
	aclTypes = []string{ACLUser: "user", ACLGroup: "group", ACLMask: "mask", ACLOther: "other"}
	aclPerms = []string{"---", "--x", "-w-", "-wx", "r--", "r-x", "rw-", "rwx"}
)

// RWX spells the lowest three bits of a mode.
func RWX(perm fs.FileMode) string { return aclPerms[perm&7] }

// Subject is the entry's text up to its permissions.
func (e ACLEntry) Subject() string {
	subject := aclTypes[e.Type] + ":" + e.Name + ":"
	if e.Default {
		return "default:" + subject
	}
	return subject
}

func (e ACLEntry) String() string { return e.Subject() + RWX(e.Perm) }

// ParseACLEntry reads [default:]type:name:perms, or without permissions [default:]type[:name]. Its errors are Hadoop's.
//
//nolint:staticcheck // Hadoop's messages start with a capital.
func ParseACLEntry(text string, withPerms bool) (entry ACLEntry, err error) {
	var rest string
	rest, entry.Default = strings.CutPrefix(text, "default:")
	fields := strings.Split(strings.TrimRight(rest, ":"), ":")
	kind := slices.Index(aclTypes, strings.ToLower(fields[0]))
	if kind < 0 {
		return entry, fmt.Errorf("Invalid type of acl in <aclSpec> :%s", text)
	}
	if withPerms && len(fields) != 3 || !withPerms && len(fields) > 2 {
		return entry, fmt.Errorf("Invalid <aclSpec> : %s", text)
	}
	entry.Type = ACLType(kind)
	if len(fields) > 1 {
		entry.Name = fields[1]
	}
	if withPerms {
		perm := slices.Index(aclPerms, fields[2])
		if perm < 0 {
			return entry, fmt.Errorf("Invalid permission in <aclSpec> : %s", text)
		}
		entry.Perm = fs.FileMode(perm)
	}
	return entry, nil
}
