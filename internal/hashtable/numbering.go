package hashtable

import (
	"slices"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/mem"
)

const (
	fewestSlots = 256
	// numberingSpread is how thinly the keys seen so far may fill the range of a direct array. More will come.
	numberingSpread = 16
)

// Numbering gives the distinct keys that it is shown the ids 1, 2, 3 and so on, which index its Keys. It belongs to
// one goroutine. The ids that a call returns are valid until the next.
type Numbering struct {
	table
	search Search
	packed Keys
	hashed int // of the keys, how many are in the slots

	dictionary *batch.Vector
	idOfCode   []uint32 // 0 until the code has been seen
	codeIDs    []uint32
	newCodes   []uint32
}

// NewNumbering returns an empty numbering.
func NewNumbering() *Numbering {
	n := &Numbering{table: newTable()}
	n.slots = make([]slot, fewestSlots)
	return n
}

// Reset forgets the keys, and keeps the memory that they had.
func (n *Numbering) Reset() {
	clear(n.slots)
	n.words, n.spans, n.direct, n.hashed, n.dictionary = n.words[:1], nil, direct{}, 0, nil
	n.encoded.Reset()
}

// Number returns the id of the key in each of the vectors' rows.
func (n *Numbering) Number(vectors []*batch.Vector, rows int) []uint32 {
	if len(vectors) == 1 && vectors[0].Dictionary != nil {
		return n.numberCodes(vectors[0].Dictionary, vectors[0].Codes)
	}
	n.packed.Pack(vectors, rows)
	return n.NumberKeys(&n.packed)
}

// NumberAsNew gives each row a new id, without looking for its key. Until the next Reset, a key may have many.
func (n *Numbering) NumberAsNew(vectors []*batch.Vector, rows int) []uint32 {
	n.packed.Pack(vectors, rows)
	n.search.ids = mem.Resize(n.search.ids, rows)
	for i := range n.search.ids {
		n.search.ids[i] = uint32(n.Len() + i)
	}
	n.addAll(&n.packed)
	return n.search.ids
}

// NumberKeys returns the id of each key.
func (n *Numbering) NumberKeys(keys *Keys) []uint32 {
	ids := n.Find(keys, &n.search)
	for i, id := range ids {
		switch {
		case id != 0:
		case n.direct.ids != nil:
			ids[i] = n.insertDirectly(keys, i)
		default:
			ids[i] = n.insert(keys, i)
		}
	}
	return ids
}

func (n *Numbering) insertDirectly(keys *Keys, i int) uint32 {
	var position [1]uint32
	if n.direct.place(position[:], keys.words[i:i+1]); position[0] == n.direct.outside() {
		return n.insert(keys, i)
	}
	id := &n.direct.ids[position[0]]
	if *id == 0 {
		*id = uint32(n.Len())
		n.add(keys, i)
	}
	return *id
}

func (n *Numbering) insert(keys *Keys, i int) uint32 {
	s := n.locate(keys, i)
	id := s.id
	if id == 0 {
		id = uint32(n.Len())
		s.set(keys.words[i], id)
		n.add(keys, i)
		if n.hashed++; isCrowded(n.hashed, len(n.slots)) {
			n.grow()
		}
	}
	return id
}

// isCrowded keeps a table that fits the cache sparse, so that few keys need a second pass.
func isCrowded(keys, slots int) bool { return 2*keys > slots || 8*keys > slots && slots < cachedSlots }

// grow moves the keys to a direct array if they now suit one, and otherwise all to more slots.
func (n *Numbering) grow() {
	if n.Len() > maxKeys {
		panic(ErrFull)
	}
	old, wasDirect := n.slots, n.direct.ids != nil
	if wasDirect || len(old) >= cachedSlots {
		n.direct = newDirect(n.words, numberingSpread, true)
	}
	if n.direct.ids != nil {
		n.fillDirect()
		return
	}
	size := 2 * len(old)
	for isCrowded(n.Len(), size) || wasDirect && isCrowded(2*n.Len(), size) {
		size *= 2
	}
	n.slots, n.hashed = mem.Make[slot](size), n.Len()-1
	if wasDirect {
		for id := 1; id < n.Len(); id++ {
			n.placeNew(n.words[id], uint32(id))
		}
		return
	}
	for _, s := range old {
		if s.id != 0 {
			n.placeNew(s.word(), s.id)
		}
	}
}

func (n *Numbering) fillDirect() {
	n.slots, n.hashed = make([]slot, fewestSlots), 0
	n.direct.eachPlace(n.words[1:], func(start int, positions []uint32) bool {
		for i, position := range positions {
			if id := uint32(1 + start + i); position != n.direct.outside() {
				n.direct.ids[position] = id
			} else {
				n.placeNew(n.words[id], id) // the null
				n.hashed++
			}
		}
		return true
	})
}

// placeNew gives a slot to a key that has none.
func (n *Numbering) placeNew(word uint64, id uint32) {
	position := home(word, len(n.slots))
	for n.slots[position].id != 0 {
		position = n.after(position)
	}
	n.slots[position].set(word, id)
}

// numberCodes looks up each of a dictionary's values only once.
func (n *Numbering) numberCodes(dictionary *batch.Vector, codes []uint32) []uint32 {
	if dictionary != n.dictionary {
		n.dictionary, n.idOfCode = dictionary, make([]uint32, dictionary.Len())
	}
	n.codeIDs = batch.Gather(n.codeIDs, n.idOfCode, codes)
	if !slices.Contains(n.codeIDs, 0) {
		return n.codeIDs
	}
	n.newCodes = n.newCodes[:0]
	for i, id := range n.codeIDs {
		if id == 0 {
			n.newCodes = append(n.newCodes, codes[i])
		}
	}
	values := batch.NewVector(dictionary.Type)
	values.Gather(dictionary, n.newCodes)
	for i, id := range n.Number([]*batch.Vector{values}, len(n.newCodes)) {
		n.idOfCode[n.newCodes[i]] = id
	}
	return batch.Gather(n.codeIDs, n.idOfCode, codes)
}
