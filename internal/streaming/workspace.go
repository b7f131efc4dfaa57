package streaming

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/howdah-hadoop/howdah/hdfsio"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// private is also the mode of shipped files, which a NodeManager too makes executable.
const private = 0o700

// workspace is a local run's temporary directory: one copy of the shipped files, and a directory for each task.
type workspace struct {
	path    string
	links   []string
	release func()
}

const workspacePrefix = "howdah-streaming-"

func (w *workspace) shipped() string { return filepath.Join(w.path, "files") }

// lock marks the workspace as a live run's.
func (w *workspace) lock(ctx context.Context, disk vfs.Publisher) (err error) {
	w.release, err = disk.Lock(ctx, filepath.Join(w.path, "lock"))
	return err
}

func (w *workspace) remove() {
	_ = os.RemoveAll(w.path) // the job's own outcome matters more
	if w.release != nil {
		w.release()
	}
}

// sweepWorkspaces removes those that the user's killed runs left in dir. One with no shipped files may not be locked yet.
func sweepWorkspaces(ctx context.Context, disk vfs.Publisher, dir string) {
	others, _ := disk.List(ctx, dir, workspacePrefix) // litter that stays does not harm this run
	for _, other := range others {
		w := &workspace{path: other.Path}
		if _, err := os.Lstat(w.shipped()); err == nil && !other.Link && disk.(vfs.Owner).Owns(other) && w.lock(ctx, disk) == nil {
			w.remove()
		}
	}
}

func (j *job) makeWorkspace(ctx context.Context) (*workspace, error) {
	parent, err := filepath.Abs(cmp.Or(j.tmp, os.TempDir()))
	if err != nil {
		return nil, err
	}
	fsys, _, err := j.mounts.Resolve(ctx, "file:///")
	if err != nil {
		return nil, err
	}
	disk, w := fsys.(vfs.Publisher), &workspace{}
	sweepWorkspaces(ctx, disk, parent)
	if w.path, err = os.MkdirTemp(parent, workspacePrefix); err != nil {
		return nil, fmt.Errorf("cannot work in %s (--tmp names another directory): %w", parent, errors.Unwrap(err))
	}
	if err = w.lock(ctx, disk); err == nil {
		err = j.ship(ctx, w)
	}
	if err != nil {
		w.remove()
		return nil, err
	}
	return w, nil
}

func (j *job) ship(ctx context.Context, w *workspace) error {
	if err := os.Mkdir(w.shipped(), private); err != nil {
		return err
	}
	for i, file := range slices.Concat(j.cached, j.unpacks) {
		target := filepath.Join(w.shipped(), file.Link)
		fsys, source, err := j.mounts.Resolve(ctx, file.Source)
		if err == nil {
			err = download(ctx, fsys, source, target)
		}
		if err == nil && i >= len(j.cached) {
			err = unpack(ctx, target, strings.ToLower(source))
		}
		if err != nil {
			return fmt.Errorf("shipping %s: %w", file.Link, err)
		}
		w.links = append(w.links, file.Link)
	}
	return nil
}

func download(ctx context.Context, fsys hdfsio.FS, source, target string) error {
	info, err := fsys.Stat(ctx, source)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		content, err := fsys.Open(ctx, source, vfs.ReadOptions{})
		if err != nil {
			return err
		}
		defer content.Close()
		return writeFile(os.OpenFile, target, content)
	}
	children, err := fsys.List(ctx, source, "")
	if err == nil {
		err = os.Mkdir(target, private)
	}
	for i := 0; i < len(children) && err == nil; i++ {
		if !strings.HasPrefix(target, children[i].Path+"/") { // or the copy would hold itself
			err = download(ctx, fsys, children[i].Path, filepath.Join(target, children[i].Name()))
		}
	}
	return err
}

func writeFile(open func(string, int, fs.FileMode) (*os.File, error), name string, content io.Reader) error {
	file, err := open(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, private)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Close())
}
