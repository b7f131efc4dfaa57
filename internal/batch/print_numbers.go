package batch

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/howdah-hadoop/howdah/internal/mem"
	"github.com/howdah-hadoop/howdah/internal/simd"
)

// Print sets text's Spans and Data to what AppendText gives for each row. Most numbers get their digits from a kernel.
func (v *Vector) Print(text *Vector) {
	n := v.Len()
	text.Spans, text.Data = mem.Resize(text.Spans, 2*n), text.Data[:0]
	switch v.Type.Kind {
	case Int:
		if text.Data = mem.Resize(text.Data, 8*n); simd.SpellInts(text.Spans, text.Data, v.Words) < n {
			v.printLongInts(text)
		}
	case Float:
		v.printFloats(text)
	default:
		for i := range n {
			v.printRow(text, i)
		}
	}
	text.Spans = text.Spans[:n]
	for i, null := range v.Nulls {
		if null {
			text.Spans[i] = 0
		}
	}
}

func (v *Vector) printRow(text *Vector, i int) {
	start := len(text.Data)
	text.Data = v.AppendText(text.Data, i)
	text.Spans[i] = SpanFrom(text.Data, start)
}

// spellHalves gives each row sixteen bytes and two spans of text, for the two numbers that it has in halves. It
// keeps the storage of those.
func spellHalves(text *Vector, halves []int64) {
	text.Words, text.Data = halves[:0], mem.Resize(text.Data, 8*len(halves))
	simd.SpellInts(text.Spans, text.Data, halves)
}

// signed returns the span of data[start:end], with a minus before it if the word is negative.
func signed(data []byte, start, end int, word int64) Span {
	data[start-1] = '-'
	start += int(word >> 63)
	return NewSpan(start, end-start)
}

func (v *Vector) printLongInts(text *Vector) {
	halves := mem.Resize(text.Words, 2*len(v.Words))
	for i, word := range v.Words {
		size := min(uint64(word^word>>63-word>>63), 1e15)
		halves[2*i], halves[2*i+1] = int64(size/1e8), int64(size%1e8)
	}
	spellHalves(text, halves)
	for i, word := range v.Words {
		if high := halves[2*i]; high < 1e7 {
			text.Spans[i] = signed(text.Data, text.Spans[2*i+Bit(high == 0)].Offset(), 16*i+16, word)
		} else {
			v.printRow(text, i)
		}
	}
}

// printFloats is fast for floats that are a decimal with up to seven digits on each side of its point. No two
// decimals of fourteen digits are one float, so such a decimal is the shortest that reads back as it.
func (v *Vector) printFloats(text *Vector) {
	const unit, other = 1e7, 1e7
	halves := mem.Resize(text.Words, 2*len(v.Words))
	for i, f := range v.Floats() {
		size, units := math.Abs(f), uint64(other*unit)
		if size < other && (size >= 1e-6 || size == 0) {
			if near := int64(size*unit + 0.5); float64(near)/unit == size {
				units = uint64(near)
			}
		}
		halves[2*i], halves[2*i+1] = int64(units/unit), int64(units%unit)
	}
	spellHalves(text, halves)
	for i, word := range v.Words {
		if halves[2*i] == other {
			v.printRow(text, i)
			continue
		}
		fraction := text.Data[16*i+8 : 16*i+16]
		zeros := bits.LeadingZeros64(binary.LittleEndian.Uint64(fraction)^0x3030303030303030) / 8
		fraction[0] = '.'
		text.Spans[i] = signed(text.Data, text.Spans[2*i].Offset(), 16*i+16-zeros, word)
	}
}
