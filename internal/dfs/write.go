package dfs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"

	"golang.org/x/sync/errgroup"

	"github.com/howdah-hadoop/howdah/internal/interrupt"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// copyingSuffix marks a file that is not whole yet. Jobs refuse to read one.
const copyingSuffix = "._COPYING_"

func (t *transfer) writeMakingParents(dst item, fill func(io.Writer) error) error {
	if err := makeParents(t.ctx, dst); err != nil {
		return err
	}
	return t.write(dst, 0, fill)
}

// write makes dst hold what fill writes. The file appears whole or not at all.
func (t *transfer) write(dst item, mode fs.FileMode, fill func(io.Writer) error) (err error) {
	if dst.exists && (dst.IsDir() || !t.overwrite) {
		return dst.fail(exists)
	}
	opts := vfs.CreateOptions{Perm: mode, Replication: t.replication, Sync: t.move}
	if vfs.IsObjectStore(t.ctx, dst.fsys, dst.Path) { // where that is so by itself
		opts.Overwrite = t.overwrite
		_, err := t.writeAs(dst, dst.Path, opts, fill)
		return dst.explain(err)
	}
	if special := dst.Mode.Type()&^fs.ModeSymlink != 0; special || t.direct { // such as /dev/stdout
		opts.Overwrite, opts.Sync = dst.exists, opts.Sync && !special
		created, err := t.writeAs(dst, dst.Path, opts, fill)
		if err != nil && created && !special {
			t.discard(dst, dst.Path)
		}
		return dst.explain(err)
	}
	if dst.Link { // replace the file, and keep the link
		if dst.fsys, dst.Path, err = vfs.Real(t.ctx, dst.fsys, dst.Path); err != nil {
			return dst.explain(err)
		}
	}
	usual := dst.Path + copyingSuffix
	temp := usual
	created, err := t.writeAs(dst, temp, opts, fill)
	if !created && errors.Is(err, fs.ErrExist) {
		// That is another copy's file, dead or alive. If both used the name, one could publish the other's half.
		temp = dst.Path + "." + rand.Text()[:8] + copyingSuffix
		created, err = t.writeAs(dst, temp, opts, fill)
	}
	if err == nil {
		err = dst.fsys.Rename(t.ctx, temp, dst.Path, t.overwrite)
	}
	switch {
	case err != nil && (created || t.ctx.Err() != nil): // a server may have done what it was interrupted in
		t.discard(dst, temp)
	case err == nil && temp != usual:
		t.discard(dst, usual)
	}
	if err == nil && dst.isLocal() {
		err = t.updateCRC(dst)
	}
	return dst.explain(err)
}

func (t *transfer) writeAs(dst item, name string, opts vfs.CreateOptions, fill func(io.Writer) error) (created bool, err error) {
	ctx, giveUp := context.WithCancel(t.ctx)
	defer giveUp()
	w, err := dst.fsys.Create(ctx, name, opts)
	if err != nil {
		return false, err
	}
	if err = fill(w); err != nil {
		giveUp()
	}
	return true, cmp.Or(err, w.Close())
}

// discard removes a file that is of no use, even after Ctrl-C.
func (t *transfer) discard(dst item, name string) {
	ctx, cancel := interrupt.Afterwards(t.ctx)
	defer cancel()
	if err := dst.fsys.Remove(ctx, name, false); err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.warn("could not remove " + dst.fsys.URI() + name + ": " + dst.explain(err).Error())
	}
}

// source counts the bytes that are read for the progress line.
type source struct {
	io.Reader
	t *transfer
}

func (s source) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	s.t.done.Add(int64(n))
	return n, err
}

func (t *transfer) pour(w io.Writer, r io.Reader) error {
	_, err := copyBytes(w, source{r, t})
	return err
}

func (t *transfer) pourFile(w io.Writer, src item) error {
	r, err := src.fsys.Open(t.ctx, src.Path, t.read)
	if err != nil {
		return src.explain(err)
	}
	return cmp.Or(t.pour(w, blamed{r, src}), r.Close())
}

// blamed is a reader whose errors name the source, where they would otherwise be taken for the destination's.
type blamed struct {
	io.Reader
	src item
}

func (b blamed) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // only this very value is the end
		err = b.src.explain(err)
	}
	return n, err
}

// blocksAtOnce is how many blocks of one file are fetched at once, as a rule from as many DataNodes.
const blocksAtOnce = 4

// fetchBlocks copies a file of several blocks through at, and any other through w.
func (t *transfer) fetchBlocks(at io.WriterAt, w io.Writer, src item) error {
	if src.isLocal() || src.BlockSize <= 0 || src.Size <= src.BlockSize {
		return t.pourFile(w, src)
	}
	// All readers must see one version. A file that is growing has none, and is read by one.
	opts := t.read
	opts.Version = new(src.Version())
	probe, err := src.fsys.Open(t.ctx, src.Path, opts)
	if err != nil || probe.Close() != nil {
		return t.pourFile(w, src)
	}
	group, ctx := errgroup.WithContext(t.ctx)
	group.SetLimit(blocksAtOnce)
	for start := int64(0); start < src.Size && ctx.Err() == nil; start += src.BlockSize {
		group.Go(func() error {
			r, err := src.fsys.Open(ctx, src.Path, opts)
			if err != nil {
				return src.explain(err)
			}
			if _, err = r.Seek(start, io.SeekStart); err == nil {
				err = t.pour(io.NewOffsetWriter(at, start), io.LimitReader(blamed{r, src}, src.BlockSize))
			}
			return cmp.Or(err, r.Close())
		})
	}
	return cmp.Or(group.Wait(), t.ctx.Err())
}
