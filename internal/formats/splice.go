package formats

import (
	"slices"
	"unsafe"

	"github.com/howdah-hadoop/howdah/internal/batch"
)

// piece is what is copied at a time. Whole pieces cost less than a copy of the exact length.
type piece [2][16]byte

const pieceSize = int(unsafe.Sizeof(piece{}))

// splicer turns columns into lines.
type splicer struct {
	printed []batch.Vector
	columns []textColumn
}

// textColumn has a span for each row, and a piece of data can be read from any place in or just after a span.
type textColumn struct{ spans, data unsafe.Pointer }

// append appends the batch's values as they are. It reports whether every row has more than separators.
func (s *splicer) append(dst []byte, b *batch.Batch, separator byte) (_ []byte, allFilled bool) {
	s.printed, s.columns = slices.Grow(s.printed[:0], len(b.Vectors))[:len(b.Vectors)], s.columns[:0]
	size := b.Len * len(b.Vectors)
	for i, v := range b.Vectors {
		own := &s.printed[i]
		if v.Type.Kind != batch.Text {
			v.Print(own)
			v = own
		}
		total, reach := measure(v.Spans[:b.Len])
		if reach+pieceSize > cap(v.Data) {
			if v != own {
				own.Reset()
				own.AppendAll(v)
			}
			v, own.Data = own, slices.Grow(own.Data, pieceSize)
		}
		size += total
		s.columns = append(s.columns, textColumn{unsafe.Pointer(unsafe.SliceData(v.Spans)), unsafe.Pointer(unsafe.SliceData(v.Data))})
	}
	at := len(dst)
	dst = slices.Grow(dst, size+pieceSize)[:at+size]
	return dst, splice(unsafe.Pointer(unsafe.SliceData(dst[at:])), s.columns, b.Len, separator)
}

// measure returns the sum of the spans' lengths, and the furthest of their ends.
func measure(spans []batch.Span) (total, reach int) {
	for _, span := range spans {
		total, reach = total+span.Len(), max(reach, span.Offset()+span.Len())
	}
	return total, reach
}

// splice has no call and no check of bounds, either of which would double its cost. Its caller has done the checking.
//
//go:noinline
func splice(to unsafe.Pointer, columns []textColumn, rows int, separator byte) (allFilled bool) {
	empty := 0
	for row := range rows {
		start := to
		for _, column := range columns {
			span := *(*batch.Span)(unsafe.Add(column.spans, 8*row))
			from := unsafe.Add(column.data, span.Offset())
			copyPiece(to, from)
			for done := pieceSize; done < span.Len(); done += pieceSize {
				copyPiece(unsafe.Add(to, done), unsafe.Add(from, done))
			}
			to = unsafe.Add(to, span.Len()+1)
			*(*byte)(unsafe.Add(to, -1)) = separator
		}
		*(*byte)(unsafe.Add(to, -1)) = '\n'
		empty |= int(uintptr(to)-uintptr(start)) - len(columns) - 1
	}
	return empty >= 0
}

// copyPiece goes by halves, which the compiler moves in registers.
func copyPiece(to, from unsafe.Pointer) {
	(*piece)(to)[0] = (*piece)(from)[0]
	(*piece)(to)[1] = (*piece)(from)[1]
}
