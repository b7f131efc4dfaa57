package dfs

import (
	"slices"
	"strings"

	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// countColumn is one column of -count.
type countColumn struct {
	title string
	width int
	text  func(vfs.Summary) string
}

func count(c *call, args []string) error {
	flags, operands, err := syntax{switches: "q h v u x e s", valued: "t", least: 1, most: many}.parse(args)
	if err != nil {
		return err
	}
	columns, err := countColumns(flags)
	if err != nil {
		return err
	}
	if flags.has("x") && (flags.has("q") || flags.has("u")) {
		c.printf("q or u option is given, the -x option is ignored.\n")
		delete(flags, "x")
	}
	if flags.has("v") {
		for _, column := range columns {
			c.printf("%*s ", column.width, column.title)
		}
		c.printf("PATHNAME\n")
	}
	items, err := c.expand(operands, c.matches)
	for found := range ahead(c.ctx, items, summarize) {
		if c.report(found.err); found.err != nil {
			continue
		}
		if flags.has("x") {
			found.value = withoutSnapshots(found.value)
		}
		for _, column := range columns {
			c.printf("%*s ", column.width, column.text(found.value))
		}
		c.printf("%s\n", found.input.name)
	}
	return err
}

// columnSet builds the columns of -count.
type columnSet struct {
	columns []countColumn
	human   bool
}

func (set *columnSet) number(title string, width int, value func(vfs.Summary) int64) {
	set.columns = append(set.columns, countColumn{title, width, func(s vfs.Summary) string { return sizeText(value(s), set.human) }})
}

// quota adds a column for a quota and one for what remains of it.
func (set *columnSet) quota(title string, width, remainingWidth int, value func(vfs.Summary) (quota, used int64)) {
	set.columns = append(set.columns, countColumn{title, width, func(s vfs.Summary) string {
		if quota, _ := value(s); quota >= 0 {
			return sizeText(quota, set.human)
		}
		return "none"
	}}, countColumn{"REM_" + title, remainingWidth, func(s vfs.Summary) string {
		if quota, used := value(s); quota >= 0 {
			return sizeText(quota-used, set.human)
		}
		return "inf"
	}})
}

func (set *columnSet) storageQuotas(list string) error {
	known := []string{"SSD", "DISK", "ARCHIVE", "PROVIDED", "NVDIMM"}
	types := strings.Split(strings.ToUpper(list), ",")
	if list == "" || strings.EqualFold(list, "all") {
		types = known
	}
	for _, name := range types {
		if !slices.Contains(known, name) {
			return usagef("%s is not a storage type with a quota: %s", name, strings.Join(known, ", "))
		}
		set.quota(name+"_QUOTA", 14, 18, func(s vfs.Summary) (quota, used int64) {
			if i := slices.IndexFunc(s.TypeQuotas, func(q vfs.TypeQuota) bool { return q.Type == name }); i >= 0 {
				return s.TypeQuotas[i].Quota, s.TypeQuotas[i].Consumed
			}
			return -1, 0
		})
	}
	return nil
}

func countColumns(flags flags) ([]countColumn, error) {
	set := &columnSet{human: flags.has("h")}
	quotas := flags.has("q") || flags.has("u")
	byType := quotas && flags.has("t")
	if byType {
		if err := set.storageQuotas(flags["t"]); err != nil {
			return nil, err
		}
	} else if quotas {
		set.quota("QUOTA", 12, 15, func(s vfs.Summary) (quota, used int64) { return s.Quota, s.Files + s.Directories })
		set.quota("SPACE_QUOTA", 15, 15, func(s vfs.Summary) (quota, used int64) { return s.SpaceQuota, s.SpaceConsumed })
	}
	if !byType && !flags.has("u") {
		set.number("DIR_COUNT", 12, func(s vfs.Summary) int64 { return s.Directories })
		set.number("FILE_COUNT", 12, func(s vfs.Summary) int64 { return s.Files })
		set.number("CONTENT_SIZE", 18, func(s vfs.Summary) int64 { return s.Length })
	}
	if flags.has("e") {
		set.columns = append(set.columns, countColumn{"ERASURECODING_POLICY", 20, func(s vfs.Summary) string {
			if s.ErasureCoding == "Replicated" {
				return s.ErasureCoding
			}
			return "EC:" + s.ErasureCoding
		}})
	}
	if flags.has("s") {
		set.number("SNAPSHOT_LENGTH", 18, func(s vfs.Summary) int64 { return s.SnapshotLength })
		set.number("SNAPSHOT_FILE_COUNT", 24, func(s vfs.Summary) int64 { return s.SnapshotFiles })
		set.number("SNAPSHOT_DIR_COUNT", 24, func(s vfs.Summary) int64 { return s.SnapshotDirectories })
		set.number("SNAPSHOT_SPACE_CONSUMED", 28, func(s vfs.Summary) int64 { return s.SnapshotSpaceConsumed })
	}
	return set.columns, nil
}
