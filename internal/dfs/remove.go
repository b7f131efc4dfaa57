package dfs

import (
	"bufio"
	"cmp"
	"errors"
	"io/fs"
	"strings"

	"github.com/howdah-hadoop/howdah/internal/interrupt"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

func rm(c *call, args []string) error {
	flags, operands, err := syntax{switches: "f r R skipTrash safely", least: 1, most: many}.parse(args)
	if err != nil {
		return err
	}
	expand := c.matches
	if flags.has("f") {
		expand = c.glob
	}
	var answers *bufio.Scanner
	if flags.has("safely") {
		answers = bufio.NewScanner(interrupt.Reader(c.ctx, c.Stdin))
	}
	items, err := c.expand(operands, expand)
	for _, it := range items {
		if c.ctx.Err() != nil {
			break
		}
		err := c.remove(it, flags, answers)
		if errors.Is(err, fs.ErrNotExist) {
			if err = it.fail(missing); flags.has("f") {
				continue
			}
		}
		c.report(it.explain(err))
	}
	return err
}

func (c *call) remove(it item, flags flags, answers *bufio.Scanner) error {
	recursive := flags.has("r") || flags.has("R")
	switch {
	case !it.exists:
		return fs.ErrNotExist
	case it.IsDir() && !it.Link && !recursive:
		return it.fail(isDirectory)
	case it.Path == "/":
		return it.fail("The root cannot be deleted")
	}
	if !flags.has("skipTrash") {
		switch place, err := vfs.MoveToTrash(c.ctx, it.fsys, it.Path, it.Path); {
		case err != nil:
			return &shellError{it.explain(err).Error() + ". Consider using -skipTrash option", err}
		case place != "":
			behind, _, err := vfs.Real(c.ctx, it.fsys, it.Path) // a mount table has no trash of its own
			if err == nil {
				c.say("Moved: '%s' to trash at: %s\n", it.uri(), behind.URI()+place)
			}
			return err
		}
	}
	if answers != nil {
		if agreed, err := c.confirmRemoval(it, answers); !agreed {
			return err
		}
	}
	if err := it.fsys.Remove(c.ctx, it.Path, recursive); err != nil {
		return err
	}
	c.printf("Deleted %s\n", it.name)
	return nil
}

// confirmRemoval asks before many files are deleted for good.
func (c *call) confirmRemoval(it item, answers *bufio.Scanner) (bool, error) {
	limit, err := c.conf.Int("hadoop.shell.safely.delete.limit.num.files", 100)
	if err != nil || limit <= 0 {
		return err == nil, err
	}
	summary, err := summarize(c.ctx, it)
	if err != nil || summary.Files <= limit {
		return err == nil, err
	}
	for {
		c.say("Proceed deleting %d files? (Y or N) ", summary.Files)
		if !answers.Scan() {
			c.say("\n")
			return false, cmp.Or(answers.Err(), it.fail("Not deleted, since no answer came"))
		}
		switch strings.ToLower(answers.Text()) {
		case "y", "yes":
			return true, nil
		case "n", "no":
			c.say("Delete aborted at user request.\n\n")
			return false, nil
		}
		c.say("Invalid input: %s\n", answers.Text())
	}
}

func rmdir(c *call, args []string) error {
	const lenient = "-ignore-fail-on-non-empty"
	flags, operands, err := syntax{switches: lenient, least: 1, most: many}.parse(args)
	if err != nil {
		return err
	}
	return c.eachExisting(operands, func(it item) error {
		if !it.IsDir() {
			return it.fail(notDirectory)
		}
		switch entries, err := children(c.ctx, it); {
		case err != nil:
			return err
		case len(entries) == 0:
			return it.fsys.Remove(c.ctx, it.Path, false)
		case flags.has(lenient):
			return nil
		}
		return it.fail(notEmpty)
	})
}
