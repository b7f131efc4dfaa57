package dfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// checkpointLayout names a directory of the trash after the time at which it stopped being Current.
const checkpointLayout = "060102150405"

func expunge(c *call, args []string) error {
	flags, _, err := syntax{switches: "immediate", valued: "fs"}.parse(args)
	if err != nil {
		return err
	}
	it, err := resolve(c.ctx, c.mounts, cmp.Or(flags["fs"], "/"))
	if err != nil {
		return err
	}
	trash, ok := it.fsys.(vfs.Trasher)
	if !ok {
		return nil
	}
	home, err := it.fsys.WorkDir(c.ctx)
	if err != nil {
		return err
	}
	keep, err := trash.TrashInterval(c.ctx, home)
	if err != nil {
		return it.explain(err)
	}
	if it.Path, err = trash.TrashRoot(c.ctx, home); err != nil {
		return it.explain(err)
	}
	it.name = it.uri()
	if it, err = it.look(c.ctx); err != nil {
		return err
	}
	entries, err := children(c.ctx, it)
	for _, entry := range entries {
		c.report(entry.explain(c.expungeEntry(entry, keep, flags.has("immediate"))))
	}
	return err
}

func (c *call) expungeEntry(entry item, keep time.Duration, immediate bool) error {
	current := entry.Name() == "Current"
	if current && !immediate {
		place, err := checkpoint(c.ctx, entry)
		if err == nil {
			c.say("Created trash checkpoint: %s\n", place)
		}
		return err
	}
	stamp, _, _ := strings.Cut(entry.Name(), "-")
	made, err := time.ParseInLocation(checkpointLayout, stamp, time.Local)
	if err != nil && !current {
		c.say("Unexpected item in trash: %s. Ignoring.\n", entry.Path)
		return nil
	}
	if !immediate && time.Since(made) <= keep {
		return nil
	}
	if err = entry.fsys.Remove(c.ctx, entry.Path, true); err == nil {
		c.say("Deleted trash checkpoint: %s\n", entry.Path)
	}
	return err
}

func checkpoint(ctx context.Context, current item) (string, error) {
	base := path.Join(path.Dir(current.Path), time.Now().Format(checkpointLayout))
	for place, n := base, 1; n <= 1000; place, n = base+"-"+strconv.Itoa(n), n+1 {
		if err := current.fsys.Rename(ctx, current.Path, place, false); !errors.Is(err, fs.ErrExist) {
			return place, err
		}
	}
	return "", fmt.Errorf("no free name for the checkpoint %s", base)
}
