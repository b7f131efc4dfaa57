package batch

import (
	"errors"
	"math"
	"unsafe"

	"github.com/howdah-hadoop/howdah/internal/decimal"
	"github.com/howdah-hadoop/howdah/internal/mem"
	"github.com/howdah-hadoop/howdah/internal/simd"
)

// Span is a value's place in a byte slice: an offset of 36 bits and a length of 28.
type Span uint64

const lengthBits = simd.LengthBits

// ErrTooLong is the value of the panic that stops a value, or a column held in memory, from outgrowing a Span.
// The engine's workers turn it into the job's error.
var ErrTooLong = errors.New("a value is past the limit of 256 MiB, or a column in memory past that of 64 GiB")

// NewSpan returns the span of length bytes at offset.
func NewSpan(offset, length int) Span { return Span(offset)<<lengthBits | Span(length) }

// SpanFrom returns the span of data[start:].
func SpanFrom(data []byte, start int) Span {
	if (len(data)-start)>>lengthBits|start>>(64-lengthBits) != 0 {
		panic(ErrTooLong)
	}
	return NewSpan(start, len(data)-start)
}

// Offset is where the value starts.
func (s Span) Offset() int { return int(s >> lengthBits) }

// Len is the value's length.
func (s Span) Len() int { return int(s & (1<<lengthBits - 1)) }

// In returns the value.
func (s Span) In(data []byte) []byte { return data[s.Offset() : s.Offset()+s.Len()] }

// Vector is one column of a batch. It uses Words, Decimals, or Spans and Data, as its kind says. A null row holds
// the zero value: 0, or no bytes. Nested values are bytes, in the form of AppendEncoded.
type Vector struct {
	Type     Type
	Nulls    []bool // empty when no row is null
	Words    []int64
	Decimals []decimal.Decimal
	Spans    []Span
	Data     []byte

	// When Dictionary is set, row i is also Dictionary's row Codes[i], so work can be done once per code.
	// A dictionary never changes.
	Dictionary *Vector
	Codes      []uint32

	owned []byte // Data's own storage, put aside while Data is another's
	lent  bool
}

// NewVector returns an empty vector.
func NewVector(t Type) *Vector { return &Vector{Type: t} }

// Len is the number of rows.
func (v *Vector) Len() int { return len(v.Words) + len(v.Decimals) + len(v.Spans) }

// Size is the memory that the vector holds.
func (v *Vector) Size() int64 {
	return mem.Size(v.Nulls) + mem.Size(v.Words) + mem.Size(v.Decimals) + mem.Size(v.Spans) + mem.Size(v.Data)
}

// IsNull reports whether row i is null.
func (v *Vector) IsNull(i int) bool { return len(v.Nulls) > 0 && v.Nulls[i] }

// Bytes returns row i of a text or nested vector.
func (v *Vector) Bytes(i int) []byte { return v.Spans[i].In(v.Data) }

// Floats returns the Words of a float vector as what they are.
func (v *Vector) Floats() []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(v.Words))), len(v.Words))
}

// FloatAt returns row i of a vector of any kind of number.
func (v *Vector) FloatAt(i int) float64 {
	switch v.Type.Kind {
	case Float:
		return math.Float64frombits(uint64(v.Words[i]))
	case Decimal:
		return v.Decimals[i].Float64()
	default:
		return float64(v.Words[i])
	}
}

// Reset empties the vector and keeps its storage.
func (v *Vector) Reset() {
	if v.lent {
		v.Data, v.lent = v.owned, false
	}
	v.Nulls, v.Words, v.Decimals, v.Spans, v.Data = v.Nulls[:0], v.Words[:0], v.Decimals[:0], v.Spans[:0], v.Data[:0]
	v.Dictionary = nil
}

// Resize resets the vector to n rows, none null, whose values the caller must set.
func (v *Vector) Resize(n int) {
	v.Reset()
	switch kind := v.Type.Kind; {
	case kind.InBytes():
		v.Spans = mem.Resize(v.Spans, n)
	case kind == Decimal:
		v.Decimals = mem.Resize(v.Decimals, n)
	default:
		v.Words = mem.Resize(v.Words, n)
	}
}

// Truncate keeps the first n rows.
func (v *Vector) Truncate(n int) {
	v.Nulls, v.Words = v.Nulls[:min(n, len(v.Nulls))], v.Words[:min(n, len(v.Words))]
	v.Decimals, v.Spans = v.Decimals[:min(n, len(v.Decimals))], v.Spans[:min(n, len(v.Spans))]
}

// Borrow makes the spans refer to data, without a copy, until the next Reset. Nothing may be appended meanwhile.
func (v *Vector) Borrow(data []byte) {
	if !v.lent {
		v.owned, v.lent = v.Data, true
	}
	v.Data = data
}

// SetNull makes row i null.
func (v *Vector) SetNull(i int) {
	if len(v.Nulls) == 0 {
		v.Nulls = mem.Resize(v.Nulls, v.Len())
		clear(v.Nulls)
	}
	v.Nulls[i] = true
	switch {
	case len(v.Spans) > 0:
		v.Spans[i] = 0
	case len(v.Words) > 0:
		v.Words[i] = 0
	default:
		v.Decimals[i] = decimal.Decimal{}
	}
}

// appended keeps Nulls as long as the values.
func (v *Vector) appended() {
	if len(v.Nulls) > 0 {
		v.Nulls = append(v.Nulls, false)
	}
}

// AppendWord adds an int, a bool (0 or 1), a date or a timestamp.
func (v *Vector) AppendWord(word int64) {
	v.Words = append(v.Words, word)
	v.appended()
}

// AppendFloat adds a float.
func (v *Vector) AppendFloat(f float64) { v.AppendWord(int64(math.Float64bits(f))) }

// AppendDecimal adds a decimal.
func (v *Vector) AppendDecimal(d decimal.Decimal) {
	v.Decimals = append(v.Decimals, d)
	v.appended()
}

// AppendBytes adds a copy of a text or nested value.
func (v *Vector) AppendBytes(value []byte) { v.AppendData(append(v.Data, value...)) }

// AppendData adds the value that the caller has appended to v.Data, giving data.
func (v *Vector) AppendData(data []byte) {
	v.Spans, v.Data = append(v.Spans, SpanFrom(data, len(v.Data))), data
	v.appended()
}

// AppendNull adds a null.
func (v *Vector) AppendNull() {
	switch kind := v.Type.Kind; {
	case kind.InBytes():
		v.AppendBytes(nil)
	case kind == Decimal:
		v.AppendDecimal(decimal.Decimal{})
	default:
		v.AppendWord(0)
	}
	v.SetNull(v.Len() - 1)
}

// AppendRow adds a copy of source's row i.
func (v *Vector) AppendRow(source *Vector, i int) {
	switch kind := v.Type.Kind; {
	case source.IsNull(i):
		v.AppendNull()
	case kind.InBytes():
		v.AppendBytes(source.Bytes(i))
	case kind == Decimal:
		v.AppendDecimal(source.Decimals[i])
	default:
		v.AppendWord(source.Words[i])
	}
}

// AppendAll adds a copy of all of source's rows. It suits a vector that grows large.
func (v *Vector) AppendAll(source *Vector) {
	if before := v.Len(); len(v.Nulls)+len(source.Nulls) > 0 {
		known := len(v.Nulls)
		v.Nulls = mem.Resize(v.Nulls, before+source.Len())
		clear(v.Nulls[known:])
		copy(v.Nulls[before:], source.Nulls)
	}
	v.Words = append(mem.Reserve(v.Words, len(source.Words)), source.Words...)
	v.Decimals = append(mem.Reserve(v.Decimals, len(source.Decimals)), source.Decimals...)
	v.Spans = mem.Reserve(v.Spans, len(source.Spans))
	for _, span := range source.Spans {
		start := len(v.Data)
		v.Data = mem.Append(mem.Reserve(v.Data, span.Len()), span.In(source.Data))
		v.Spans = append(v.Spans, SpanFrom(v.Data, start))
	}
}

// Gather sets v to the given rows of source. Bytes are borrowed, not copied.
func (v *Vector) Gather(source *Vector, rows []uint32) {
	v.Reset()
	switch kind := v.Type.Kind; {
	case kind.InBytes():
		v.Spans = Gather(v.Spans, source.Spans, rows)
		v.Borrow(source.Data)
	case kind == Decimal:
		v.Decimals = Gather(v.Decimals, source.Decimals, rows)
	default:
		v.Words = Gather(v.Words, source.Words, rows)
	}
	if len(source.Nulls) > 0 {
		v.Nulls = Gather(v.Nulls, source.Nulls, rows)
	}
	if source.Dictionary != nil {
		v.Dictionary, v.Codes = source.Dictionary, Gather(v.Codes, source.Codes, rows)
	}
}

// Gather returns source[row] for each of rows, in into's storage.
func Gather[T any](into, source []T, rows []uint32) []T {
	into = mem.Resize(into[:0], len(rows))[:len(rows)]
	for i, row := range rows {
		into[i] = source[row]
	}
	return into
}
