package aggregate

import (
	"encoding/binary"
	"math"

	"github.com/howdah-hadoop/howdah/internal/batch"
)

func encodeInts(dst []byte, values ...int64) []byte {
	for _, value := range values {
		dst = binary.AppendVarint(dst, value)
	}
	return dst
}

func encodeFloat(dst []byte, f float64) []byte {
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(f))
}

func decodeFloat(src []byte) (float64, []byte) {
	return math.Float64frombits(binary.LittleEndian.Uint64(src)), src[8:]
}

type counter struct{}

func (counter) add(counts []int64, groups []uint32, _ *batch.Vector) {
	for _, group := range groups {
		counts[group]++
	}
}

func (counter) encode(dst []byte, count *int64) []byte { return binary.AppendVarint(dst, *count) }

func (counter) merge(count *int64, src []byte) ([]byte, error) {
	more, src := batch.Varint(src)
	*count += more
	return src, nil
}

func (counter) finish(out *batch.Vector, count *int64) error {
	out.AppendWord(*count)
	return nil
}

// extreme is the least of some words, after each was mapped so that the one wanted is the least.
type extreme struct {
	belowMax uint64 // how far below the greatest int it is, so that the zero cell loses to any value
	seen     bool
}

// extremum is Min, or with flip all ones Max, of a column of words.
type extremum struct {
	isFloat bool
	flip    int64
}

func (e extremum) add(cells []extreme, groups []uint32, v *batch.Vector) {
	for i, group := range groups {
		word := v.Words[i]
		if e.isFloat {
			word = batch.OrderedWord(word)
		}
		cells[group] = extreme{max(cells[group].belowMax, uint64(math.MaxInt64-(word^e.flip))), true}
	}
}

func (extremum) encode(dst []byte, cell *extreme) []byte {
	return encodeInts(dst, math.MaxInt64-int64(cell.belowMax), int64(batch.Bit(cell.seen)))
}

func (extremum) merge(cell *extreme, src []byte) ([]byte, error) {
	word, src := batch.Varint(src)
	seen, src := batch.Varint(src)
	*cell = extreme{max(cell.belowMax, uint64(math.MaxInt64-word)), cell.seen || seen != 0}
	return src, nil
}

func (e extremum) finish(out *batch.Vector, cell *extreme) error {
	switch word := (math.MaxInt64 - int64(cell.belowMax)) ^ e.flip; {
	case !cell.seen:
		out.AppendNull()
	case e.isFloat:
		out.AppendWord(batch.FromOrderedWord(word))
	default:
		out.AppendWord(word)
	}
	return nil
}

// moments is a count, a mean and a sum of squared deviations, kept by Welford's method so that large values do not cancel.
type moments struct{ count, mean, squares float64 }

// deviation is the sample standard deviation.
type deviation struct{}

func (deviation) add(cells []moments, groups []uint32, v *batch.Vector) {
	for i, group := range groups {
		m, x := &cells[group], v.FloatAt(i)
		delta := x - m.mean
		m.count++
		m.mean += delta / m.count
		m.squares += delta * (x - m.mean)
	}
}

func (deviation) encode(dst []byte, m *moments) []byte {
	return encodeFloat(encodeFloat(encodeFloat(dst, m.count), m.mean), m.squares)
}

func (deviation) merge(m *moments, src []byte) ([]byte, error) {
	count, src := decodeFloat(src)
	mean, src := decodeFloat(src)
	squares, src := decodeFloat(src)
	if count > 0 {
		delta, share := mean-m.mean, count/(m.count+count)
		*m = moments{m.count + count, m.mean + delta*share, m.squares + squares + m.count*share*delta*delta}
	}
	return src, nil
}

func (deviation) finish(out *batch.Vector, m *moments) error {
	switch {
	case m.count < 2:
		out.AppendNull()
	case math.IsInf(m.squares, 0):
		return errOverflow
	default:
		out.AppendFloat(math.Sqrt(m.squares / (m.count - 1)))
	}
	return nil
}
