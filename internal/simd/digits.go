package simd

import (
	"encoding/binary"
	"unsafe"
)

// LengthBits is the low part of a span, which holds a length. The rest is an offset.
const LengthBits = 28

// ParseDigits converts the first length bytes of a little-endian word, from one to eight, all at once. strays is 0
// if they are all digits.
func ParseDigits(word, length uint64) (value, strays uint64) {
	word = (word ^ 0x3030303030303030) << ((64 - 8*length) & 63)
	value = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return value * (10000<<32 + 1) >> 32, (word | (word + 0x7676767676767676)) & 0x8080808080808080
}

// ParseInts converts the spans of data that are one to eight digits, and returns how many there were before another
// kind. It may look at any of data's capacity.
func ParseInts[S ~uint64](values []int64, spans []S, data []byte) int {
	all := unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(spans))), len(spans))
	n := parseFours(values, all, data[:cap(data)])
	return n + parseIntsPortable(values[n:], all[n:], data)
}

func parseIntsPortable(values []int64, spans []uint64, data []byte) int {
	data, values = data[:cap(data)], values[:len(spans)]
	for i, span := range spans {
		offset, length := int(span>>LengthBits), span&(1<<LengthBits-1)
		if length-1 > 7 || offset+8 > len(data) {
			return i
		}
		value, strays := ParseDigits(binary.LittleEndian.Uint64(data[offset:offset+8]), length)
		if strays != 0 {
			return i
		}
		values[i] = int64(value)
	}
	return len(spans)
}
