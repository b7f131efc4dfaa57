package hashtable

import (
	"encoding/binary"
	"errors"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/mem"
	"github.com/howdah-hadoop/howdah/internal/simd"
)

const (
	// maxKeys keeps slot numbers within 32 bits.
	maxKeys = 1 << 30
	// cachedSlots is about how many slots stay in the L2 cache, where prefetching only costs.
	cachedSlots = 1 << 15
)

// ErrFull is the value of the panic that stops a table from outgrowing its ids.
var ErrFull = errors.New("a join or a group has more than the limit of 2^30 keys in memory")

// slot is 12 bytes, so its word is not aligned. An id of 0 means that it is free.
type slot struct {
	bytes [8]byte
	id    uint32
}

func (s *slot) word() uint64 { return binary.LittleEndian.Uint64(s.bytes[:]) }

func (s *slot) set(word uint64, id uint32) {
	binary.LittleEndian.PutUint64(s.bytes[:], word)
	s.id = id
}

// table maps keys to their indexes in Keys, by open addressing with linear probing. It is at most half full.
// Index 0 is a placeholder: it means "not there", and lets that case be gathered like any other.
type table struct {
	Keys
	slots []slot
	// direct, if it is in use, has the keys within its range, and the slots only the others.
	direct direct
}

func newTable() table { return table{Keys: Keys{words: []uint64{nullWord}}} }

// Size is the memory that the table holds.
func (t *table) Size() int64 { return t.Keys.Size() + mem.Size(t.slots) + mem.Size(t.direct.ids) }

// home is the first slot to try. It grows with the hash, so a table of any size is filled in order from a smaller one.
func home(word uint64, slots int) uint32 {
	return uint32(fold(word^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15) >> 32 * uint64(slots) >> 32)
}

func (t *table) after(position uint32) uint32 {
	if position++; int(position) == len(t.slots) {
		return 0
	}
	return position
}

// holds reports whether the slot is free or has key i.
func (t *table) holds(s *slot, keys *Keys, i int) bool {
	word := keys.words[i]
	return s.id == 0 || s.word() == word && (!isLong(word) || t.sameLong(int(s.id), keys, i))
}

// locate returns the slot that has key i, or the free one where it would go.
func (t *table) locate(keys *Keys, i int) *slot {
	position := home(keys.words[i], len(t.slots))
	for !t.holds(&t.slots[position], keys, i) {
		position = t.after(position)
	}
	return &t.slots[position]
}

// Search is one goroutine's working space for lookups.
type Search struct {
	ids, positions, pending []uint32
	spans                   []batch.Span
}

// Find returns the id of each key, or 0. The result is valid until the search's next use. While direct is in use,
// only that is searched.
//
// It goes over the batch in passes without branches: all keys look at their first slot, then those that met
// another key look at the next, and so on. Nothing mispredicts, and the cache misses overlap.
func (t *table) Find(keys *Keys, search *Search) []uint32 {
	words, slots := keys.words, t.slots
	n := len(words)
	search.ids, search.positions = mem.Resize(search.ids, n), mem.Resize(search.positions, n)
	search.pending = mem.Resize(search.pending, n)
	ids, positions, pending := search.ids[:n], search.positions[:n], search.pending[:n]
	if t.direct.ids != nil {
		t.direct.place(positions, words)
		return batch.Gather(ids, t.direct.ids, positions)
	}
	for i, word := range words {
		positions[i] = home(word, len(slots))
	}
	if len(slots) > cachedSlots {
		simd.PrefetchRuns(slots, positions, 2)
	}
	left := 0
	for i, word := range words {
		s := &slots[positions[i]]
		ids[i], pending[left] = s.id, uint32(i)
		left += batch.Bit(s.word() != word) & batch.Bit(s.id != 0)
	}
	for left > 0 {
		unsettled := pending[:left]
		left = 0
		for _, i := range unsettled {
			positions[i] = t.after(positions[i])
			s := &slots[positions[i]]
			ids[i], pending[left] = s.id, i
			left += batch.Bit(s.word() != words[i]) & batch.Bit(s.id != 0)
		}
	}
	if len(keys.spans) > 0 {
		t.verifyLong(keys, search)
	}
	return ids
}

// verifyLong compares the bytes of the long keys whose hashes were found.
func (t *table) verifyLong(keys *Keys, search *Search) {
	ids, found := search.ids, 0
	for i, word := range keys.words {
		search.pending[found], search.positions[found] = uint32(i), ids[i]
		found += batch.Bit(isLong(word)) & batch.Bit(ids[i] != 0)
	}
	positions := search.positions[:found]
	search.spans = batch.Gather(search.spans, t.spans, positions)
	if len(t.slots) > cachedSlots && found > 0 {
		for j, span := range search.spans {
			positions[j] = uint32(span.Offset())
		}
		simd.PrefetchRuns(t.data, positions, search.spans[0].Len())
	}
	for _, i := range keys.doubtful(search.pending[:found], search.spans, t.data) {
		if !t.sameLong(int(ids[i]), keys, int(i)) {
			ids[i] = t.locate(keys, int(i)).id
		}
	}
}
