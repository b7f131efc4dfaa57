package hashtable

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/howdah-hadoop/howdah/internal/batch"
)

// Most long keys have at most mediumKey bytes. Four overlapping words cover any of those, with no branch on its length.
const mediumKey = 32

// longestCompared is the length past which a call compares keys faster than a loop does.
const longestCompared = 48

func quarters(key []byte) (a, b, c, d uint64) {
	last := len(key) - 8
	start := unsafe.Pointer(&key[0])
	return load(start, 0), load(start, min(8, last)), load(start, max(last-8, 0)), load(start, last)
}

func load(start unsafe.Pointer, offset int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(start, offset))[:])
}

// fold multiplies, and mixes the product's halves.
func fold(x, y uint64) uint64 {
	hi, lo := bits.Mul64(x, y)
	return hi ^ lo
}

func wordOf(key []byte) uint64 {
	switch length := uint64(len(key)); {
	case length > mediumKey:
		return longWord(xxh3.Hash(key))
	case length > 8 || length == 8 && key[7] <= nullTag:
		a, b, c, d := quarters(key)
		return longWord(mixQuarters(a, b, c, d, length))
	default:
		return batch.LoadShort(key) | length&7<<tagShift
	}
}

func longWord(hash uint64) uint64 { return hash>>8 | longTag<<tagShift }

func mixQuarters(a, b, c, d, length uint64) uint64 {
	return fold(a^0xa0761d6478bd642f, b^0xe7037ed1a0b428db) + fold(c^0x8ebc6af09c88c6e3, d^0x589965cc75374cc3) + length<<8
}

// packMedium packs those of the listed values that have nine to mediumKey bytes, in a loop with no call, and lists
// the others in the same storage.
func packMedium(words []uint64, spans []batch.Span, data []byte, listed []uint32) (rest []uint32) {
	n := 0
	for _, i := range listed {
		if key := spans[i].In(data); len(key) > 8 && len(key) <= mediumKey {
			a, b, c, d := quarters(key)
			words[i] = longWord(mixQuarters(a, b, c, d, uint64(len(key))))
		} else {
			listed[n] = i
			n++
		}
	}
	return listed[:n]
}

// doubtful lists, in the storage of rows, those whose key is not plainly the one at the same place in found. It has
// no call either.
func (k *Keys) doubtful(rows []uint32, found []batch.Span, data []byte) []uint32 {
	spans, own, n := k.spans, k.data, 0
	for j, span := range found[:len(rows)] {
		i, differs := rows[j], uint64(1)
		if x, y := span.In(data), spans[i].In(own); len(x) == len(y) && len(x) <= longestCompared {
			p, q, last := unsafe.Pointer(&x[0]), unsafe.Pointer(&y[0]), len(x)-8
			second, third := min(8, last), max(last-8, 0)
			differs = (load(p, 0) ^ load(q, 0)) | (load(p, second) ^ load(q, second)) | (load(p, third) ^ load(q, third)) | (load(p, last) ^ load(q, last))
			for at := 16; at < third; at += 8 {
				differs |= load(p, at) ^ load(q, at)
			}
		}
		rows[n] = i
		n += batch.Bit(differs != 0)
	}
	return rows[:n]
}
