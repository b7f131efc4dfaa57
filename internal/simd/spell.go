package simd

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// SpellInts writes each value into eight bytes of data, with zeros before it, and sets its span to the digits that
// count. It returns how many there were before one that is negative or has more digits.
func SpellInts[S ~uint64](spans []S, data []byte, values []int64) int {
	all := unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(spans))), len(spans))[:len(values)]
	return spellPortable(all, data, values, spellFours(all, data[:8*len(values)], values))
}

// spellPortable starts at values[from].
func spellPortable(spans []uint64, data []byte, values []int64, from int) int {
	for i := from; i < len(values); i++ {
		value := uint64(values[i])
		if value >= 1e8 {
			return i
		}
		// Each product divides all the lanes of a word: by 10,000, by 100 and by 10.
		high := value * 109951163 >> 40
		word := high | (value-high*10000)<<32
		hundreds := word * 10486 >> 20 & 0x0000007f0000007f
		word = (word-hundreds*100)<<16 | hundreds
		tens := word * 103 >> 10 & 0x000f000f000f000f
		word = (word-tens*10)<<8 | tens
		zeros := bits.TrailingZeros64(word|1<<56) / 8
		binary.LittleEndian.PutUint64(data[8*i:8*i+8], word|0x3030303030303030)
		spans[i] = uint64(8*i+zeros)<<LengthBits | uint64(8-zeros)
	}
	return len(values)
}
