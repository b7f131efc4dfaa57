package interrupt

import (
	"context"
	"io"
)

// readSize makes system calls and hand-overs rare.
const readSize = 256 << 10

// Reader returns r with reads that fail once ctx ends, for a source such as standard input that nothing can interrupt.
// A goroutine waits in r from the first read on, so input that no one reads is left to the rest of a script.
func Reader(ctx context.Context, r io.Reader) io.Reader { return &reader{ctx: ctx, source: r} }

type reader struct {
	ctx    context.Context
	source io.Reader
	pipe   *io.PipeReader
}

func (r *reader) Read(p []byte) (int, error) {
	if r.pipe == nil {
		var w *io.PipeWriter
		r.pipe, w = io.Pipe()
		stop := context.AfterFunc(r.ctx, func() { w.CloseWithError(r.ctx.Err()) })
		go func() {
			defer stop()
			// A file's WriteTo would use a small buffer of its own.
			_, err := io.CopyBuffer(w, struct{ io.Reader }{r.source}, make([]byte, readSize))
			w.CloseWithError(err)
		}()
	}
	return r.pipe.Read(p)
}
