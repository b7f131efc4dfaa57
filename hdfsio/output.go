package hdfsio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/howdah-hadoop/howdah/hdfsio/internal/commit"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// OutputOptions adjusts Stage.
type OutputOptions struct {
	Overwrite  bool // replace a file or an earlier result
	SingleFile bool // the result is one file, not a directory of parts
	// PartitionKeys makes the result partitions, such as day=2024-02-29/part-00000 with the key day. They are added to
	// those that the output has, and Overwrite replaces only those that are written.
	PartitionKeys []string
	Inputs        []string // the job's inputs, as given to Inputs; the output must be apart from them
}

// Output is a result that is being written under a hidden name. It ends with Commit or Abort.
type Output struct {
	mounts  *Mounts
	ctx     context.Context // of Stage; tells Abort whether the user is waiting for the program to stop
	target  commit.Target
	stage   commit.Stage
	release func()
	aborted sync.Once

	mu         sync.Mutex
	parts      []string
	unfinished map[string]*partWriter // parts that are open or could not be written
	ended      bool
}

// Stage checks that a result may be written to name, and makes a hidden place for it.
func (m *Mounts) Stage(ctx context.Context, name string, opts OutputOptions) (*Output, error) {
	fsys, target, err := m.Resolve(ctx, name)
	if err != nil {
		return nil, err
	}
	if fsys, target, err = vfs.Real(ctx, fsys, target); err != nil {
		return nil, fmt.Errorf("output %s: %w", name, err)
	}
	for _, spec := range opts.Inputs {
		for _, glob := range vfs.SplitList(spec) {
			if glob == "-" {
				continue
			}
			if err := m.checkOverlap(ctx, name, place{fsys, target}, glob); err != nil {
				return nil, err
			}
		}
	}
	if len(opts.PartitionKeys) > 0 {
		entries, _ := fsys.List(ctx, target, "") // the commit reports what is wrong with the place
		if err := checkNotTable(ctx, fsys, target, entries); err != nil {
			return nil, fmt.Errorf("output %s: %w", name, err)
		}
	}
	release, err := m.reserve(ctx, name, place{fsys, target})
	if err != nil {
		return nil, err
	}
	where := commit.Target{FS: fsys, Path: target, Name: name, Overwrite: opts.Overwrite, SingleFile: opts.SingleFile, PartitionKeys: opts.PartitionKeys}
	stage, err := commit.Begin(ctx, where)
	if err != nil {
		release()
		return nil, err
	}
	return &Output{mounts: m, release: release, ctx: ctx, target: where, stage: stage, unfinished: map[string]*partWriter{}}, nil
}

var errEnded = errors.New("already committed or aborted")

// addPart returns where a new part goes. It is called with o.mu held.
func (o *Output) addPart(part string) (string, error) {
	switch {
	case o.ended:
		return "", errEnded
	case o.target.SingleFile:
		return o.stage.Result(), nil
	case !fs.ValidPath(part) || part == "." || strings.Count(part, "/") != len(o.target.PartitionKeys):
		return "", fmt.Errorf("%q is not a file name", part)
	}
	o.parts = append(o.parts, part)
	return path.Join(o.stage.Result(), part), nil
}

// Parts names the files that have been created in, or adopted into, a directory.
func (o *Output) Parts() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.parts)
}

// Create starts a part, which the caller must close. Parts may be written concurrently. A single file has one part,
// whose name is ignored.
func (o *Output) Create(ctx context.Context, part string) (io.WriteCloser, error) {
	w := &partWriter{output: o}
	w.mu.Lock()
	defer w.mu.Unlock()
	ctx, w.cancel = context.WithCancel(ctx)
	o.mu.Lock()
	name, err := o.addPart(part)
	if err == nil {
		w.path, o.unfinished[name] = name, w
	}
	o.mu.Unlock()
	if err == nil {
		w.file, err = o.stage.Create(ctx, name)
	}
	if err != nil {
		w.cancel()
		return nil, o.failed(err)
	}
	return w, nil
}

func (o *Output) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("output %s: %w", o.target.Name, err)
}

type partWriter struct {
	output *Output
	path   string
	cancel context.CancelFunc

	mu   sync.Mutex     // Abort may close the file
	file io.WriteCloser // nil once closed
}

func (w *partWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.file == nil {
		return 0, w.output.failed(fs.ErrClosed)
	}
	n, err := w.file.Write(p)
	return n, w.output.failed(err)
}

func (w *partWriter) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.file == nil {
		return w.output.failed(fs.ErrClosed)
	}
	err := w.file.Close()
	w.file = nil
	w.cancel()
	if err == nil {
		w.output.mu.Lock()
		defer w.output.mu.Unlock()
		delete(w.output.unfinished, w.path)
	}
	return w.output.failed(err)
}

// Adopt moves a finished file on the same file system into the result. In an object store, it copies it.
func (o *Output) Adopt(ctx context.Context, uri, part string) error {
	o.mu.Lock()
	to, err := o.addPart(part)
	o.mu.Unlock()
	if err != nil {
		return o.failed(err)
	}
	fsys, from, err := o.mounts.Real(ctx, uri)
	if err != nil {
		return o.failed(err)
	}
	if fsys.URI() != o.target.FS.URI() {
		return o.failed(fmt.Errorf("%s is on another file system", uri))
	}
	return o.failed(o.stage.Adopt(ctx, from, to))
}

// ScratchURI names a private directory on the result's file system, which goes at Commit or Abort.
// Whoever needs the directory makes it.
func (o *Output) ScratchURI() string { return o.target.FS.URI() + o.stage.Scratch() }

// Abort removes what was written, even if the context of Stage is done. After Commit it does nothing.
func (o *Output) Abort() {
	o.aborted.Do(func() {
		o.mu.Lock()
		o.ended = true
		open := slices.Collect(maps.Values(o.unfinished))
		o.mu.Unlock()
		for _, w := range open {
			w.cancel()
			_ = w.Close()
		}
		o.stage.Discard(o.ctx)
		o.release()
	})
}

// Commit makes all the results appear, or none. Either way the outputs are ended.
func Commit(ctx context.Context, outputs ...*Output) error {
	stages := make([]commit.Stage, len(outputs))
	for i, o := range outputs {
		defer o.Abort()
		stages[i] = o.stage
	}
	for _, o := range outputs {
		if err := o.end(); err != nil {
			return o.failed(err)
		}
	}
	return commit.Publish(ctx, stages...)
}

func (o *Output) end() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.ended {
		return errEnded
	}
	o.ended = true
	for part := range o.unfinished {
		return fmt.Errorf("%s was not written to its end", path.Base(part))
	}
	return nil
}
