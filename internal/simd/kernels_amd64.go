//go:build !purego

package simd

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

// setBits lists, for each byte, the positions of its set bits, counted from 1.
var setBits = func() (table [256][8]byte) {
	for mask := range table {
		n := 0
		for bit := range byte(8) {
			if mask>>bit&1 == 1 {
				table[mask][n] = bit + 1
				n++
			}
		}
	}
	return table
}()

// addBlocks indexes the whole 64-byte blocks of data into a reset index, and returns their length.
func (x *Index) addBlocks(data []byte, separator, quote byte) int {
	size := len(data) &^ 63
	if !hasAVX2 || size == 0 {
		return 0
	}
	special := [4]byte{'\n', '\r', separator, quote}
	marks, ends := indexAVX2(data[:size], &special, &setBits, &x.Marks[:2][1], &x.Ends[:1][0])
	x.Marks, x.Ends = x.Marks[:1+marks], x.Ends[:ends]
	return size
}

// addQuotedBlocks is addBlocks for BuildQuoted.
func (x *Index) addQuotedBlocks(data []byte, separator byte, state *quoteState) int {
	size := len(data) &^ 63
	if !hasAVX2 || !cpu.X86.HasPCLMULQDQ || size == 0 {
		return 0
	}
	special := [4]byte{'\n', '\r', separator, quote}
	marks, ends := quotedAVX2(data[:size], &special, &setBits, &x.Marks[:2][1], &x.Ends[:1][0], &x.doubled[0], state)
	x.Marks, x.Ends = x.Marks[:1+marks], x.Ends[:ends]
	return size
}

//go:noescape
func quotedAVX2(data []byte, special *[4]byte, table *[256][8]byte, marks, ends *uint32, doubled *byte, state *quoteState) (markCount, endCount int)

// PrefetchRuns starts loading the first and the last byte of s[i:i+n] into the cache for each i in indexes, so that
// the misses overlap.
func PrefetchRuns[T any](s []T, indexes []uint32, n int) {
	var element T
	prefetch(unsafe.Pointer(unsafe.SliceData(s)), unsafe.Sizeof(element), uintptr(n)*unsafe.Sizeof(element)-1, indexes)
}

// parseFours is ParseInts for whole groups of four.
func parseFours(values []int64, spans []uint64, data []byte) int {
	if !hasAVX2 || len(spans) < 4 || len(data) < 8 || len(data) > 1<<32 {
		return 0
	}
	return parseAVX2(&values[:len(spans)][0], spans[:len(spans)&^3], &data[0], uint64(len(data)-7)<<LengthBits-1)
}

// spellFours is SpellInts for whole groups of four.
func spellFours(spans []uint64, data []byte, values []int64) int {
	if !hasAVX2 || len(values) < 4 {
		return 0
	}
	return spellAVX2(&spans[0], &data[0], values[:len(values)&^3], &[4]uint64{0: 8, 1: 8<<LengthBits | 8, 2: 16<<LengthBits | 8, 3: 24<<LengthBits | 8})
}

//go:noescape
func spellAVX2(spans *uint64, data *byte, values []int64, firstSpans *[4]uint64) int

// spanFours is FieldSpans for whole groups of four. It stops before a row that is out of range.
func spanFours(spans []uint64, marks, rows []uint32) (n int, mayBeNull bool) {
	if !hasAVX2 || len(rows) < 4 || len(marks) < 2 {
		return 0, false
	}
	return spansAVX2(&spans[0], &marks[0], uint64(len(marks)-2), rows[:len(rows)&^3])
}

//go:noescape
func spansAVX2(spans *uint64, marks *uint32, lastRow uint64, rows []uint32) (n int, mayBeNull bool)

// findEdgeBlocks is FindEdges, if the data has the capacity to be read in whole blocks.
func findEdgeBlocks(edges []uint32, data []byte) (n int, done bool) {
	if !hasAVX2 || cap(data) <= len(data)|31 {
		return 0, false
	}
	return edgesAVX2(unsafe.SliceData(data), len(data), &setBits, &edges[:len(data)+slack][0]), true
}

//go:noescape
func indexAVX2(data []byte, special *[4]byte, table *[256][8]byte, marks, ends *uint32) (markCount, endCount int)

//go:noescape
func edgesAVX2(data *byte, size int, table *[256][8]byte, edges *uint32) int

//go:noescape
func parseAVX2(values *int64, spans []uint64, data *byte, greatestSpan uint64) int

//go:noescape
func prefetch(base unsafe.Pointer, size, reach uintptr, indexes []uint32)
