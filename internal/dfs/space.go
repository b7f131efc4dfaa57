package dfs

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/howdah-hadoop/howdah/internal/vfs"
)

func summarize(ctx context.Context, it item) (vfs.Summary, error) {
	if !it.exists {
		return vfs.Summary{}, it.fail(missing)
	}
	accountant, err := can[vfs.Accountant](it, "counting")
	if err != nil {
		return vfs.Summary{}, err
	}
	summary, err := accountant.Summary(ctx, it.Path)
	return summary, it.explain(err)
}

func withoutSnapshots(s vfs.Summary) vfs.Summary {
	s.Length -= s.SnapshotLength
	s.SpaceConsumed -= s.SnapshotSpaceConsumed
	s.Files -= s.SnapshotFiles
	s.Directories -= s.SnapshotDirectories
	return s
}

func du(c *call, args []string) error {
	flags, operands, err := syntax{switches: "h s v x", most: many}.parse(args)
	if err != nil {
		return err
	}
	var rows [][]string
	err = c.eachExisting(orHere(operands), func(it item) (err error) {
		items := []item{it}
		if it.IsDir() && !flags.has("s") {
			items, err = children(c.ctx, it)
		}
		for found := range ahead(c.ctx, items, summarize) {
			if c.report(found.err); found.err != nil {
				continue
			}
			s, human := found.value, flags.has("h")
			if flags.has("x") {
				s = withoutSnapshots(s)
			}
			rows = append(rows, []string{sizeText(s.Length, human), sizeText(s.SpaceConsumed, human), found.input.name})
		}
		return err
	})
	if err != nil || len(rows) == 0 {
		return err
	}
	if flags.has("v") {
		rows = slices.Insert(rows, 0, []string{"SIZE", "DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS", "FULL_PATH_NAME"})
	}
	return printTable(c.out, "lll", rows)
}

func df(c *call, args []string) error {
	flags, operands, err := syntax{switches: "h", most: many}.parse(args)
	if err != nil {
		return err
	}
	if len(operands) == 0 {
		operands = []string{"/"}
	}
	rows := [][]string{{"Filesystem", "Size", "Used", "Available", "Use%"}}
	err = c.eachExisting(operands, func(it item) error {
		accountant, err := can[vfs.Accountant](it, "counting")
		if err != nil {
			return err
		}
		space, err := accountant.Capacity(c.ctx, it.Path)
		if err != nil {
			return err
		}
		name, human := it.fsys.URI(), flags.has("h")
		if it.isLocal() {
			name += "/"
		}
		share := fmt.Sprintf("%.0f%%", math.Round(100*float64(space.Used)/float64(space.Size)))
		rows = append(rows, []string{name, sizeText(space.Size, human), sizeText(space.Used, human), sizeText(space.Available, human), share})
		return nil
	})
	if err != nil || len(rows) == 1 {
		return err
	}
	return printTable(c.out, "lrrrr", rows)
}
