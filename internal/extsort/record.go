package extsort

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/howdah-hadoop/howdah/internal/mem"
)

// A record is the lengths of its key and value, then the key and the value. The lengths are a byte each, or else
// longRecord, an unused byte, and four bytes each.
const (
	longRecord = 0xff
	maxHeader  = 10
	maxRecord  = 1 << 30
	// slack is the capacity that every buffer of records has past its end, so that keys can be loaded a word
	// at a time, and short records copied whole, with no branch on their length.
	slack = 64
)

func appendRecord(b, key, value []byte) []byte {
	if len(key) < longRecord && len(value) <= math.MaxUint8 {
		b = append(b, byte(len(key)), byte(len(value)))
	} else {
		b = binary.LittleEndian.AppendUint64(append(b, longRecord, 0), uint64(len(key))|uint64(len(value))<<32)
	}
	return mem.Append(mem.Append(b, key), value)
}

// parseRecord returns where the key and the value of the record at b[at] start, and where the record ends.
// It is just small enough to be inlined.
func parseRecord(b []byte, at int) (key, value, end int) {
	if b[at] != longRecord {
		value = at + 2 + int(b[at])
		return at + 2, value, value + int(b[at+1])
	}
	lengths := binary.LittleEndian.Uint64(b[at+2:])
	value = at + maxHeader + int(uint32(lengths))
	return at + maxHeader, value, value + int(lengths>>32)
}

func keyAt(b []byte, at int) []byte {
	key, value, _ := parseRecord(b, at)
	return b[key:value]
}

// leadingBytes returns the first n bytes of key, n < 8, at the top of a word. The key is followed by slack.
func leadingBytes(key []byte, n int) uint64 {
	return binary.BigEndian.Uint64(key[:8]) &^ (math.MaxUint64 >> (8 * n & 63))
}

// commonPrefix counts the bytes that two keys start with. Both are followed by slack.
func commonPrefix(a, b []byte) int {
	n := min(len(a), len(b))
	for i := 0; i < n; i += 8 {
		if x := binary.LittleEndian.Uint64(a[i:i+8]) ^ binary.LittleEndian.Uint64(b[i:i+8]); x != 0 {
			return min(n, i+bits.TrailingZeros64(x)/8)
		}
	}
	return n
}
