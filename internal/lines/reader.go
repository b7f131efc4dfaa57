// Package lines reads a byte range of a text file as chunks of whole lines.
package lines

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
)

const (
	// ChunkSize is small enough that a chunk is still in the L2 cache when it is parsed.
	ChunkSize = 256 << 10
	// MaxLength is the longest line, in bytes.
	MaxLength = 64 << 20
	// ToEnd is the end of a range that runs to the end of its file.
	ToEnd = math.MaxInt64

	// overrun is how much is read at a time past the range's end, to finish its last line.
	overrun = 4 << 10
	// padding lets a fixed amount be loaded at a field near the chunk's end.
	padding = 64
)

// ByteOrderMark is not data at the start of a file.
var ByteOrderMark = []byte("\xef\xbb\xbf")

// Reader yields the lines that start within a range. A line ends at LF, CRLF or a lone CR. A UTF-8 byte-order
// mark is dropped, and a last line without an end gets an LF. Its buffer is reused from range to range.
type Reader struct {
	chunkSize int
	source    io.Reader
	end       int64

	buffer   []byte // what has been read, from offset on
	offset   int64
	consumed int  // of buffer, by the last chunk
	partial  bool // the buffer starts within a line that belongs to the range before
	marked   bool // the file starts with a byte-order mark
	atEOF    bool
}

// NewReader returns a reader that reads about chunkSize bytes at a time.
func NewReader(chunkSize int) *Reader { return &Reader{chunkSize: chunkSize} }

// Reset makes the reader yield the lines whose first byte is in [start, end). Unless start is 0, source must be
// an io.Seeker; if start is 0, source must be at its beginning.
func (r *Reader) Reset(source io.Reader, start, end int64) error {
	*r = Reader{chunkSize: r.chunkSize, source: source, end: end, buffer: r.buffer[:0]}
	if start == 0 {
		return nil
	}
	r.offset, r.partial = start-1, true // the byte before tells whether a line starts at start
	_, err := source.(io.Seeker).Seek(r.offset, io.SeekStart)
	return err
}

// ResetAtLine is Reset for a start at which a line is known to start. source must be an io.Seeker.
func (r *Reader) ResetAtLine(source io.Reader, start, end int64) error {
	*r = Reader{chunkSize: r.chunkSize, source: source, end: end, buffer: r.buffer[:0], offset: start}
	_, err := source.(io.Seeker).Seek(start, io.SeekStart)
	return err
}

// Stop leaves the reader no more lines.
func (r *Reader) Stop() { r.end, r.marked = 0, false }

// Position is where the next chunk starts.
func (r *Reader) Position() int64 { return r.offset + int64(r.consumed) }

// Next returns one or more whole lines with their ends, valid until the next call, or io.EOF.
func (r *Reader) Next() ([]byte, error) {
	r.discard(r.consumed)
	r.consumed = 0
	for r.offset < r.end || r.marked && r.offset == int64(len(ByteOrderMark)) {
		if err := r.fill(); err != nil {
			return nil, err
		}
		if r.offset == 0 && !r.partial && bytes.HasPrefix(r.buffer, ByteOrderMark) {
			r.marked = true
			r.discard(len(ByteOrderMark))
		}
		if r.atEOF && len(r.buffer) == 0 {
			break
		}
		if r.atEOF && !IsEnd(r.buffer[len(r.buffer)-1]) {
			r.buffer = append(r.buffer, '\n')
		}
		whole := r.buffer[:r.wholeLines()]
		switch {
		case len(whole) == 0:
		case r.partial:
			r.partial = false
			r.discard(Length(whole))
		default:
			if last := max(r.end-r.offset-1, 0); last < int64(len(whole)) {
				whole = whole[:int(last)+Length(whole[last:])]
			}
			r.consumed = len(whole)
			return whole, nil
		}
	}
	return nil, io.EOF
}

// Offset is the position in the file of the last chunk.
func (r *Reader) Offset() int64 { return r.offset }

// LineOffset is the position of the line that starts at index i of the last chunk. A byte-order mark counts as
// part of the first line, as in Hadoop.
func (r *Reader) LineOffset(i int) int64 {
	if offset := r.offset + int64(i); !r.marked || offset != int64(len(ByteOrderMark)) {
		return offset
	}
	return 0
}

// Unread makes the last n bytes of the last chunk the start of the next, which also holds any more that can be read.
func (r *Reader) Unread(n int) { r.consumed -= n }

// Limit moves the end of the range.
func (r *Reader) Limit(end int64) { r.end = end }

// AtLimit reports whether the last chunk was the last of a range that does not run to the end of its file.
func (r *Reader) AtLimit() bool { return r.Position() >= r.end }

// AtEOF reports whether the file has been read to its end.
func (r *Reader) AtEOF() bool { return r.atEOF }

func (r *Reader) discard(n int) {
	r.offset += int64(n)
	r.buffer = r.buffer[:copy(r.buffer, r.buffer[n:])]
}

// fill reads more. The amount doubles while one line fills the buffer, so that a long line costs linear time.
func (r *Reader) fill() error {
	held := len(r.buffer)
	if r.atEOF {
		return nil
	}
	want := r.chunkSize
	if left := max(r.end-r.offset-int64(held), 0); left < int64(want) {
		want = min(want, int(left)+overrun)
	}
	want = max(want, min(held, max(MaxLength+2-held, r.chunkSize)))
	if cap(r.buffer) < held+want+padding {
		r.buffer = append(make([]byte, 0, held+want+overrun), r.buffer...)
	}
	// Not io.ReadFull: it would take a truncated stream's io.ErrUnexpectedEOF for the end.
	for len(r.buffer) < held+want {
		n, err := r.source.Read(r.buffer[len(r.buffer) : held+want])
		r.buffer = r.buffer[:len(r.buffer)+n]
		if errors.Is(err, io.EOF) {
			r.atEOF = true
			break
		}
		if err != nil {
			return err
		}
	}
	if len(r.buffer) > MaxLength && !bytes.ContainsAny(r.buffer[:MaxLength+1], "\r\n") {
		return fmt.Errorf("byte %d: the line is longer than the limit of %d MiB", r.offset, MaxLength>>20)
	}
	return nil
}

// wholeLines is the length of the buffer's complete lines. A CR at its very end may be half of a CRLF.
func (r *Reader) wholeLines() int {
	n := len(r.buffer)
	if n > 0 && r.buffer[n-1] == '\r' && !r.atEOF {
		n--
	}
	for n > 0 && !IsEnd(r.buffer[n-1]) {
		n--
	}
	return n
}

// IsEnd reports whether c ends a line.
func IsEnd(c byte) bool { return c == '\n' || c == '\r' }

// Length is the length of a chunk's first line, with its end.
func Length(chunk []byte) int {
	i := bytes.IndexAny(chunk, "\r\n")
	if chunk[i] == '\r' && i+1 < len(chunk) && chunk[i+1] == '\n' {
		return i + 2
	}
	return i + 1
}

// Count is the number of line ends in text.
func Count(text []byte) int {
	n := bytes.Count(text, []byte("\n"))
	if returns := bytes.Count(text, []byte("\r")); returns > 0 {
		n += returns - bytes.Count(text, []byte("\r\n"))
	}
	return n
}
