package exec

import (
	"slices"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/extsort"
	"github.com/howdah-hadoop/howdah/internal/plan"
)

func (s *sorter) input(w *worker, _ int) stream {
	in := s.in(0)
	feed := &sortFeed{
		sorter: s, writer: s.newWriter(w), passed: newAssembly(in), screen: screen{limit: s.op.Limit},
		screens:    s.op.Limit > 0 && s.op.Limit <= maxScreened && s.op.Grouped == 0,
		keyColumns: in.Indexes(batch.KeyColumns(s.op.Keys)), valueColumns: in.Indexes(s.inValue.Names()),
	}
	feed.routes = feed.passed.routes(in, in.Names())
	sieve, stopsEarly, seen := s.newSieve(), s.wantsOnlyFirstRows(w), 0
	return func(b *batch.Batch) error {
		if seen += b.Len; stopsEarly && seen >= s.op.Limit {
			w.enough = true
		}
		return feed.add(b, sieve.pass(b))
	}
}

// sortFeed makes one worker's rows into records.
type sortFeed struct {
	*sorter
	writer  *extsort.Writer
	screen  screen
	screens bool

	passed                   *assembly
	routes                   []route
	keyColumns, valueColumns []int
	keys, values             []*batch.Vector
	packer                   batch.Packer
}

func (f *sortFeed) add(b *batch.Batch, rows []uint32) error {
	f.passed.take(f.routes, b, rows)
	f.keys, f.values = f.passed.Pick(f.keys, f.keyColumns), f.passed.Pick(f.values, f.valueColumns)
	size := f.packer.Plan(len(rows), f.keys, f.values)
	if half := len(rows) / 2; size > packedBytes && half > 0 {
		if err := f.add(b, rows[:half]); err != nil {
			return err
		}
		return f.add(b, rows[half:])
	}
	f.packer.Open(size)
	for i, v := range f.keys {
		if i < f.closed {
			f.packer.AddKey(v, f.op.Keys[i].Descending)
		} else {
			f.packer.AddLastKey(v)
		}
	}
	f.packer.EndKeys()
	for _, v := range f.values {
		f.packer.AddValue(v)
	}
	for i := range rows {
		record, keyLength := f.packer.Record(i)
		if f.screens && !f.screen.admits(record[:keyLength]) {
			continue
		}
		if err := f.writer.Add(record[:keyLength], record[keyLength:]); err != nil {
			return err
		}
	}
	return nil
}

// wantsOnlyFirstRows reports whether this is a limit in the order of the scan that feeds it, and nothing else needs
// that scan's later rows.
func (s *sorter) wantsOnlyFirstRows(w *worker) bool {
	scan, ok := w.source.Op.(*plan.Scan)
	inOrder := len(s.op.Keys) == 0 || ok && s.op.Keys[0] == batch.SortKey{Column: scan.Position}
	return ok && inOrder && s.op.Limit > 0 && s.op.Grouped == 0 && s.Trap == nil && !slices.ContainsFunc(w.edges, func(e plan.Edge) bool {
		return e.Node != s.node && (!streams(e) || isSource(e.Node) || s.isSpilledJoin(e.Node))
	})
}
