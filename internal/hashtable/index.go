package hashtable

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/mem"
	"github.com/howdah-hadoop/howdah/internal/simd"
)

const (
	// maxBuilders bounds the goroutines that build an index, because each of them reads all the keys.
	maxBuilders = 8
	// indexSpread is how thinly keys may fill a direct array, which is then about as large as their slots would be.
	indexSpread = 6
	// builtBytesPerRow is two slots and a link.
	builtBytesPerRow = 28
)

// Index finds the rows that have a key. Rows are numbered from 1 as they are added. Once built, it can be
// searched by any number of goroutines. A null key is never found.
type Index struct {
	table
	// Next leads from a row to another with the same key, and ends at 0. It is nil when all keys differ.
	Next []uint32
}

// NewIndex returns an index with no rows.
func NewIndex() *Index { return &Index{table: newTable()} }

// Add appends a row for each key.
func (x *Index) Add(keys *Keys) { x.addAll(keys) }

// Expect makes room for some times the rows that there are.
func (x *Index) Expect(times float64) {
	x.words, x.encoded.Spans, x.encoded.Data = mem.Expect(x.words, times), mem.Expect(x.encoded.Spans, times), mem.Expect(x.encoded.Data, times)
	x.spans, x.data = x.encoded.Spans, x.encoded.Data
}

// Size is the memory that the index holds, or will once it is built.
func (x *Index) Size() int64 {
	if x.slots == nil && x.direct.ids == nil {
		return x.Keys.Size() + int64(x.Len())*builtBytesPerRow
	}
	return x.table.Size() + mem.Size(x.Next)
}

// Build makes the rows searchable. labels may give each row a number that is not 0. If the keys are short and all
// differ, Find then returns that in place of the row, which saves its caller a lookup, and Build returns true.
func (x *Index) Build(threads int, labels []uint32) (labelled bool) {
	if x.Len() > maxKeys {
		panic(ErrFull)
	}
	b := &builder{Index: x, threads: threads}
	if len(x.spans) == 0 {
		b.labels = labels
	}
	if x.direct = newDirect(x.words, indexSpread, false); x.direct.ids == nil {
		x.slots = mem.Make[slot](max(2*x.Len(), min(8*x.Len(), cachedSlots)))
	}
	x.Next = mem.Make[uint32](x.Len())
	if b.fill(); b.failed() {
		clear(x.direct.ids)
		clear(x.slots)
		b.labels = nil
		b.fill()
	}
	if !b.repeats.Load() {
		x.Next = nil
	}
	return b.labels != nil
}

// builder fills an index, last row first so that chains run forwards.
type builder struct {
	*Index
	threads int
	labels  []uint32
	repeats atomic.Bool
}

// failed reports whether a key has turned out to need more than one label.
func (b *builder) failed() bool { return b.labels != nil && b.repeats.Load() }

// link puts a row at the head of the chain that id leads to.
func (b *builder) link(id *uint32, row uint32) {
	if *id != 0 {
		if b.Next[row] = *id; !b.repeats.Load() {
			b.repeats.Store(true)
		}
	}
	if *id = row; b.labels != nil {
		*id = b.labels[row]
	}
}

// fill has each goroutine fill one partition of the slots, which is a range of hashes, so none needs a lock. The few
// keys that overflow their range go in afterwards.
func (b *builder) fill() {
	if b.direct.ids != nil {
		b.fillDirect()
		return
	}
	partitions := min(b.threads, maxBuilders, 1+b.Len()/cachedSlots)
	overflow := make([][]uint32, partitions)
	var builders sync.WaitGroup
	for p := range partitions {
		builders.Go(func() {
			overflow[p] = b.fillSlots(uint32(len(b.slots)*p/partitions), uint32(len(b.slots)*(p+1)/partitions))
		})
	}
	builders.Wait()
	for _, row := range slices.Concat(overflow...) {
		b.linkSlot(b.locate(&b.Keys, int(row)), row)
	}
}

func (b *builder) linkSlot(s *slot, row uint32) {
	s.set(b.words[row], s.id)
	b.link(&s.id, row)
}

func (b *builder) fillDirect() {
	ids, outside := b.direct.ids, b.direct.outside()
	b.direct.eachPlace(b.words, func(start int, positions []uint32) bool {
		for i, position := range slices.Backward(positions) {
			if position != outside {
				b.link(&ids[position], uint32(start+i))
			}
		}
		return !b.failed()
	})
}

// fillSlots inserts the rows whose home is in [first, end).
func (b *builder) fillSlots(first, end uint32) (overflow []uint32) {
	var rows, positions [batch.Rows]uint32
	words, slots := b.words, b.slots
	for top := len(words); top > 0 && !b.failed(); top -= batch.Rows {
		n := 0
		for row := top - 1; row >= max(top-batch.Rows, 0); row-- {
			rows[n], positions[n] = uint32(row), home(words[row], len(slots))
			n += batch.Bit(positions[n]-first < end-first) & batch.Bit(words[row] != nullWord)
		}
		simd.PrefetchRuns(slots, positions[:n], 2)
		for i, row := range rows[:n] {
			position := positions[i]
			for position < end && slots[position].id != 0 &&
				(slots[position].word() != words[row] || !b.holds(&slots[position], &b.Keys, int(row))) {
				position++
			}
			if position == end {
				overflow = append(overflow, row)
			} else {
				b.linkSlot(&slots[position], row)
			}
		}
	}
	return overflow
}
