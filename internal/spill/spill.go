// Package spill keeps blocks of bytes on the local disk for operators that run out of memory.
//
// Files are private and have no name from the moment that they are made, so even a killed process leaves
// nothing behind. Blocks are checksummed, and compressed where that pays.
package spill

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/s2"
)

// Dir makes spill files in one directory. It is safe for concurrent use.
type Dir struct {
	path    string
	written atomic.Int64

	mu   sync.Mutex
	open map[*File]struct{} // nil once closed
}

// NewDir returns a Dir on tmp, or on the system's temporary directory if tmp is empty. It touches no disk.
func NewDir(tmp string) *Dir {
	return &Dir{path: cmp.Or(tmp, os.TempDir()), open: map[*File]struct{}{}}
}

// Create makes an empty file.
func (d *Dir) Create() (*File, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.open == nil {
		return nil, d.explain(os.ErrClosed)
	}
	file, err := os.CreateTemp(d.path, "howdah-spill-")
	if err != nil {
		return nil, d.explain(err)
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, d.explain(errors.Join(err, file.Close()))
	}
	f := &File{dir: d, file: file}
	d.open[f] = struct{}{}
	return f, nil
}

// Written is the number of bytes, after compression, that have gone to disk.
func (d *Dir) Written() int64 { return d.written.Load() }

// Close closes the files that are still open.
func (d *Dir) Close() {
	d.mu.Lock()
	open := d.open
	d.open = nil
	d.mu.Unlock()
	for f := range open {
		f.Close()
	}
}

func (d *Dir) explain(err error) error {
	if onPath, ok := errors.AsType[*os.PathError](err); ok {
		err = onPath.Err // the file's name means nothing to a user
	}
	return fmt.Errorf("cannot spill to %s (--tmp names another directory): %w", d.path, err)
}

// File holds blocks. It is safe for concurrent use.
type File struct {
	dir   *Dir
	file  *os.File
	size  atomic.Int64
	spare atomic.Int64 // bytes that will not be compressed
}

// Ref says where in its file a block is. It holds no pointer.
type Ref struct {
	offset                  int64
	stored, plain, checksum uint32
}

// Len is the size of the block as it was given to Append.
func (r Ref) Len() int { return int(r.plain) }

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func borrow(size int) *[]byte {
	buffer := buffers.Get().(*[]byte)
	*buffer = slices.Grow((*buffer)[:0], size)[:size]
	return buffer
}

func checksum(b []byte) uint32 { return crc32.Checksum(b, crc32.MakeTable(crc32.Castagnoli)) }

// Append writes a block, which must be smaller than 2 GiB.
func (f *File) Append(block []byte) (Ref, error) {
	if len(block) > math.MaxInt32 {
		return Ref{}, fmt.Errorf("cannot spill %d bytes in one piece: the limit is 2 GiB", len(block))
	}
	buffer := borrow(s2.MaxEncodedLen(len(block)))
	defer buffers.Put(buffer)
	stored := f.compress(*buffer, block)
	size := int64(len(stored))
	ref := Ref{offset: f.size.Add(size) - size, stored: uint32(size), plain: uint32(len(block)), checksum: checksum(stored)}
	if _, err := f.file.WriteAt(stored, ref.offset); err != nil {
		return Ref{}, f.dir.explain(err)
	}
	f.dir.written.Add(size)
	return ref, nil
}

// compress returns the block itself unless that saves a quarter of it. Less is not worth the time, so a failure also
// spares fifteen times its size the attempt.
func (f *File) compress(buffer, block []byte) []byte {
	size := int64(len(block))
	if f.spare.Add(-size) >= 0 {
		return block
	}
	if small := s2.EncodeSnappy(buffer, block); len(small) < len(block)-len(block)/4 {
		return small
	}
	f.spare.Store(15 * size)
	return block
}

// Read returns a block, at the start of buf if that has the capacity.
func (f *File) Read(ref Ref, buf []byte) ([]byte, error) {
	buf = slices.Grow(buf[:0], ref.Len())[:ref.Len()]
	stored := buf
	if ref.stored < ref.plain {
		compressed := borrow(int(ref.stored))
		defer buffers.Put(compressed)
		stored = *compressed
	}
	if _, err := f.file.ReadAt(stored, ref.offset); err != nil {
		return nil, f.dir.explain(err)
	}
	if checksum(stored) != ref.checksum {
		return nil, f.dir.explain(errors.New("a block came back with a wrong checksum"))
	}
	if ref.stored == ref.plain {
		return buf, nil
	}
	return s2.Decode(buf, stored)
}

// ReadAhead has the disk start on the blocks from first to last, which were appended in turn.
func (f *File) ReadAhead(first, last Ref) {
	readAhead(f.file, first.offset, last.offset+int64(last.stored)-first.offset)
}

// Close frees the file's space. It may be called again.
func (f *File) Close() {
	f.dir.mu.Lock()
	delete(f.dir.open, f)
	f.dir.mu.Unlock()
	_ = f.file.Close() // nothing will read the data again
}
