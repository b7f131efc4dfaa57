package batch

import (
	"encoding/binary"

	"github.com/howdah-hadoop/howdah/internal/decimal"
)

// The lossless form of a value, used in spills, shuffles and inside nested values. A null is a 0 byte. Bytes are a
// uvarint of their length plus one, then themselves. Any other value is a 1 byte, then a varint or a decimal. A
// nested value is bytes: its members one after another, a map's as key and value in the order of the encoded keys.

const encodedNull = 0

// EncodeNull appends a null of any type.
func EncodeNull(dst []byte) []byte { return append(dst, encodedNull) }

// EncodeWord appends a value that a Vector keeps in Words.
func EncodeWord(dst []byte, word int64) []byte { return binary.AppendVarint(append(dst, 1), word) }

// EncodeDecimal appends a decimal.
func EncodeDecimal(dst []byte, d decimal.Decimal) []byte { return decimal.Encode(append(dst, 1), d) }

// EncodeBytes appends a text or nested value.
func EncodeBytes[T string | []byte](dst []byte, value T) []byte {
	return append(appendLength(dst, len(value)), value...)
}

func appendLength(dst []byte, length int) []byte { return binary.AppendUvarint(dst, uint64(length)+1) }

// IsEncodedNull reports whether src starts with a null, which is one byte long.
func IsEncodedNull(src []byte) bool { return src[0] == encodedNull }

// DecodeWord reads what EncodeWord wrote.
func DecodeWord(src []byte) (word int64, rest []byte) { return Varint(src[1:]) }

// DecodeDecimal reads what EncodeDecimal wrote.
func DecodeDecimal(src []byte) (d decimal.Decimal, rest []byte) { return decimal.Decode(src[1:]) }

// DecodeBytes reads what EncodeBytes wrote.
func DecodeBytes(src []byte) (value, rest []byte) {
	length, src := Uvarint(src)
	return src[:length-1], src[length-1:]
}

// Uvarint reads what binary.AppendUvarint wrote. Unlike its counterpart there, it trusts its input and is inlined.
func Uvarint(src []byte) (value int, rest []byte) {
	for i := 0; ; i++ {
		if value |= int(src[i]&0x7f) << (7 * i & 63); src[i] < 0x80 {
			return value, src[i+1:]
		}
	}
}

// Varint reads what binary.AppendVarint wrote.
func Varint(src []byte) (value int64, rest []byte) {
	u, rest := Uvarint(src)
	return int64(uint(u)>>1) ^ -int64(u&1), rest
}

// AppendEncoded appends row i in the lossless form.
func (v *Vector) AppendEncoded(dst []byte, i int) []byte {
	switch kind := v.Type.Kind; {
	case v.IsNull(i):
		return EncodeNull(dst)
	case kind.InBytes():
		return EncodeBytes(dst, v.Bytes(i))
	case kind == Decimal:
		return EncodeDecimal(dst, v.Decimals[i])
	}
	return EncodeWord(dst, v.Words[i])
}

// Decode adds the value that src starts with, and returns the rest of src.
func (v *Vector) Decode(src []byte) []byte {
	switch kind := v.Type.Kind; {
	case IsEncodedNull(src):
		v.AppendNull()
		return src[1:]
	case kind.InBytes():
		value, rest := DecodeBytes(src)
		v.AppendBytes(value)
		return rest
	case kind == Decimal:
		d, rest := DecodeDecimal(src)
		v.AppendDecimal(d)
		return rest
	}
	word, rest := DecodeWord(src)
	v.AppendWord(word)
	return rest
}

// EncodeRow appends row i of the vectors. A block of rows is rows one after another.
func EncodeRow(dst []byte, vectors []*Vector, i int) []byte {
	if len(vectors) == 0 {
		return append(dst, 0) // so that rows without columns can be counted
	}
	for _, v := range vectors {
		dst = v.AppendEncoded(dst, i)
	}
	return dst
}

// DecodeRow adds the row that src starts with to the vectors, and returns the rest of src.
func DecodeRow(vectors []*Vector, src []byte) []byte {
	if len(vectors) == 0 {
		return src[1:]
	}
	for _, v := range vectors {
		src = v.Decode(src)
	}
	return src
}

// DecodeBlock hands a block's rows to emit, a batch at a time, in b.
func (b *Batch) DecodeBlock(block []byte, emit func(*Batch) error) error {
	for len(block) > 0 {
		for b.Reset(); b.Len < Rows && len(block) > 0; b.Len++ {
			block = DecodeRow(b.Vectors, block)
		}
		if err := emit(b); err != nil {
			return err
		}
	}
	return nil
}
