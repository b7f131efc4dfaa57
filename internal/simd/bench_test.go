package simd

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

// BenchmarkKernels times each kernel on one chunk of numbers. With -tags purego it times their twins.
func BenchmarkKernels(b *testing.B) {
	random := rand.New(rand.NewPCG(7, 8))
	data, values, rows := make([]byte, 0, 64<<10), make([]int64, 4096), make([]uint32, 4096)
	for i := range values {
		values[i], rows[i] = random.Int64N(1e8)>>random.IntN(24), uint32(i)
		data = append(strconv.AppendInt(data, values[i], 10), "\t\t\t\t\t\t\t\n"[i%8])
	}
	var index Index
	var edges []uint32
	spans, spelt, text := make([]uint64, len(rows)), make([]uint64, len(rows)), make([]byte, 8*len(values))
	index.Build(data, '\t', '\t')
	FieldSpans(spans, index.Marks, rows)
	for _, kernel := range []struct {
		name string
		run  func()
	}{
		{"index", func() { index.Build(data, '\t', '\t') }},
		{"quoted", func() { index.BuildQuoted(data, '\t') }},
		{"edges", func() { edges = FindEdges(edges, data) }},
		{"spans", func() { FieldSpans(spans, index.Marks, rows) }},
		{"parse", func() { ParseInts(values, spans, data) }},
		{"spell", func() { SpellInts(spelt, text, values) }},
	} {
		b.Run(kernel.name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				kernel.run()
			}
		})
	}
}
