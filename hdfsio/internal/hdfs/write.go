package hdfs

import (
	"cmp"
	"context"
	"crypto/cipher"
	"errors"
	"io"
	"io/fs"
	"slices"
	"time"

	library "github.com/colinmarc/hdfs/v2"

	"github.com/howdah-hadoop/howdah/hdfsio/internal/remote"
	"github.com/howdah-hadoop/howdah/internal/hadoop/pb"
	"github.com/howdah-hadoop/howdah/internal/interrupt"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// Values of CreateFlagProto.
const (
	createNew        = 0x01
	createOverwrite  = 0x02
	createAppend     = 0x04
	createNewBlock   = 0x20
	createReplicated = 0x80
)

const (
	// piece is the most that the library gets at once. It copies what it is given, and this much stays in the cache.
	piece = 64 << 10
	// reportTimeout is how long the DataNodes may take to tell the NameNode of a block that they have acknowledged.
	reportTimeout = 2 * time.Minute
)

// create returns the new file's status.
func (h *FS) create(ctx context.Context, name, holder string, flags uint64, opts vfs.CreateOptions) (pb.Message, error) {
	server, err := h.defaults(ctx)
	if err != nil {
		return pb.Message{}, h.pathError("create", name, err)
	}
	if opts.Overwrite {
		flags |= createOverwrite
	}
	perm := cmp.Or(opts.Perm, 0o666)
	reply, err := h.call(ctx, "create", name, "create", about(name).
		Message(2, permission(perm&^h.settings.Umask)).String(3, holder).Uint(4, flags|createNew).Bool(5, false).
		Int(6, cmp.Or(int64(opts.Replication), h.settings.Replication, server.replication)).
		Int(7, cmp.Or(opts.BlockSize, h.settings.BlockSize, server.blockSize)).
		Uint(8, cryptoZones).Message(9, permission(perm)))
	return reply.Message(1), err
}

// Create implements vfs.FS.
func (h *FS) Create(ctx context.Context, name string, opts vfs.CreateOptions) (io.WriteCloser, error) {
	w, err := h.newWriter(ctx, name)
	if err != nil {
		return nil, err
	}
	status, err := h.create(ctx, name, w.Name(), 0, opts)
	if err != nil {
		return nil, errors.Join(err, w.session.Close())
	}
	var file io.WriteCloser = w
	if toInfo(name, status).Striped {
		file, err = w.fillStriped(ctx, status, opts)
		_ = w.session.Close()
	} else if err = w.start(status); err != nil {
		_ = w.session.Close()
	}
	if err != nil {
		ctx, cancel := interrupt.Afterwards(ctx)
		defer cancel()
		_ = h.Remove(ctx, name, false)
		return nil, h.pathError("create", name, err)
	}
	return file, nil
}

// Append implements vfs.Appender.
func (h *FS) Append(ctx context.Context, name string, newBlock bool) (io.WriteCloser, error) {
	w, err := h.newWriter(ctx, name)
	if err != nil {
		return nil, err
	}
	flags := uint64(createAppend)
	if newBlock {
		flags |= createNewBlock
	}
	reply, err := h.call(ctx, "append", name, "append", about(name).String(2, w.Name()).Uint(3, flags))
	if err != nil {
		_ = w.session.Close()
		return nil, err
	}
	status, last := reply.Message(2), reply.Message(1)
	if w.offset = status.Int(3); reply.Has(1) {
		w.previous = last.Message(1).Raw()
		if !newBlock {
			w.reopened = last.Raw()
		}
	}
	if err := w.start(status); err != nil {
		w.giveUp()
		return nil, h.pathError("append", name, err)
	}
	return w, nil
}

// writer writes one file. Its handler follows the library from block to block, so that a block can be written again.
type writer struct {
	*session
	path   string
	status pb.Builder
	id     uint64
	file   *library.FileWriter
	err    error

	cipher cipher.Stream // nil outside encryption zones
	sealed []byte

	offset   int64      // bytes accepted, and those that were there
	tail     tail       // the last of them
	previous pb.Builder // ExtendedBlockProto: the last finished block
	current  pb.Builder // LocatedBlockProto: the block being written, if this writer added it
	boundary int64      // where that block starts, or the next one will
	reopened pb.Builder // LocatedBlockProto: the old last block, while an append is filling it
	suspect  pb.Builder // DatanodeInfoProto: a node to avoid, though it answers
	rewrites int        // of the current block
}

func (h *FS) newWriter(ctx context.Context, name string) (*writer, error) {
	w := &writer{path: name}
	var err error
	// The first DataNode should give up on a later one, and say so, before we give up on it.
	w.session, err = h.newSession(ctx, h.settings.Timeout*5/4, w.handle)
	return w, h.pathError("create", name, err)
}

// start hands the open file to the library.
func (w *writer) start(status pb.Message) error {
	if toInfo(w.path, status).Striped {
		return errors.New("cannot append to an erasure-coded file")
	}
	w.status, w.id, w.boundary = without(status, statusEncryption), status.Uint(13), w.offset
	key, err := w.fs.fileKey(w.ctx, status)
	if err != nil {
		return err
	}
	w.cipher = key.streamAt(w.offset)
	go remote.Repeat(w.ctx, renewEvery, func() bool {
		_, _ = w.fs.nameNode.Call(w.ctx, "renewLease", about(w.Name())) // a lost lease fails the next call
		return true
	})
	return w.attach()
}

// attach gets a new FileWriter, which goes on after the previous block.
func (w *writer) attach() (err error) {
	w.file, err = w.Append(w.path)
	return w.explain(err)
}

func (w *writer) handle(method string, request pb.Message) ([]byte, error) {
	switch method {
	case "getFileInfo":
		return wrap(w.status), nil
	case "append":
		reply := pb.Builder{}.Message(2, w.status)
		if w.reopened != nil {
			reply = reply.Message(1, w.reopened)
		}
		return reply, nil
	case "addBlock":
		return w.addBlock()
	case "updateBlockForPipeline":
		// The library says this when a block is finished. It ignores the reply, which would cost a sync of the edit log.
		block := request.Message(1)
		w.boundary += block.Int(4) - pb.Parse(w.reopened).Message(1).Int(4)
		w.previous, w.current, w.reopened, w.rewrites = block.Raw(), nil, nil, 0
		return nil, nil
	case "complete":
		return w.complete(w.ctx)
	}
	return nil, unexpected(method)
}

// request starts an addBlock or complete request.
func (w *writer) request() pb.Builder {
	request := about(w.path).String(2, w.Name())
	if w.previous != nil {
		request = request.Message(3, w.previous)
	}
	return slices.Clip(request)
}

func (w *writer) addBlock() (reply []byte, err error) {
	avoid := w.fs.dead.list()
	if w.suspect != nil {
		avoid = append(avoid, w.suspect)
	}
	err = remote.Poll(w.ctx, reportTimeout, func() (bool, error) {
		request := w.request().Uint(5, w.id)
		for _, node := range avoid {
			request = request.Message(4, node)
		}
		reply, err = w.fs.nameNode.Call(w.ctx, "addBlock", request)
		if len(avoid) > 0 && remote.Threw(err, "IOException") {
			avoid = nil // no other node is left, and these may be back
			return false, err
		}
		return !remote.Threw(err, "NotReplicatedYetException"), err
	})
	w.current = pb.Parse(reply).Message(1).Raw()
	return reply, err
}

func (w *writer) complete(ctx context.Context) (reply []byte, err error) {
	err = remote.Poll(ctx, reportTimeout, func() (bool, error) {
		if reply, err = w.fs.nameNode.Call(ctx, "complete", w.request().Uint(4, w.id)); err != nil || pb.Parse(reply).Bool(1) {
			return true, err
		}
		return false, errors.New("the DataNodes have not reported the last block to the NameNode")
	})
	return reply, err
}

func (w *writer) Write(p []byte) (int, error) {
	written := 0
	for data := range slices.Chunk(p, piece) {
		if w.err = cmp.Or(w.err, w.ctx.Err()); w.err != nil {
			break
		}
		if w.cipher != nil {
			w.sealed = slices.Grow(w.sealed[:0], len(data))[:len(data)]
			w.cipher.XORKeyStream(w.sealed, data)
			data = w.sealed
		}
		w.tail.add(data)
		w.offset += int64(len(data))
		if _, err := w.file.Write(data); err != nil {
			if w.err = w.rewrite(err); w.err != nil {
				break
			}
		}
		written += len(data)
	}
	return written, w.fs.pathError("write", w.path, w.err)
}

func (w *writer) Close() error {
	if errors.Is(w.err, fs.ErrClosed) {
		return w.fs.pathError("close", w.path, w.err)
	}
	for w.err = cmp.Or(w.err, w.ctx.Err()); w.err == nil; {
		err := w.file.Close()
		if err == nil {
			w.err = fs.ErrClosed
			return w.session.Close()
		}
		w.err = w.rewrite(err)
	}
	w.giveUp()
	err := w.err
	w.err = fs.ErrClosed
	return w.fs.pathError("write", w.path, err)
}

// giveUp stops the library's goroutines. It closes the file only if nothing was written to it: a file that is cut short
// must not look whole.
func (w *writer) giveUp() {
	w.cancel()
	if w.tail.size == 0 {
		ctx, cancel := interrupt.Afterwards(w.ctx)
		defer cancel()
		_, _ = w.complete(ctx)
	}
	if w.file != nil {
		_ = w.file.Abandon()
	}
	_ = w.session.Close()
}
