package simd

import (
	"encoding/binary"
	"math/bits"
)

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// Plain is a number without an exponent: Digits, divided by Divisor.
type Plain struct {
	Digits, Divisor uint64
	Negative        bool
}

// ParsePlain reads the usual spelling of a number: maybe a minus, then up to sixteen digits, or up to eight on each
// side of a point. It turns down any other, and any that is near the end of value's capacity.
func ParsePlain(value []byte) (n Plain, ok bool) {
	if len(value) == 0 || cap(value) < 18 {
		return n, false
	}
	sign := bit(value[0] == '-')
	text, length := value[sign:][:17], uint64(len(value))-sign
	word := binary.LittleEndian.Uint64(text)
	_, strays := ParseDigits(word, 8)
	head := min(uint64(bits.TrailingZeros64(strays))/8, length)
	whole, _ := ParseDigits(word, head)
	if head == length {
		return Plain{whole, 1, sign == 1}, head > 0
	}
	point := bit(text[head] == '.')
	tail := length - head - point
	if head == 0 || tail-1 > 7 {
		return n, false
	}
	rest, strays := ParseDigits(binary.LittleEndian.Uint64(text[head+point:]), tail)
	return Plain{whole*powersOfTen[tail] + rest, powersOfTen[tail*point], sign == 1}, strays == 0
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
