package exec

import (
	"bytes"
	"slices"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/extsort"
	"github.com/howdah-hadoop/howdah/internal/plan"
)

// packedBytes bounds the records that a worker makes or reads at once, when rows are long.
const packedBytes = 1 << 20

// sorted is the records of an operator that stands on the external sort.
type sorted struct {
	records *extsort.Sorter
	ranges  []extsort.Range
}

func (s *sorted) newWriter(w *worker) *extsort.Writer {
	writer := s.records.NewWriter()
	w.afterAll = append(w.afterAll, writer.Close)
	return writer
}

func (s *sorted) cut(p *pipeline, wanted int, group func(key []byte) int) (_ int, err error) {
	s.ranges, err = s.records.Ranges(p.ctx, wanted, group)
	return len(s.ranges), err
}

func (s *sorted) finish() error {
	s.records.Close()
	return nil
}

// decodeKeys adds a key's first columns to the vectors, and returns their length in it.
func decodeKeys(vectors []*batch.Vector, keys []batch.SortKey, key []byte) int {
	rest := key
	for i, v := range vectors {
		rest = v.DecodeKey(rest, keys[i].Descending)
	}
	return len(key) - len(rest)
}

// prefixMeasure returns what finds the length of a key's first columns.
func prefixMeasure(columns batch.Schema, keys []batch.SortKey) func(key []byte) int {
	scratch := batch.New(columns)
	return func(key []byte) int {
		scratch.Reset()
		return decodeKeys(scratch.Vectors, keys, key)
	}
}

// sorter sorts rows as records. A column that can be read back from the key is not in the value too.
type sorter struct {
	site
	sorted
	op             *plan.Sort
	inKey, inValue batch.Schema
	// closed is how many keys have the form that others can follow. Any other is text, and the last.
	closed int
}

func newSorter(at site, op *plan.Sort) *sorter {
	s := &sorter{site: at, op: op, sorted: sorted{records: extsort.New(at.budget, at.spill)}}
	keys := at.in(0).Select(batch.KeyColumns(op.Keys))
	if s.closed = len(keys); s.closed > op.Grouped && keys[s.closed-1].Type.Kind == batch.Text && !op.Keys[s.closed-1].Descending {
		s.closed--
	}
	index := keys.Indexer()
	for _, column := range at.node.Schema {
		if i := index(column.Name); i >= 0 && column.Type.KeyIsLossless() {
			s.inKey = keys[:max(len(s.inKey), i+1)]
		} else {
			s.inValue = append(s.inValue, column)
		}
	}
	return s
}

func (s *sorter) groupLength() func([]byte) int {
	if s.op.Limit == 0 && s.op.Grouped == 0 {
		return nil
	}
	return prefixMeasure(s.in(0).Select(batch.KeyColumns(s.op.Keys[:s.op.Grouped])), s.op.Keys)
}

func (s *sorter) tasks(p *pipeline, wanted int) (int, error) {
	return s.cut(p, wanted, s.groupLength())
}

func (s *sorter) reader(w *worker, emit stream) func(int) error {
	// The value's columns come first, so that one that is also in the key is taken from the value.
	columns := slices.Concat(s.inValue, s.inKey)
	out, emit, groupLength := batch.New(columns), picking(columns, s.node.Schema, emit), s.groupLength()
	var records batch.Unpacker
	flush := func() error {
		defer records.Reset()
		s.unpack(&records, out)
		return emit(out)
	}
	var group []byte
	return func(task int) error {
		cursor := s.ranges[task].Open(w.ctx)
		defer cursor.Close()
		for taken := 0; cursor.Next(); {
			if s.op.Limit > 0 {
				if key := cursor.Key(); taken == 0 || !bytes.HasPrefix(key, group) {
					group, taken = append(group[:0], key[:groupLength(key)]...), 0
				}
				if taken++; taken > s.op.Limit && s.op.Grouped == 0 {
					break
				} else if taken > s.op.Limit {
					continue
				}
			}
			if records.Add(cursor.Record()); records.Len() == batch.Rows || records.Size() > packedBytes {
				if err := flush(); err != nil {
					return err
				}
			}
		}
		if err := cursor.Err(); err != nil {
			return err
		}
		return flush()
	}
}

// unpack sets out to the records' values, and then their keys.
func (s *sorter) unpack(records *batch.Unpacker, out *batch.Batch) {
	for i, v := range out.Vectors[len(s.inValue):] {
		if i < s.closed {
			records.TakeKey(v, s.op.Keys[i].Descending)
		} else {
			records.TakeLastKey(v)
		}
	}
	records.SkipKeys()
	for _, v := range out.Vectors[:len(s.inValue)] {
		records.TakeValue(v)
	}
	out.Len = records.Len()
}
