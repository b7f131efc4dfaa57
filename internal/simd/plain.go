package simd

import (
	"encoding/binary"
	"math"
	"math/bits"
)

var powersOfTen = [16]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// ParsePlain converts the spans of data that have the usual spelling of a number, and returns how many there were
// before another. That is maybe a minus, then up to sixteen digits, or for a float up to eight on each side of a
// point. It also stops near the end of data's capacity. A float is stored as its bits.
func ParsePlain[S ~uint64](values []int64, spans []S, data []byte, floats bool) int {
	data, values = data[:cap(data)], values[:len(spans)]
	for i, span := range spans {
		offset, length := int(span>>LengthBits), uint64(span&(1<<LengthBits-1))
		if length == 0 || offset+24 > len(data) {
			return i
		}
		text := (*[24]byte)(data[offset : offset+24])
		sign := bit(text[0] == '-')
		word, length := binary.LittleEndian.Uint64(text[sign:]), length-sign
		_, strays := ParseDigits(word, 8)
		head := min(uint64(bits.TrailingZeros64(strays))/8, length)
		if head == 0 {
			return i
		}
		digits, _ := ParseDigits(word, head)
		divisor := uint64(1)
		if head < length {
			point := bit(text[(sign+head)&15] == '.')
			tail := length - head - point
			rest, strays := ParseDigits(binary.LittleEndian.Uint64(text[(sign+head+point)&15:]), tail)
			if tail-1 > 7 || strays != 0 || point > bit(floats) {
				return i
			}
			digits, divisor = digits*powersOfTen[tail&15]+rest, powersOfTen[tail&-point&15]
		}
		switch {
		case !floats:
			values[i] = int64(digits ^ -sign + sign)
		case digits <= 1<<53: // a quotient of two exact floats is rounded as strconv rounds
			values[i] = int64(math.Float64bits(float64(int64(digits))/float64(int64(divisor))) | sign<<63)
		default:
			return i
		}
	}
	return len(spans)
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
