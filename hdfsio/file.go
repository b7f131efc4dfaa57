package hdfsio

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// File is an input file as it was when it was listed.
type File struct {
	URI       string
	Name      string // for messages: in the form that the user wrote
	Size      int64
	BlockSize int64
	ModTime   time.Time
	ID        uint64
}

// Open returns an unbuffered reader for one goroutine. What it yields is the file as it was listed if Close returns nil.
func (m *Mounts) Open(ctx context.Context, f File) (io.ReadSeekCloser, error) {
	return m.open(ctx, f, 0)
}

// readPast is how far the reader of a split is expected to go beyond its end, to finish a row.
const readPast = 256 << 10

// OpenSplit is Open for a caller that will seek to the split and read little past its end. It saves a server from
// sending more.
func (m *Mounts) OpenSplit(ctx context.Context, s Split) (io.ReadSeekCloser, error) {
	return m.open(ctx, s.File, s.End+readPast)
}

func (m *Mounts) open(ctx context.Context, f File, until int64) (io.ReadSeekCloser, error) {
	fsys, path, err := m.Resolve(ctx, f.URI)
	if err != nil {
		return nil, err
	}
	version := vfs.Version{ID: f.ID, Size: f.Size, ModTime: f.ModTime}
	r, err := fsys.Open(ctx, path, vfs.ReadOptions{Version: &version, Until: until})
	if errors.Is(err, fs.ErrNotExist) {
		err = &fs.PathError{Op: "open", Path: f.Name, Err: vfs.ErrChanged}
	}
	if err != nil || f.Size <= onePacket {
		return r, err
	}
	return recheckedReader{r, func() error {
		now, err := fsys.Stat(ctx, path)
		if errors.Is(err, fs.ErrNotExist) || err == nil && !version.Equal(now.Version()) {
			return &fs.PathError{Op: "read", Path: f.Name, Err: vfs.ErrChanged}
		}
		return err
	}}, nil
}

// onePacket is the size of a file that arrives in one piece, right after the check that opening it makes.
const onePacket = 64 << 10

// recheckedReader looks at its file again when it is closed. An open stream would not notice that the file was cut short
// and filled again: a block keeps its name through that, and its new bytes have good checksums.
type recheckedReader struct {
	io.ReadSeekCloser
	recheck func() error
}

func (r recheckedReader) Close() error { return cmp.Or(r.ReadSeekCloser.Close(), r.recheck()) }

// Block is a stretch of a file, and the host and rack of each replica.
type Block = vfs.Block

// Hosts returns where a file's blocks are, or nothing on a file system without blocks.
func (m *Mounts) Hosts(ctx context.Context, f File) ([]Block, error) {
	fsys, path, err := m.Resolve(ctx, f.URI)
	store, ok := fsys.(vfs.Blocks)
	if err != nil || !ok {
		return nil, err
	}
	blocks, err := store.Locations(ctx, path)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	return blocks, err
}

// Split is the bytes of a file from Start up to End.
type Split struct {
	File       File
	Start, End int64
}

// Splits cuts a file into pieces of at most size bytes: whole blocks, or equal shares of one block.
// An empty file has none. If size is not positive, a piece is a block.
func Splits(f File, size int64) []Split {
	block := f.BlockSize
	if block <= 0 {
		block = f.Size
	}
	if size <= 0 {
		size = block
	}
	var splits []Split
	for start := int64(0); start < f.Size; {
		length := min(max(size/block, 1)*block, f.Size-start)
		pieces := (length-1)/size + 1
		step := (length-1)/pieces + 1
		for end := start + length; start < end; start = min(start+step, end) {
			splits = append(splits, Split{File: f, Start: start, End: min(start+step, end)})
		}
	}
	return splits
}
