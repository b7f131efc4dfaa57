package batch

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/howdah-hadoop/howdah/internal/decimal"
)

// The key form of a value: equal values give equal bytes, byte order is the values' order with null first, and no
// key is a prefix of another, so keys of several columns are simply joined. Descending keys are inverted.
//
//	null     00
//	bytes    themselves, with 00, 01 and 02 each preceded by 02, then 01
//	word     80+n and n big-endian bytes, or 7f-n and n bytes if negative; floats go through OrderedWord
//	decimal  see decimal.EncodeKey
//
// Ascending text that nothing follows has a last form, with no end and no escapes. Null is no bytes. Text that is
// empty or starts with a 00 gets one before it.
const (
	keyNull   = 0
	keyEnd    = 1
	keyEscape = 2
	keyZero   = 0x80
)

// OrderedWord maps a float's bits to an int that sorts as the float does. Both zeros give one int, and all NaNs the greatest.
func OrderedWord(floatBits int64) int64 {
	switch f := math.Float64frombits(uint64(floatBits)); {
	case f == 0:
		return 0
	case math.IsNaN(f):
		return math.MaxInt64
	}
	return FromOrderedWord(floatBits)
}

// FromOrderedWord undoes OrderedWord.
func FromOrderedWord(word int64) int64 { return word ^ int64(uint64(word>>63)>>1) }

// KeyIsLossless reports whether a value of the type comes back from its key as it was. A key forgets a float's
// negative zero, and the trailing zeros of a decimal that has no declared scale.
func (t Type) KeyIsLossless() bool {
	return t.Kind != Float && (t.Kind != Decimal || t.Precision > 0)
}

// AppendKey appends row i in the key form.
func (v *Vector) AppendKey(dst []byte, i int, descending bool) []byte {
	start := len(dst)
	switch kind := v.Type.Kind; {
	case v.IsNull(i):
		dst = append(dst, keyNull)
	case kind.InBytes():
		dst = appendBytesKey(dst, v.Bytes(i))
	case kind == Decimal:
		dst = decimal.EncodeKey(dst, v.Decimals[i])
	case kind == Float:
		dst = appendWordKey(dst, OrderedWord(v.Words[i]))
	default:
		dst = appendWordKey(dst, v.Words[i])
	}
	if descending {
		invert(dst[start:])
	}
	return dst
}

func invert(b []byte) {
	for i := range b {
		b[i] ^= 0xff
	}
}

// wordKey returns a word's key, as its first byte and the n at the top of digits.
func wordKey(word int64) (head byte, digits uint64, n int) {
	sign := word >> 63
	n = (bits.Len64(uint64(word^sign)) + 7) >> 3
	return byte(keyZero+n) ^ byte(sign), uint64(word) << ((64 - 8*n) & 63), n
}

// keyWord undoes wordKey, and returns how many bytes of digits it used.
func keyWord(head byte, digits uint64) (word int64, n int) {
	word = int64(int8(^head) >> 7) // all ones if negative
	n = int(head^byte(word)) - keyZero
	return word<<(8*uint(n)) | int64(digits>>(64-8*uint(n))), n
}

func appendWordKey(dst []byte, word int64) []byte {
	head, digits, n := wordKey(word)
	dst = binary.BigEndian.AppendUint64(append(dst, head), digits)
	return dst[:len(dst)-8+n]
}

func appendBytesKey(dst, value []byte) []byte {
	if !needsEscape(value) {
		return append(append(dst, value...), keyEnd)
	}
	for _, c := range value {
		if c <= keyEscape {
			dst = append(dst, keyEscape)
		}
		dst = append(dst, c)
	}
	return append(dst, keyEnd)
}

// escapable is 0 unless a word has a byte below 3. Its lowest bit is then in the first such byte.
func escapable(word uint64) uint64 {
	const everyByte = 0x0101010101010101
	return (word - (keyEscape+1)*everyByte) &^ word & (0x80 * everyByte)
}

func needsEscape(value []byte) bool {
	var found uint64
	for ; len(value) >= 8; value = value[8:] {
		found |= escapable(binary.LittleEndian.Uint64(value))
	}
	return found|escapable(LoadShort(value)|math.MaxUint64<<(8*len(value))) != 0
}

// LoadShort returns a value of up to 8 bytes as a little-endian word.
func LoadShort(value []byte) (word uint64) {
	if cap(value) >= 8 {
		return binary.LittleEndian.Uint64(value[:8]) & (1<<(8*uint(len(value))) - 1)
	}
	for i, c := range value {
		word |= uint64(c) << (8 * uint(i))
	}
	return word
}

// DecodeKey adds the value whose key src starts with, and returns the rest of src.
func (v *Vector) DecodeKey(src []byte, descending bool) []byte {
	mask := -byte(Bit(descending))
	switch kind := v.Type.Kind; {
	case src[0]^mask == keyNull:
		v.AppendNull()
		return src[1:]
	case kind.InBytes():
		data, rest := decodeBytesKey(v.Data, src, mask)
		v.AppendData(data)
		return rest
	case kind == Decimal:
		d, rest := decimal.DecodeKey(src, mask)
		d, _ = v.Type.Fit(d) // it came from a column of this type
		v.AppendDecimal(d)
		return rest
	}
	word, n := keyWord(src[0]^mask, bits.ReverseBytes64(LoadShort(src[1:min(len(src), 9)]))^uint64(int8(mask)))
	if v.Type.Kind == Float {
		word = FromOrderedWord(word)
	}
	v.AppendWord(word)
	return src[1+n:]
}

func decodeBytesKey(dst, src []byte, mask byte) (data, rest []byte) {
	if mask == 0 {
		if value := src[:bytes.IndexByte(src, keyEnd)]; !needsEscape(value) {
			return append(dst, value...), src[len(value)+1:]
		}
	}
	i := 0
	for ; src[i]^mask != keyEnd; i++ {
		i += Bit(src[i]^mask == keyEscape)
		dst = append(dst, src[i]^mask)
	}
	return dst, src[i+1:]
}

// SortKey is a column to sort by.
type SortKey struct {
	Column     string
	Descending bool
}

func (k SortKey) String() string {
	if k.Descending {
		return Display(k.Column) + " descending"
	}
	return Display(k.Column)
}

// Ascending returns the keys that sort by the named columns.
func Ascending(names ...string) []SortKey {
	keys := make([]SortKey, len(names))
	for i, name := range names {
		keys[i].Column = name
	}
	return keys
}

// KeyColumns lists the keys' columns.
func KeyColumns(keys []SortKey) []string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = key.Column
	}
	return names
}

// KeyEncoder makes the keys of rows of one schema.
type KeyEncoder struct {
	keys    []SortKey
	indexes []int
}

// NewKeyEncoder returns the encoder of some keys among a schema's columns.
func NewKeyEncoder(schema Schema, keys []SortKey) KeyEncoder {
	return KeyEncoderBy(schema.Indexer(), keys)
}

// KeyEncoderBy is NewKeyEncoder with an Indexer that is at hand.
func KeyEncoderBy(index func(name string) int, keys []SortKey) KeyEncoder {
	return KeyEncoder{keys, IndexesBy(index, KeyColumns(keys))}
}

// Append appends the key of one row.
func (e KeyEncoder) Append(dst []byte, b *Batch, row int) []byte {
	for i, index := range e.indexes {
		dst = b.Vectors[index].AppendKey(dst, row, e.keys[i].Descending)
	}
	return dst
}
