package dfs

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/howdah-hadoop/howdah/internal/vfs"
)

func checkOnePath(operands []string) error {
	switch {
	case len(operands) == 0:
		return usagef("<path> is missing")
	case len(operands) > 1:
		return usagef("Too many arguments")
	}
	return nil
}

func getfacl(c *call, args []string) error {
	flags, operands, err := syntax{switches: "R", most: many}.parse(args)
	if err == nil {
		err = checkOnePath(operands)
	}
	if err != nil {
		return err
	}
	return c.eachTree(operands, flags.has("R"), walker{visit: func(it item) error {
		c.printf("# file: %s\n# owner: %s\n# group: %s\n", it.name, it.Owner, it.Group)
		if it.Mode&fs.ModeSticky != 0 {
			c.printf("# flags: --%s\n", permString(it.Mode)[8:])
		}
		entries, err := wholeACL(c.ctx, it)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			c.printf("%s\n", aclLine(entry, entries))
		}
		c.printf("\n")
		return nil
	}})
}

// wholeACL returns every entry, those that the mode holds included: access entries first, then default ones.
func wholeACL(ctx context.Context, it item) ([]vfs.ACLEntry, error) {
	var extended []vfs.ACLEntry
	if it.HasACL {
		acls, err := can[vfs.ACLs](it, "ACLs")
		if err == nil {
			extended, err = acls.ACL(ctx, it.Path)
		}
		if err != nil {
			return nil, err
		}
	}
	access := slices.IndexFunc(extended, func(e vfs.ACLEntry) bool { return e.Default })
	if access < 0 {
		access = len(extended)
	}
	middle := vfs.ACLGroup
	if access > 0 {
		middle = vfs.ACLMask // the group's bits are the mask once there are more entries
	}
	return slices.Concat(
		[]vfs.ACLEntry{{Type: vfs.ACLUser, Perm: it.Mode >> 6 & 7}},
		extended[:access],
		[]vfs.ACLEntry{{Type: middle, Perm: it.Mode >> 3 & 7}, {Type: vfs.ACLOther, Perm: it.Mode & 7}},
		extended[access:],
	), nil
}

func aclLine(entry vfs.ACLEntry, all []vfs.ACLEntry) string {
	line := entry.String()
	mask := slices.IndexFunc(all, func(e vfs.ACLEntry) bool { return e.Type == vfs.ACLMask && e.Default == entry.Default })
	if mask >= 0 && (entry.Name != "" || entry.Type == vfs.ACLGroup) && entry.Perm&^all[mask].Perm != 0 {
		line += "\t#effective:" + vfs.RWX(entry.Perm&all[mask].Perm)
	}
	return line
}

func setfacl(c *call, args []string) error {
	flags, operands, err := syntax{switches: "b k R m x -set", most: many}.parse(args)
	if err != nil {
		return err
	}
	recursive := flags.has("R")
	delete(flags, "R")
	if len(flags) > 1 {
		return usagef("Specified flags contains both remove and modify flags")
	}
	var entries []vfs.ACLEntry
	takesEntries := flags.has("m") || flags.has("x") || flags.has("-set")
	if takesEntries {
		if entries, err = parseACLOperand(operands, !flags.has("x")); err != nil {
			return err
		}
		operands = operands[1:]
	}
	if err := checkOnePath(operands); err != nil {
		return err
	} else if len(flags) == 0 {
		return usagef("Expected one of -b, -k, -m, -x or --set options")
	}
	var edit vfs.ACLEdit
	for flag := range flags {
		edit = map[string]vfs.ACLEdit{
			"-set": vfs.ACLSet, "m": vfs.ACLModify, "x": vfs.ACLRemoveEntries, "k": vfs.ACLRemoveDefault, "b": vfs.ACLRemoveAll,
		}[flag]
	}
	forFiles := slices.DeleteFunc(slices.Clone(entries), func(e vfs.ACLEntry) bool { return recursive && e.Default })
	return c.eachTree(operands, recursive, walker{changes: true, visit: func(it item) error {
		acls, err := can[vfs.ACLs](it, "ACLs")
		switch {
		case err != nil:
			return err
		case it.IsDir():
			return acls.EditACL(c.ctx, it.Path, edit, entries)
		case takesEntries && len(forFiles) == 0:
			return nil
		}
		return acls.EditACL(c.ctx, it.Path, edit, forFiles)
	}})
}

func parseACLOperand(operands []string, withPerms bool) ([]vfs.ACLEntry, error) {
	switch len(operands) {
	case 0:
		return nil, usagef("Missing arguments: <acl_spec> <path>")
	case 1:
		return nil, usagef("Missing either <acl_spec> or <path>")
	}
	var entries []vfs.ACLEntry
	for text := range strings.FieldsFuncSeq(operands[0], func(r rune) bool { return r == ',' }) {
		entry, err := vfs.ParseACLEntry(text, withPerms)
		if err != nil {
			return nil, usagef("%v", err)
		}
		entries = append(entries, entry)
	}
	if len(entries) == 0 {
		return nil, usagef("Missing <acl_spec> entry")
	}
	return entries, nil
}
