package dfs

import (
	"context"
	"iter"
	"time"

	"github.com/howdah-hadoop/howdah/internal/interrupt"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// outcome is what some work made of an input.
type outcome[In, Out any] struct {
	input In
	value Out
	err   error
}

// ahead yields the outcomes of work in the order of the inputs, while it works on the next few, so that round trips to a
// server overlap. It stops early once ctx is done. What the work opens must be freed by the end of its context.
func ahead[In, Out any](ctx context.Context, inputs []In, work func(context.Context, In) (Out, error)) iter.Seq[outcome[In, Out]] {
	return func(yield func(outcome[In, Out]) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		var pending []chan outcome[In, Out]
		for next := 0; next < len(inputs) || len(pending) > 0; pending = pending[1:] {
			for ; next < len(inputs) && len(pending) < vfs.Parallelism; next++ {
				done := make(chan outcome[In, Out], 1)
				pending = append(pending, done)
				go func(input In) {
					value, err := work(ctx, input)
					done <- outcome[In, Out]{input, value, err}
				}(inputs[next])
			}
			select {
			case <-ctx.Done():
				return
			case result := <-pending[0]:
				if !yield(result) {
					return
				}
			}
		}
	}
}

// children lists a directory, sorted by name. A file has none.
func children(ctx context.Context, dir item) ([]item, error) {
	if !dir.IsDir() {
		return nil, nil
	}
	if err := checkLoop(ctx, dir); err != nil {
		return nil, err
	}
	infos, err := dir.fsys.List(ctx, dir.Path, "")
	items := make([]item, len(infos))
	for i, info := range infos {
		items[i] = dir.child(info.Name())
		items[i].Info, items[i].exists, items[i].parent = info, true, &dir
	}
	return items, dir.explain(err)
}

// checkLoop fails for a link that leads back to a directory above it.
func checkLoop(ctx context.Context, dir item) error {
	if !dir.Link {
		return nil
	}
	target, err := dir.location(ctx)
	for above := dir.parent; above != nil && err == nil; above = above.parent {
		var place string
		if place, err = above.location(ctx); err == nil && vfs.Within(place, target) {
			return dir.fail("Symbolic link to a directory that holds it")
		}
	}
	return err
}

// walker goes through trees in order, each directory before its entries, while it lists the next directories.
type walker struct {
	visit  func(item) error // an error is reported, and keeps the walk out of that directory
	listed func([]item)     // if set, it sees the entries of a directory before they are visited
	// changes is set if visit changes files. Links found on the way are then left alone, and a directory is listed only
	// after its visit, which may be what allows the listing.
	changes bool
}

func (c *call) walk(w walker, items ...item) {
	list := children
	if w.changes {
		list = func(context.Context, item) ([]item, error) { return nil, nil }
	}
	for found := range ahead(c.ctx, items, list) {
		it, entries, err := found.input, found.value, found.err
		if w.changes && it.Link && it.parent != nil {
			continue
		}
		if err := w.visit(it); err != nil {
			c.report(it.explain(err))
			continue
		}
		if w.changes {
			entries, err = children(c.ctx, it)
		}
		if c.report(err); len(entries) > 0 {
			if w.listed != nil {
				w.listed(entries)
			}
			c.walk(w, entries...)
		}
	}
}

// eachTree visits what the operands match and, if recursive, everything under them.
func (c *call) eachTree(operands []string, recursive bool, w walker) error {
	return c.eachExisting(operands, func(it item) error {
		if !recursive {
			return w.visit(it)
		}
		c.walk(w, it)
		return nil
	})
}

// pause shows what has been printed, and waits.
func (c *call) pause(span time.Duration) error {
	if err := c.out.Flush(); err != nil {
		return err
	}
	return interrupt.Sleep(c.ctx, span)
}
