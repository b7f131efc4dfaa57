package aggregate

import (
	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/mem"
	"github.com/howdah-hadoop/howdah/internal/simd"
)

// cachedBytes is about how much of one aggregate stays in the L2 cache.
const cachedBytes = 128 << 10

// fold is an aggregate whose state is one cell of type C a group. The zero cell is a group with no values.
type fold[C any] interface {
	// add is given no nulls. For a count of rows, v is nil.
	add(cells []C, groups []uint32, v *batch.Vector)
	encode(dst []byte, cell *C) []byte
	merge(cell *C, src []byte) (rest []byte, err error)
	finish(out *batch.Vector, cell *C) error
}

// cells is the Aggregator of a fold over at most one column.
type cells[C any] struct {
	fold    fold[C]
	columns []int
	cells   []C
	// heapPerCell estimates what a cell's pointers lead to.
	heapPerCell int64

	present nonNull
}

func (c *cells[C]) Grow(n int) { c.cells = mem.Resize(c.cells, n) }

func (c *cells[C]) Reset() {
	clear(c.cells)
	c.cells = c.cells[:0]
}

func (c *cells[C]) Size() int64 { return mem.Size(c.cells) + int64(len(c.cells))*c.heapPerCell }

func (c *cells[C]) prefetch(groups []uint32) {
	if mem.Size(c.cells) > cachedBytes {
		simd.Prefetch(c.cells, groups)
	}
}

func (c *cells[C]) Add(groups []uint32, b *batch.Batch, faults []batch.Fault) ([]batch.Fault, error) {
	var v *batch.Vector
	if len(c.columns) > 0 {
		groups, v = c.present.of(groups, b.Vectors[c.columns[0]])
	}
	c.prefetch(groups)
	c.fold.add(c.cells, groups, v)
	return faults, nil
}

func (c *cells[C]) Export(dst []byte, groups []uint32) ([]byte, error) {
	c.prefetch(groups)
	for _, group := range groups {
		dst = c.fold.encode(dst, &c.cells[group])
	}
	return dst, nil
}

func (c *cells[C]) Merge(src []byte, groups []uint32) (rest []byte, err error) {
	c.prefetch(groups)
	for _, group := range groups {
		if src, err = c.fold.merge(&c.cells[group], src); err != nil {
			return nil, err
		}
	}
	return src, nil
}

func (c *cells[C]) Finish(out []*batch.Vector, group uint32) error {
	return c.fold.finish(out[0], &c.cells[group])
}

// nonNull is the working space for leaving out a column's nulls.
type nonNull struct {
	rows, groups []uint32
	values       batch.Vector
}

func (n *nonNull) of(groups []uint32, v *batch.Vector) ([]uint32, *batch.Vector) {
	if len(v.Nulls) == 0 {
		return groups, v
	}
	n.rows = mem.Resize(n.rows, len(groups))
	kept := 0
	for row, null := range v.Nulls {
		n.rows[kept] = uint32(row)
		kept += batch.Bit(!null)
	}
	n.values.Type = v.Type
	n.values.Gather(v, n.rows[:kept])
	n.groups = batch.Gather(n.groups, groups, n.rows[:kept])
	return n.groups, &n.values
}
