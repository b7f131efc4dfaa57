package batch

import (
	"encoding/binary"

	"github.com/howdah-hadoop/howdah/internal/mem"
)

// longestScalar is the room that a key or a value of a kind that is not bytes may need.
const longestScalar = 48

// Packer makes a record of each row of a batch: a key, then maybe a value. It adds a column to all of them at a
// time, which spares each row the choice of what to do. Every record has room of its own to grow in.
type Packer struct {
	data                  []byte
	starts, keyEnds, ends []int
	before                []int // ends, before a column that has nulls
	ordered               []int64
}

// Plan starts n empty records, with room for the vectors' keys and values. It returns their size, which Open allocates.
func (p *Packer) Plan(n int, keys, values []*Vector) (size int) {
	p.starts, p.ends = mem.Resize(p.starts, n), mem.Resize(p.ends, n)
	room := p.ends
	clear(room)
	fixed := mem.Short + addRoom(room, keys, 2) + addRoom(room, values, 1) // each byte of a key may be escaped
	for i, more := range room {
		p.starts[i], room[i] = size, size
		size += fixed + more
	}
	return size
}

// Open allocates what was planned.
func (p *Packer) Open(size int) { p.data = mem.Resize(p.data[:0], size) }

// addRoom adds what each row's bytes need to room, and returns what all rows need alike.
func addRoom(room []int, vectors []*Vector, perByte int) (fixed int) {
	for _, v := range vectors {
		if v.Type.Kind == Decimal {
			fixed += longestScalar
			continue
		}
		fixed += 1 + binary.MaxVarintLen64
		for i, span := range v.Spans {
			room[i] += perByte * span.Len()
		}
	}
	return fixed
}

// AddKey adds a column in the key form.
func (p *Packer) AddKey(v *Vector, descending bool) {
	data, ends, mask := p.data, p.beforeColumn(v), -byte(Bit(descending))
	switch kind := v.Type.Kind; {
	case kind == Decimal || kind.InBytes() && descending:
		for i, end := range ends {
			ends[i] = len(v.AppendKey(data[:end], i, descending))
		}
	case kind.InBytes():
		addTextKeys(data, ends, v.Spans, v.Data)
	case kind == Float:
		p.ordered = mem.Resize(p.ordered, len(ends))
		for i, word := range v.Words[:len(ends)] {
			p.ordered[i] = OrderedWord(word)
		}
		addWordKeys(data, ends, p.ordered, mask)
	default:
		addWordKeys(data, ends, v.Words, mask)
	}
	p.markNulls(v, keyNull^mask)
}

func addWordKeys(data []byte, ends []int, words []int64, mask byte) {
	for i, word := range words[:len(ends)] {
		head, digits, n := wordKey(word)
		key := (*[9]byte)(data[ends[i] : ends[i]+9])
		key[0], ends[i] = head^mask, ends[i]+1+n
		binary.BigEndian.PutUint64(key[1:], digits^uint64(int8(mask)))
	}
}

func addTextKeys(data []byte, ends []int, spans []Span, text []byte) {
	text = text[:cap(text)]
	for i, span := range spans[:len(ends)] {
		// Most keys are short. Two words cover those, with no branch on their length.
		if offset, n := span.Offset(), span.Len(); n < 16 && offset+16 <= len(text) {
			value, key := (*[16]byte)(text[offset:offset+16]), (*[16]byte)(data[ends[i]:ends[i]+16])
			keep := &firstBytes[n]
			if escapable(binary.LittleEndian.Uint64(value[:]))&keep[0]|escapable(binary.LittleEndian.Uint64(value[8:]))&keep[1] == 0 {
				*key = *value
				key[n], ends[i] = keyEnd, ends[i]+n+1
				continue
			}
		}
		ends[i] = len(appendBytesKey(data[:ends[i]], span.In(text)))
	}
}

// firstBytes[n] masks the first n bytes of two words.
var firstBytes = func() (masks [16][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// beforeColumn returns the records' ends, and remembers them if markNulls will need them.
func (p *Packer) beforeColumn(v *Vector) []int {
	p.before = append(p.before[:0], p.ends[:len(v.Nulls)]...)
	return p.ends
}

// markNulls puts a null's byte in place of what was written for its value.
func (p *Packer) markNulls(v *Vector, null byte) {
	for i, isNull := range v.Nulls {
		if isNull {
			p.data[p.before[i]], p.ends[i] = null, p.before[i]+1
		}
	}
}

// AddLastKey adds a column of text in the last form.
func (p *Packer) AddLastKey(v *Vector) {
	for i, end := range p.ends {
		record, text := p.data[:end], v.Bytes(i)
		if (len(text) == 0 || text[0] == 0) && !v.IsNull(i) {
			record = append(record, 0)
		}
		p.ends[i] = len(mem.Append(record, text))
	}
}

// EndKeys says that what follows is the values.
func (p *Packer) EndKeys() { p.keyEnds = append(p.keyEnds[:0], p.ends...) }

// AddValue adds a column in the lossless form, except that words, a float's bits too, take the quicker key form.
func (p *Packer) AddValue(v *Vector) {
	data, ends := p.data, p.beforeColumn(v)
	switch kind := v.Type.Kind; {
	case kind == Decimal:
		for i, end := range ends {
			ends[i] = len(v.AppendEncoded(data[:end], i))
		}
	case kind.InBytes():
		for i, span := range v.Spans[:len(ends)] {
			ends[i] = len(mem.Append(appendLength(data[:ends[i]], span.Len()), span.In(v.Data)))
		}
	default:
		addWordKeys(data, ends, v.Words, 0)
	}
	p.markNulls(v, encodedNull)
}

// Record returns a row's record, after EndKeys.
func (p *Packer) Record(i int) (record []byte, keyLength int) {
	return p.data[p.starts[i]:p.ends[i]], p.keyEnds[i] - p.starts[i]
}

// Lend sets v to the records, until the next Plan.
func (p *Packer) Lend(v *Vector) {
	v.Spans, v.Data = mem.Resize(v.Spans, len(p.ends)), p.data
	for i, end := range p.ends {
		v.Spans[i] = SpanFrom(p.data[:end], p.starts[i])
	}
}
