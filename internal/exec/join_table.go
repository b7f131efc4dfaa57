package exec

import (
	"slices"
	"sync/atomic"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/hashtable"
	"github.com/howdah-hadoop/howdah/internal/mem"
	"github.com/howdah-hadoop/howdah/internal/simd"
)

const (
	// maxDictionary is the most distinct values that a built column keeps as codes.
	maxDictionary = 1 << 16
	cachedBytes   = 1 << 20
	// leastLoad is about what is loaded of any text, since short ones are copied in whole pieces.
	leastLoad = 32
)

// joinTable is the built side of a join, or a part of it. Its rows are numbered from 1, and row 0 stands for no match.
type joinTable struct {
	index   *hashtable.Index
	columns []*builtColumn
	built   bool
	// remembers says that the join's kind asks which rows were matched. matched marks them.
	remembers bool
	matched   []atomic.Bool
}

// builtColumn is one column of the built side. Text is kept as codes until it proves to have too many values: codes
// are small, and let later operators work once per value.
type builtColumn struct {
	values    *batch.Vector // by row, or by code
	numbering *hashtable.Numbering
	codes     []uint32
	// found says that the index yields this column's codes in place of rows.
	found bool
}

func (j *joiner) newTable() *joinTable {
	t := &joinTable{index: hashtable.NewIndex(), remembers: j.op.Remembers(j.op.Build)}
	for _, column := range j.columns(j.op.Build) {
		c := &builtColumn{values: batch.NewVector(column.Type)}
		if column.Type.Kind == batch.Text {
			c.numbering, c.codes = hashtable.NewNumbering(), []uint32{0}
		} else {
			c.values.Resize(1)
		}
		t.columns = append(t.columns, c)
	}
	return t
}

func (t *joinTable) add(rows keyedRows) {
	t.index.Add(rows.keys)
	for i, column := range t.columns {
		column.add(rows.Vectors[i:i+1], rows.Len)
	}
}

// expect makes room for some times what the table has.
func (t *joinTable) expect(times float64) {
	t.index.Expect(times)
	for _, c := range t.columns {
		v := c.values
		c.codes, v.Words, v.Decimals = mem.Expect(c.codes, times), mem.Expect(v.Words, times), mem.Expect(v.Decimals, times)
		v.Spans, v.Data = mem.Expect(v.Spans, times), mem.Expect(v.Data, times)
	}
}

// size is the memory that the table holds, or will once it is built.
func (t *joinTable) size() int64 {
	size := t.index.Size() + mem.Size(t.matched)
	for _, column := range t.columns {
		size += column.values.Size() + mem.Size(column.codes)
		if column.numbering != nil {
			size += column.numbering.Size()
		}
	}
	return size
}

func (t *joinTable) build(threads int) {
	if t.built {
		return
	}
	t.built = true
	if len(t.columns) == 1 && !t.remembers {
		if t.columns[0].found = t.index.Build(threads, t.columns[0].codes); t.columns[0].found {
			t.columns[0].codes = nil
		}
	} else {
		t.index.Build(threads, nil)
	}
	for _, column := range t.columns {
		column.closeDictionary()
	}
	if t.remembers {
		t.matched = mem.Make[atomic.Bool](t.index.Len())
	}
}

// each hands use the rows of a table that will not be built.
func (t *joinTable) each(use func(keyedRows) error) error {
	rows := keyedRows{new(batch.Batch), new(hashtable.Keys)}
	for _, column := range t.columns {
		column.closeDictionary()
		rows.Vectors = append(rows.Vectors, batch.NewVector(column.values.Type))
	}
	var numbers []uint32
	places := make([]uint32, batch.Rows)
	for row := 1; row < t.index.Len(); {
		for numbers = numbers[:0]; row < t.index.Len() && len(numbers) < batch.Rows; row++ {
			numbers = append(numbers, uint32(row))
		}
		rows.Len = len(numbers)
		rows.keys.Gather(&t.index.Keys, numbers)
		for i, column := range t.columns {
			column.gather(rows.Vectors[i], numbers, places)
		}
		if err := use(rows); err != nil {
			return err
		}
	}
	return nil
}

// spreadMarks marks all the rows of each matched key. Probing marked only the first.
func (t *joinTable) spreadMarks() {
	next := t.index.Next
	for first := 1; first < len(next); first++ {
		if t.matched[first].Load() {
			for row := next[first]; row != 0 && !t.matched[row].Load(); row = next[row] {
				t.matched[row].Store(true)
			}
		}
	}
}

func (c *builtColumn) add(column []*batch.Vector, rows int) {
	if c.numbering == nil {
		c.values.AppendAll(column[0])
		return
	}
	c.codes = append(mem.Reserve(c.codes, rows), c.numbering.Number(column, rows)...)
	if c.numbering.Len() > maxDictionary {
		c.closeDictionary()
		decoded := batch.NewVector(c.values.Type)
		decoded.Gather(c.values, c.codes[1:])
		c.values, c.codes = batch.NewVector(decoded.Type), nil
		c.values.AppendBytes(nil)
		if !slices.Contains(decoded.Nulls, true) {
			decoded.Nulls = nil // or each row that is fetched would cost one more cache miss
		}
		c.values.AppendAll(decoded)
	}
}

// closeDictionary spells out the values of the codes. That of code 0 is null.
func (c *builtColumn) closeDictionary() {
	if c.numbering != nil {
		c.numbering.Unpack([]*batch.Vector{c.values}, 0, c.numbering.Len(), new(batch.Unpacker))
		c.values.Data = slices.Grow(c.values.Data, leastLoad)
	}
	c.numbering = nil
}

// gather sets into to the given rows. places is working space.
func (c *builtColumn) gather(into *batch.Vector, rows, places []uint32) {
	if c.codes != nil || c.found {
		codes := append(into.Codes[:0], rows...)
		if !c.found {
			simd.Prefetch(c.codes, rows)
			codes = batch.Gather(codes, c.codes, rows)
		}
		into.Gather(c.values, codes)
		into.Dictionary, into.Codes = c.values, codes
		return
	}
	into.Gather(c.values, rows)
	if len(c.values.Data) > cachedBytes {
		for i, span := range into.Spans {
			places[i] = uint32(span.Offset())
		}
		simd.PrefetchRuns(c.values.Data, places[:len(rows)], max(len(c.values.Data)/c.values.Len()+1, leastLoad))
	}
	for i, row := range rows {
		if row == 0 {
			into.SetNull(i)
		}
	}
}
