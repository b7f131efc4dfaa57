// Package hashtable numbers the keys of joins, groups and dictionaries, a batch at a time.
//
// Every key is a byte string, and is reduced to one word. Up to seven bytes stand in the word with their length in
// its top byte; eight bytes are the word, unless the last could be taken for such a length. Any other key is long:
// its word is a hash, and its bytes are kept beside it. Words depend on values alone, so they are the same in
// every process and on every architecture.
package hashtable

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/mem"
	"github.com/howdah-hadoop/howdah/internal/simd"
)

// The top byte of a word.
const (
	tagShift = 56
	longTag  = 8
	nullTag  = 9

	nullWord = nullTag << tagShift
	// signBit is flipped in numbers, so that small ones are not taken for tags.
	signBit = 1 << 63
)

// Keys is a list of keys.
type Keys struct {
	words []uint64
	// spans places the long keys in data. It is empty when there are none.
	spans []batch.Span
	data  []byte

	unpacked []uint32     // the keys that packShort left
	encoded  batch.Vector // the bytes of keys that are not a text column's own
	packer   batch.Packer
	joined   batch.Vector // the packer's records
}

// Len is the number of keys.
func (k *Keys) Len() int { return len(k.words) }

// Size is the memory that the keys hold.
func (k *Keys) Size() int64 { return mem.Size(k.words) + mem.Size(k.spans) + mem.Size(k.data) }

// IsNull reports whether key i is one null, or was made so by SpreadNulls.
func (k *Keys) IsNull(i int) bool { return k.words[i] == nullWord }

func isLong(word uint64) bool { return word>>tagShift == longTag }

func (k *Keys) long(i int) []byte { return k.spans[i].In(k.data) }

func (k *Keys) sameLong(i int, other *Keys, j int) bool { return bytes.Equal(k.long(i), other.long(j)) }

// Hash is a well-mixed hash of key i. It is independent of the one that picks a table's slot.
func (k *Keys) Hash(i int) uint64 { return mix(k.words[i]) }

// mix spreads every bit of x over the result, and maps no two values to one.
func mix(x uint64) uint64 {
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	x = (x ^ x>>32) * 0xd6e8feb86659fd93
	return x ^ x>>32
}

// Partition is key i's partition, out of n. Each level is independent of the others, so that the keys of one
// partition can be partitioned again. The shuffle has level 0.
func (k *Keys) Partition(i, level, n int) int {
	partition, _ := bits.Mul64(mix(k.words[i]+uint64(level)*0x9e3779b97f4a7c15), uint64(n))
	return int(partition)
}

// Gather sets the keys to the given ones of source, whose bytes they borrow.
func (k *Keys) Gather(source *Keys, indexes []uint32) {
	k.words, k.spans = batch.Gather(k.words, source.words, indexes), nil
	for i, index := range indexes {
		if isLong(k.words[i]) {
			k.encoded.Spans = mem.Resize(k.encoded.Spans, len(indexes))
			k.spans, k.data, k.encoded.Spans[i] = k.encoded.Spans, source.data, source.spans[index]
		}
	}
}

// Pack sets the keys to those of n rows of the vectors. They may borrow the vectors' bytes.
func (k *Keys) Pack(vectors []*batch.Vector, n int) {
	k.words, k.spans = mem.Resize(k.words, n), nil
	if len(vectors) == 0 {
		clear(k.words)
		return
	}
	if len(vectors) > 1 || vectors[0].Type.Kind == batch.Decimal {
		k.packer.Open(k.packer.Plan(n, vectors, nil))
		for _, v := range vectors {
			k.packer.AddKey(v, false)
		}
		k.packer.Lend(&k.joined)
		k.packBytes(&k.joined)
	} else if vectors[0].Type.Kind.InBytes() {
		k.packBytes(vectors[0])
	} else {
		k.packWords(vectors[0])
	}
	if len(vectors) == 1 {
		k.SpreadNulls(vectors)
	}
}

// SpreadNulls makes null each key of which any column is null. In a join such a key matches nothing.
func (k *Keys) SpreadNulls(vectors []*batch.Vector) {
	for _, v := range vectors {
		for i, null := range v.Nulls {
			if null {
				k.words[i] = nullWord
			}
		}
	}
}

func (k *Keys) packBytes(v *batch.Vector) {
	k.unpacked = packShort(k.words, v.Spans, v.Data, mem.Resize(k.unpacked, len(k.words)))
	rest := packMedium(k.words, v.Spans, v.Data, k.unpacked)
	for _, i := range rest {
		k.words[i] = wordOf(v.Bytes(int(i)))
	}
	if len(rest) < len(k.unpacked) || slices.ContainsFunc(rest, func(i uint32) bool { return isLong(k.words[i]) }) {
		k.spans, k.data = v.Spans, v.Data
	}
}

// packShort packs the values that stand in their word, with no branch on their length, and lists the others in rest.
func packShort(words []uint64, spans []batch.Span, data []byte, rest []uint32) []uint32 {
	data, spans = data[:cap(data)], spans[:len(words)]
	n := 0
	for i, span := range spans {
		rest[n] = uint32(i)
		offset := span.Offset()
		if offset+8 > len(data) {
			n++
			continue
		}
		form := &shortForms[min(span.Len(), 9)]
		word := binary.LittleEndian.Uint64(data[offset:offset+8])&form.mask | form.tag
		words[i] = word
		n += batch.Bit(word < form.least)
	}
	return rest[:n]
}

// shortForms says, by length, how a value becomes a word, and the least word that can stand for it.
var shortForms = func() (forms [10]struct{ mask, tag, least, _ uint64 }) {
	for length := range uint64(8) {
		forms[length].mask, forms[length].tag = 1<<(8*length)-1, length<<tagShift
	}
	forms[8].mask, forms[8].least, forms[9].least = math.MaxUint64, (nullTag+1)<<tagShift, 1
	return forms
}()

func (k *Keys) packWords(v *batch.Vector) {
	k.encoded.Reset()
	for i, value := range v.Words {
		if v.Type.Kind == batch.Float {
			value = batch.OrderedWord(value)
		}
		if k.words[i] = uint64(value) ^ signBit; k.words[i]>>tagShift <= nullTag {
			key := binary.LittleEndian.AppendUint64(make([]byte, 0, 8), k.words[i])
			k.words[i] = wordOf(key)
			k.setLong(i, key)
		}
	}
}

// setLong copies the bytes of key i into storage that was reset with the keys.
func (k *Keys) setLong(i int, key []byte) {
	k.encoded.Spans = mem.Resize(k.encoded.Spans, len(k.words))
	start := len(k.encoded.Data)
	k.data = mem.Append(mem.Reserve(k.encoded.Data, len(key)), key)
	k.encoded.Data, k.encoded.Spans[i], k.spans = k.data, batch.SpanFrom(k.data, start), k.encoded.Spans
}

// add appends a copy of source's key i. The keys must not have been packed.
func (k *Keys) add(source *Keys, i int) {
	k.words = append(mem.Reserve(k.words, 1), source.words[i])
	if isLong(source.words[i]) {
		k.setLong(len(k.words)-1, source.long(i))
	}
}

// addAll is add for each of source's keys.
func (k *Keys) addAll(source *Keys) {
	before := len(k.words)
	k.words = append(mem.Reserve(k.words, source.Len()), source.words...)
	if len(source.spans) == 0 {
		return
	}
	spans, data := mem.Resize(k.encoded.Spans, len(k.words)), k.encoded.Data
	for i, word := range source.words {
		if isLong(word) {
			key := source.long(i)
			spans[before+i] = batch.NewSpan(len(data), len(key))
			data = mem.Append(mem.Reserve(data, len(key)), key)
		}
	}
	batch.SpanFrom(data, len(data)) // which checks that the offsets fit
	k.encoded.Spans, k.encoded.Data, k.spans, k.data = spans, data, spans, data
}

// Unpack sets the vectors, which have the types of those that were packed, to the keys in [from, to). They may
// borrow from space.
func (k *Keys) Unpack(vectors []*batch.Vector, from, to int, space *batch.Unpacker) {
	if len(vectors) == 0 {
		return
	}
	first := vectors[0]
	first.Reset()
	space.Reset()
	isJoined := len(vectors) > 1 || first.Type.Kind == batch.Decimal
	var short [mem.Short]byte
	for i, word := range k.words[from:to] {
		binary.LittleEndian.PutUint64(short[:], word)
		key := short[:min(word>>tagShift, 8)]
		if isLong(word) {
			key = k.long(from + i)
		}
		switch kind := first.Type.Kind; {
		case isJoined && word == nullWord:
			key = make([]byte, len(vectors)) // the key form of nulls
			fallthrough
		case isJoined:
			space.Add(key, len(key))
		case word == nullWord:
			first.AppendNull()
		case kind.InBytes():
			first.AppendData(mem.Append(first.Data, key))
		case kind == batch.Float:
			first.AppendWord(batch.FromOrderedWord(int64(binary.LittleEndian.Uint64(key) ^ signBit)))
		default:
			first.AppendWord(int64(binary.LittleEndian.Uint64(key) ^ signBit))
		}
	}
	for i := 0; isJoined && i < len(vectors); i++ {
		space.TakeKey(vectors[i], false)
	}
}

// Prefetch starts loading the keys into the cache. places is working space.
func (k *Keys) Prefetch(indexes, places []uint32) {
	if simd.Prefetch(k.words, indexes); len(k.spans) == 0 {
		return
	}
	for i, index := range indexes {
		places[i] = uint32(k.spans[min(int(index), len(k.spans)-1)].Offset())
	}
	simd.PrefetchRuns(k.data, places[:len(indexes)], len(k.data)/len(k.spans)+1)
}

// Encode appends key i: its tag, as many bytes of its word as are used, and a long key's bytes.
func (k *Keys) Encode(dst []byte, i int) []byte {
	word := k.words[i]
	dst = binary.LittleEndian.AppendUint64(dst, bits.RotateLeft64(word, 8))
	dst = dst[:len(dst)-7+int(min(word>>tagShift, 7))]
	if isLong(word) {
		key := k.long(i)
		dst = mem.Append(binary.AppendUvarint(dst, uint64(len(key))), key)
	}
	return dst
}

// Decode sets the keys to the n that src starts with, whose bytes they borrow, and returns the rest of src.
func (k *Keys) Decode(src []byte, n int) []byte {
	k.words, k.spans, k.data = mem.Resize(k.words, n), nil, src
	k.encoded.Spans = mem.Resize(k.encoded.Spans, n)
	for i := range k.words {
		size := 1 + min(src[0], 7)
		k.words[i], src = bits.RotateLeft64(batch.LoadShort(src[:size]), -8), src[size:]
		if isLong(k.words[i]) {
			length, rest := batch.Uvarint(src)
			k.spans, src = k.encoded.Spans, rest[length:]
			k.spans[i] = batch.NewSpan(len(k.data)-len(rest), length)
		}
	}
	return src
}
