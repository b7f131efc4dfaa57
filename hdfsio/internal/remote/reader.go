package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/howdah-hadoop/howdah/internal/hadoop/rpc"
	"github.com/howdah-hadoop/howdah/internal/interrupt"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// readAttempts is how many streams in a row may fail without yielding a byte.
const readAttempts = 4

// Reader reads a file of known size from streams that may break, and goes on where one broke.
type Reader struct {
	ctx     context.Context
	name    string
	size    int64
	connect func(offset int64, again bool) (io.ReadCloser, error)

	stream io.ReadCloser
	offset int64
	closed bool
}

// NewReader returns a Reader. connect is told when it is called because a stream failed.
func NewReader(ctx context.Context, name string, size int64, connect func(offset int64, again bool) (io.ReadCloser, error)) *Reader {
	return &Reader{ctx: ctx, name: name, size: size, connect: connect}
}

func (r *Reader) Read(p []byte) (int, error) {
	switch {
	case r.closed:
		return 0, PathError("read", r.name, fs.ErrClosed)
	case r.ctx.Err() != nil:
		return 0, r.ctx.Err()
	case r.offset >= r.size:
		return 0, io.EOF
	case len(p) == 0:
		return 0, nil
	}
	p = p[:min(int64(len(p)), r.size-r.offset)]
	for attempt := 1; ; attempt++ {
		n, err := r.readOnce(p, attempt > 1)
		if n > 0 {
			r.offset += int64(n)
			return n, nil
		}
		r.disconnect()
		if r.ctx.Err() != nil {
			return 0, r.ctx.Err()
		}
		if errors.Is(err, fs.ErrNotExist) {
			err = vfs.ErrChanged
		}
		if _, unavailable := errors.AsType[*rpc.UnavailableError](err); unavailable || errors.Is(err, vfs.ErrChanged) ||
			errors.Is(err, fs.ErrPermission) {
			return 0, PathError("read", r.name, err)
		}
		if attempt == readAttempts {
			// Not wrapped: a caller must not take a cut connection's io.EOF for the end of the file.
			return 0, PathError("read", r.name, fmt.Errorf("at byte %d of %d: %s", r.offset, r.size, err.Error()))
		}
		if err := interrupt.Sleep(r.ctx, time.Duration(attempt-1)*200*time.Millisecond); err != nil {
			return 0, err
		}
	}
}

func (r *Reader) readOnce(p []byte, again bool) (int, error) {
	if r.stream == nil {
		stream, err := r.connect(r.offset, again)
		if err != nil {
			return 0, err
		}
		r.stream = stream
	}
	n, err := io.ReadAtLeast(r.stream, p, 1)
	if errors.Is(err, io.EOF) {
		err = errors.New("the data ended early")
	}
	return n, err
}

// Seek implements io.Seeker. The next Read connects at the new offset.
func (r *Reader) Seek(offset int64, whence int) (int64, error) {
	switch whence {
	case io.SeekCurrent:
		offset += r.offset
	case io.SeekEnd:
		offset += r.size
	}
	if offset < 0 {
		return r.offset, PathError("seek", r.name, fs.ErrInvalid)
	}
	if offset != r.offset {
		r.disconnect()
		r.offset = offset
	}
	return offset, nil
}

// Close implements io.Closer.
func (r *Reader) Close() error {
	r.disconnect()
	r.closed = true
	return nil
}

func (r *Reader) disconnect() {
	if r.stream != nil {
		_ = r.stream.Close() // nothing that was read depends on it
		r.stream = nil
	}
}

// ReadCloser reads from one thing and closes another.
type ReadCloser struct {
	io.Reader
	io.Closer
}
