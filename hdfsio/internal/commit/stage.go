// Package commit makes a result appear whole or not at all, on any file system.
//
// A run works in a private directory next to its target:
//
//	.howdah-ID/
//	    lock      held for as long as the run lives
//	    new       the result
//	    scratch/  whatever else the run needs
//	    old/NAME  the earlier result, between being moved aside and being deleted
//	    old-N/    the same for one that lay N levels down, such as a partition
//
// Publishing renames new to the target. Where the target is a directory that must stay, the work directory is inside it
// and the entries move one by one (see inplace.go). Every state that a crash can leave is one that sweep repairs.
// An object store has no rename, and a commit of its own (see store.go).
package commit

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"github.com/howdah-hadoop/howdah/internal/interrupt"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

const (
	workPrefix = ".howdah-"
	marker     = "_SUCCESS"

	// attempts bounds the retries of a step that another run can upset.
	attempts = 8
)

// Target is where a result goes.
type Target struct {
	FS         vfs.FS
	Path       string // with no symbolic link in it
	Name       string // for messages
	Overwrite  bool
	SingleFile bool
	// PartitionKeys, if there are any, make the target a table to which partitions are added (see table.go).
	PartitionKeys []string

	within string // the path in its table of a target that is a partition
}

// Stage is a result that is being written.
type Stage interface {
	// Result is the path of the result for Create and Adopt.
	Result() string
	// Scratch is a path for a directory that goes when the stage does.
	Scratch() string
	// Create starts a file of the result.
	Create(ctx context.Context, name string) (io.WriteCloser, error)
	// Adopt makes a finished file or directory a part of the result.
	Adopt(ctx context.Context, from, to string) error
	// Discard removes what has not been published, even if ctx is done. What it cannot remove, a later run does.
	Discard(ctx context.Context)

	seal(ctx context.Context) error
	publish(ctx context.Context, j *journal) error
}

// renameStage is a result on a file system that renames in one step.
type renameStage struct {
	Target
	FS       vfs.Publisher // the target's
	work     string
	release  func()
	inPlace  bool
	parents  []string // the target's missing ancestors, outermost first
	modelled uint64   // ID of the directory whose permissions new has taken
	stranded bool     // work holds an earlier result that could not be put back
}

// Begin checks that the target may be written, repairs what dead runs left, and makes the work directory.
func Begin(ctx context.Context, target Target) (Stage, error) {
	publisher, renames := target.FS.(vfs.Publisher)
	store, isStore := target.FS.(vfs.ObjectStore)
	switch {
	case !renames && !isStore:
		return nil, fmt.Errorf("output %s: %s cannot hold a result at this path", target.Name, target.FS.URI())
	case target.Path == "/":
		return nil, fmt.Errorf("output %s is the root directory", target.Name)
	case isStore:
		return beginInStore(ctx, target, store)
	}
	s := &renameStage{Target: target, FS: publisher}
	home, err := s.sweepHome(ctx)
	if err == nil && len(s.PartitionKeys) > 0 {
		err = s.prepareTable(ctx, home)
	} else if err == nil {
		err = s.prepare(ctx, home)
	}
	if err == nil {
		err = s.failed(s.probe(ctx))
	}
	if err != nil {
		s.Discard(ctx)
		return nil, err
	}
	if len(s.PartitionKeys) > 0 {
		return &tableStage{renameStage: s, root: s.Result(), partitions: map[string]*renameStage{}}, nil
	}
	return s, nil
}

// sweepHome finds and sweeps the target's nearest existing ancestor. The work directory goes there, so that a run that
// fails has made no other.
func (s *renameStage) sweepHome(ctx context.Context) (string, error) {
	for dir := path.Dir(s.Path); ; dir = path.Dir(dir) {
		others, err := s.FS.List(ctx, dir, workPrefix)
		switch {
		case errors.Is(err, fs.ErrNotExist) && dir != "/":
			s.parents = append([]string{dir}, s.parents...)
		case errors.Is(err, fs.ErrPermission):
			return dir, nil
		case err != nil:
			return "", s.failed(err)
		default:
			return dir, s.sweep(ctx, others)
		}
	}
}

func (s *renameStage) prepare(ctx context.Context, home string) error {
	old, err := s.inspect(ctx)
	if err == nil && len(old.works) > 0 {
		if err = s.sweep(ctx, old.works); err == nil {
			old, err = s.inspect(ctx)
		}
	}
	if err != nil {
		return err
	}
	if err := s.mayReplace(old); err != nil {
		return err
	}
	if old.IsDir() {
		if s.inPlace, err = s.FS.Pinned(ctx, old.Info); err != nil {
			return s.failed(err)
		}
		s.inPlace = s.inPlace || old.fixed || len(old.works) > 0
	}
	if !s.inPlace {
		err := s.claim(ctx, home)
		if err == nil && old.IsDir() && !s.SingleFile {
			err = s.inheritDirs(ctx, old.Info)
		}
		if denied := errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS); !denied || !old.IsDir() {
			return s.failed(err)
		}
		s.Discard(ctx)
		s.inPlace = true
	}
	if s.SingleFile {
		return fmt.Errorf("output %s is a directory that cannot be replaced by a file", s.Name)
	}
	return s.failed(s.claim(ctx, s.Path))
}

func newWork(dir string) string { return path.Join(dir, workPrefix+strings.ToLower(rand.Text()[:16])) }

// claim makes and locks a work directory in dir. Until it is locked, another run may take it for a dead one's.
func (s *renameStage) claim(ctx context.Context, dir string) (err error) {
	for range attempts {
		s.work = newWork(dir)
		if err = s.FS.Mkdir(ctx, s.work, 0o700, false); err != nil {
			return err
		}
		if s.release, err = s.FS.Lock(ctx, path.Join(s.work, "lock")); err == nil {
			if s.SingleFile {
				_, err = s.FS.Stat(ctx, s.work)
			} else {
				err = s.FS.Mkdir(ctx, s.Result(), 0o777, false)
			}
		}
		if !errors.Is(err, vfs.ErrLocked) && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		s.Discard(ctx)
	}
	return err
}

// probe writes a byte where that needs another service, the KMS or WebHDFS, so that a job does not fail at its very end.
func (s *renameStage) probe(ctx context.Context) error {
	work, err := s.FS.Stat(ctx, s.work)
	if err != nil || !work.Encrypted && !work.Striped {
		return err
	}
	w, err := s.FS.Create(ctx, path.Join(s.work, "probe"), vfs.CreateOptions{})
	if err != nil {
		return err
	}
	_, err = w.Write([]byte{0})
	return cmp.Or(err, w.Close())
}

func (s *renameStage) Result() string { return path.Join(s.work, "new", s.within) }

func (s *renameStage) Scratch() string { return path.Join(s.work, "scratch") }

func (s *renameStage) Create(ctx context.Context, name string) (io.WriteCloser, error) {
	return s.FS.Create(ctx, name, vfs.CreateOptions{Sync: true})
}

func (s *renameStage) Adopt(ctx context.Context, from, to string) error {
	if err := syncTree(ctx, s.FS, from); err != nil {
		return err
	}
	return s.FS.Rename(ctx, from, to, false)
}

// syncTree puts on disk what someone else has written, a file or a directory of them.
func syncTree(ctx context.Context, fsys vfs.FS, name string) error {
	syncer, ok := fsys.(vfs.Syncer)
	if !ok {
		return nil
	}
	info, err := fsys.Stat(ctx, name)
	if err != nil || info.Link || !info.IsDir() && !info.Mode.IsRegular() {
		return err
	}
	var entries []vfs.Info
	if info.IsDir() {
		entries, err = fsys.List(ctx, name, "")
	}
	for i := 0; i < len(entries) && err == nil; i++ {
		err = syncTree(ctx, fsys, entries[i].Path)
	}
	return cmp.Or(err, syncer.Sync(ctx, name))
}

func (s *renameStage) Discard(ctx context.Context) {
	ctx, cancel := interrupt.Afterwards(ctx)
	defer cancel()
	if s.work != "" && !s.stranded {
		// Some file systems, such as NFS, keep an open file and so its directory.
		if err := s.FS.Remove(ctx, s.work, true); errors.Is(err, syscall.ENOTEMPTY) || errors.Is(err, syscall.EBUSY) {
			s.unlock()
			_ = s.FS.Remove(ctx, s.work, true)
		}
	}
	s.unlock()
	s.work = ""
}

func (s *renameStage) unlock() {
	if s.release != nil {
		s.release()
		s.release = nil
	}
}

func (t Target) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("output %s: %w", t.Name, err)
}
