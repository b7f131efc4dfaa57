package dfs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah-hadoop/howdah/internal/interrupt"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

func put(c *call, args []string) error { return c.upload(args, false) }

func moveFromLocal(c *call, args []string) error { return c.upload(args, true) }

func (c *call) upload(args []string, move bool) error {
	flags, operands, err := syntax{switches: "f p l d", valued: "t q", least: 1, most: many}.parse(args)
	if err != nil {
		return err
	}
	t, err := c.newTransfer(flags)
	if err != nil {
		return err
	}
	if t.move = move; flags.has("l") {
		t.replication = 1
	}
	operands, dst, err := c.remoteDestination(operands)
	if err != nil {
		return err
	}
	if !slices.Equal(operands, []string{"-"}) {
		return t.copyAll(operands, c.localSource, dst)
	}
	if dst.IsDir() {
		if dst, err = dst.child("-").look(c.ctx); err != nil {
			return err
		}
	} else if !dst.exists && dst.meansDirectory() {
		return dst.noParent()
	}
	defer t.showProgress()()
	return t.writeMakingParents(dst, func(w io.Writer) error { return t.pour(w, interrupt.Reader(c.ctx, c.Stdin)) })
}

func get(c *call, args []string) error {
	flags, operands, err := syntax{switches: "f p crc ignoreCrc", valued: "t q", least: 1, most: many}.parse(args)
	if err != nil {
		return err
	}
	t, err := c.newTransfer(flags)
	if err != nil {
		return err
	}
	operands, dst, err := c.localDestination(operands)
	if err != nil {
		return err
	}
	return t.copyAll(operands, c.matches, dst)
}

func cp(c *call, args []string) error {
	var keep string
	if i := slices.IndexFunc(args, func(arg string) bool { return arg == "--" || strings.HasPrefix(arg, "-p") }); i >= 0 && args[i] != "--" {
		if keep = cmp.Or(strings.ToLower(args[i][2:]), keptByDefault); strings.Trim(keep, "topax") != "" {
			return usagef("Illegal option %s", args[i])
		}
		args = slices.Concat(args[:i], args[i+1:])
	}
	flags, operands, err := syntax{switches: "f d", valued: "t q", least: 2, most: many}.parse(args)
	if err != nil {
		return err
	}
	t, err := c.newTransfer(flags)
	if err != nil {
		return err
	}
	t.keep = keep
	operands, dst, err := c.remoteDestination(operands)
	if err != nil {
		return err
	}
	return t.copyAll(operands, c.matches, dst)
}

func (c *call) newTransfer(flags flags) (*transfer, error) {
	t := &transfer{
		call: c, overwrite: flags.has("f"), direct: flags.has("d"), writeCRC: flags.has("crc"),
		read: vfs.ReadOptions{SkipChecksum: flags.has("ignoreCrc")},
	}
	if flags.has("p") {
		t.keep = keptByDefault
	}
	if flags.has("t") {
		threads, err := strconv.Atoi(flags["t"])
		if err != nil {
			return nil, notANumber(flags["t"])
		}
		t.threads = max(threads, 1)
	}
	return t, nil
}

func getmerge(c *call, args []string) error {
	flags, operands, err := syntax{switches: "nl skip-empty-file", least: 2, most: many}.parse(args)
	if err != nil {
		return err
	}
	operands, dst, err := c.localDestination(operands)
	if err != nil {
		return err
	} else if dst.IsDir() {
		return dst.fail(isDirectory)
	}
	t := &transfer{call: c, overwrite: true}
	var files []item
	err = c.eachExisting(operands, func(it item) (err error) {
		found := []item{it}
		if it.IsDir() {
			found, err = children(c.ctx, it)
		}
		for _, file := range slices.DeleteFunc(found, item.IsDir) {
			files, t.total = append(files, file), t.total+file.Size
		}
		return err
	})
	if err != nil || c.failed {
		return err
	}
	defer t.showProgress()()
	return t.writeMakingParents(dst, func(w io.Writer) (err error) {
		readEach(c.ctx, files, vfs.ReadOptions{}, func(f openFile, openErr error) bool {
			if err = openErr; err == nil {
				err = t.pour(w, f.reader())
			}
			if err == nil && flags.has("nl") && (len(f.lead) > 0 || !flags.has("skip-empty-file")) {
				_, err = io.WriteString(w, "\n")
			}
			return err == nil
		})
		return cmp.Or(err, c.ctx.Err())
	})
}

func appendToFile(c *call, args []string) error {
	if len(args) < 2 {
		return errors.New("missing destination argument")
	}
	flags, operands, err := syntax{switches: "n", least: 2, most: many}.parse(args)
	if err != nil {
		return err
	}
	operands, dst, err := c.remoteDestination(operands)
	if err != nil {
		return err
	}
	t := &transfer{call: c}
	fromStdin := slices.Contains(operands, "-")
	var sources []item
	if fromStdin && len(operands) > 1 {
		return errors.New("stdin (-) must be the sole input argument when present")
	} else if !fromStdin {
		if sources, err = c.expand(operands, c.localSource); err != nil || c.failed {
			return err
		}
	}
	// An append cannot be taken back, so every source is checked before the first byte.
	for _, src := range sources {
		if err := src.checkFile(); err != nil {
			return err
		} else if sameFile(src, dst) {
			return src.failTo(dst.name, "are identical")
		}
		t.total += src.Size
	}
	defer t.showProgress()()
	return c.appendTo(dst, flags.has("n"), func(w io.Writer) error {
		if fromStdin {
			return t.pour(w, interrupt.Reader(c.ctx, c.Stdin))
		}
		for _, src := range sources {
			if err := t.pourFile(w, src); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *call) appendTo(dst item, newBlock bool, fill func(io.Writer) error) error {
	if dst.IsDir() {
		return dst.fail(isDirectory)
	}
	appender, err := can[vfs.Appender](dst, "appending")
	if err == nil && !dst.exists {
		if err = makeParents(c.ctx, dst); err == nil {
			err = c.createEmpty(dst)
		}
	}
	if err != nil {
		return dst.explain(err)
	}
	// The file is closed even after Ctrl-C, or its lease would keep other writers out.
	ctx, cancel := interrupt.Afterwards(c.ctx)
	defer cancel()
	w, err := appender.Append(ctx, dst.Path, newBlock)
	if err != nil {
		return dst.explain(err)
	}
	return dst.explain(cmp.Or(fill(w), w.Close()))
}

func makeParents(ctx context.Context, it item) error {
	dir, err := it.container().look(ctx)
	if err != nil || dir.exists {
		return err
	}
	return dir.explain(dir.fsys.Mkdir(ctx, dir.Path, fs.ModePerm, true))
}
