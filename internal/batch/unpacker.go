package batch

import (
	"encoding/binary"
	"math/bits"

	"github.com/howdah-hadoop/howdah/internal/mem"
)

// Unpacker turns a Packer's records back into columns, in the order in which those were added. The vectors borrow its
// bytes until Reset.
type Unpacker struct {
	data        []byte
	at, keyEnds []int
}

// Reset forgets the records.
func (u *Unpacker) Reset() { u.data, u.at, u.keyEnds = u.data[:0], u.at[:0], u.keyEnds[:0] }

// Len is the number of records.
func (u *Unpacker) Len() int { return len(u.at) }

// Size is the number of their bytes.
func (u *Unpacker) Size() int { return len(u.data) }

// Add copies a record.
func (u *Unpacker) Add(record []byte, keyLength int) {
	u.at, u.keyEnds = append(u.at, len(u.data)), append(u.keyEnds, len(u.data)+keyLength)
	u.data = mem.Append(u.data, record)
}

// start readies v for a column, and returns the records' bytes with enough after them to load a word anywhere.
func (u *Unpacker) start(v *Vector) []byte {
	u.data = mem.Reserve(u.data, 8)
	if v.Resize(len(u.at)); v.Type.Kind.InBytes() {
		v.Borrow(u.data)
	}
	return u.data[:len(u.data)+8]
}

// TakeKey sets v to a column in the key form.
func (u *Unpacker) TakeKey(v *Vector, descending bool) {
	data, mask := u.start(v), -byte(Bit(descending))
	switch kind := v.Type.Kind; {
	case kind == Decimal:
		u.takeEach(v, func(src []byte) []byte { return v.DecodeKey(src, descending) })
	case kind.InBytes():
		u.takeTextKeys(v, data, mask)
	default:
		u.takeWordKeys(v, data, mask)
		for i := 0; kind == Float && i < len(v.Words); i++ {
			v.Words[i] = FromOrderedWord(v.Words[i])
		}
	}
}

func (u *Unpacker) takeWordKeys(v *Vector, data []byte, mask byte) {
	places, words := u.at, v.Words[:len(u.at)]
	for i, at := range places {
		key, n := (*[9]byte)(data[at:at+9]), 0
		if head := key[0] ^ mask; head != keyNull {
			words[i], n = keyWord(head, binary.BigEndian.Uint64(key[1:])^uint64(int8(mask)))
		} else {
			v.SetNull(i)
		}
		places[i] = at + 1 + n
	}
}

func (u *Unpacker) takeTextKeys(v *Vector, data []byte, mask byte) {
	for i, at := range u.at {
		end := at
		for mask == 0 {
			special := escapable(binary.LittleEndian.Uint64(data[end : end+8]))
			if end += bits.TrailingZeros64(special) / 8; special != 0 {
				break
			}
		}
		switch {
		case data[end]^mask == keyEnd:
			v.Spans[i], u.at[i] = NewSpan(at, end-at), end+1
		case data[at]^mask == keyNull:
			v.SetNull(i)
			u.at[i]++
		default: // the text is no longer than its key, whose place it takes
			text, rest := decodeBytesKey(data[at:at], data[at:], mask)
			v.Spans[i], u.at[i] = NewSpan(at, len(text)), len(data)-len(rest)
		}
	}
}

// takeEach has decode append each record's value to v.
func (u *Unpacker) takeEach(v *Vector, decode func(src []byte) (rest []byte)) {
	v.Reset()
	for i, at := range u.at {
		u.at[i] = len(u.data) - len(decode(u.data[at:]))
	}
}

// TakeLastKey sets v to a column of text in the last form.
func (u *Unpacker) TakeLastKey(v *Vector) {
	data := u.start(v)
	for i, at := range u.at {
		if at == u.keyEnds[i] {
			v.SetNull(i)
		} else {
			at += Bit(data[at] == 0)
			v.Spans[i] = NewSpan(at, u.keyEnds[i]-at)
		}
	}
}

// SkipKeys moves on to the values.
func (u *Unpacker) SkipKeys() { copy(u.at, u.keyEnds) }

// TakeValue sets v to a column that AddValue added.
func (u *Unpacker) TakeValue(v *Vector) {
	switch data, kind := u.start(v), v.Type.Kind; {
	case kind == Decimal:
		u.takeEach(v, v.Decode)
	case kind.InBytes():
		for i, at := range u.at {
			size, rest := Uvarint(data[at:]) // one more than the length
			if at = len(data) - len(rest); size == encodedNull {
				v.SetNull(i)
				u.at[i] = at
			} else {
				v.Spans[i], u.at[i] = NewSpan(at, size-1), at+size-1
			}
		}
	default:
		u.takeWordKeys(v, data, 0)
	}
}
