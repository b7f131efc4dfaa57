// Package java reads and writes values as Hadoop's Java code does: Writable's numbers and texts, and floats as text.
package java

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// A vint is one byte from -112 up. A lower one gives a sign and how many big-endian bytes follow.
const (
	positiveVint = -112
	negativeVint = -120
)

// Vint returns a number and its length, which is 0 if data ends too soon.
func Vint(data []byte) (number int64, n int) {
	if len(data) == 0 {
		return 0, 0
	}
	first := int(int8(data[0]))
	if first >= positiveVint {
		return int64(first), 1
	}
	size, sign := positiveVint-first, int64(0)
	if first < negativeVint {
		size, sign = negativeVint-first, -1
	}
	if size >= len(data) {
		return 0, 0
	}
	for _, c := range data[1 : 1+size] {
		number = number<<8 | int64(c)
	}
	return number ^ sign, 1 + size
}

// AppendVint appends a number that is not negative.
func AppendVint[N int | int64](dst []byte, n N) []byte {
	if n <= math.MaxInt8 {
		return append(dst, byte(n))
	}
	size := (bits.Len64(uint64(n)) + 7) / 8
	dst = binary.BigEndian.AppendUint64(append(dst, byte(positiveVint-size)), uint64(n)<<(64-8*size))
	return dst[:len(dst)-8+size]
}

// AppendText appends a length and the bytes.
func AppendText[T string | []byte](dst []byte, text T) []byte {
	return append(AppendVint(dst, len(text)), text...)
}

// AppendFloat appends a float of 32 or 64 bits as Java's toString does.
func AppendFloat(dst []byte, f float64, width int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size == 0 || size >= 1e-3 && size < 1e7:
		if dst = strconv.AppendFloat(dst, f, 'f', -1, width); f == math.Trunc(f) {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	var text [32]byte
	digits, exponent, _ := bytes.Cut(strconv.AppendFloat(text[:0], f, 'e', -1, width), []byte("e"))
	if dst = append(dst, digits...); !bytes.Contains(digits, []byte(".")) {
		dst = append(dst, ".0"...)
	}
	if dst = append(dst, 'E'); exponent[0] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, bytes.TrimLeft(exponent[1:], "0")...)
}
