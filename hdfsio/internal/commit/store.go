package commit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/howdah-hadoop/howdah/internal/interrupt"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// storeStage is a result in an object store, which has no rename. Each part is uploaded to its final name and held
// back. Publishing takes the turn, which is a claim inside the target, deletes the old marker, completes the uploads,
// deletes the other old entries, and writes the marker. If that is broken off, the turn's file stays and tells so.
type storeStage struct {
	Target
	store vfs.ObjectStore
	work  string // holds only the lock and the scratch directory
	lock  vfs.Claim
	turn  vfs.Claim
	made  []string // the target and its ancestors, as far as they were missing
	torn  bool     // the target is neither the old result nor the new one

	mu      sync.Mutex
	uploads map[string]vfs.Upload // by path; nil once discarded
}

func beginInStore(ctx context.Context, target Target, store vfs.ObjectStore) (Stage, error) {
	s := &storeStage{Target: target, store: store, uploads: map[string]vfs.Upload{}}
	if err := s.checkAncestors(ctx); err != nil {
		return nil, s.failed(err)
	}
	stage, inspect := Stage(s), s.replaceable
	if len(s.PartitionKeys) > 0 {
		stage, inspect = &storeTable{storeStage: s}, s.inspectTable
	}
	old, err := inspect(ctx)
	if err != nil {
		return nil, err
	}
	if !old.exists && !s.SingleFile {
		s.made = slices.Insert(s.made, 0, s.Path)
	}
	err = s.claimWork(ctx, path.Dir(s.Path))
	if errors.Is(err, fs.ErrPermission) && !s.SingleFile { // the user may be let into this prefix alone
		err = s.claimWork(ctx, s.Path)
	}
	if err != nil {
		return nil, s.failed(err)
	}
	return stage, nil
}

// checkAncestors fails if a file is above the target. The store would not mind, but no listing would lead to the result.
func (s *storeStage) checkAncestors(ctx context.Context) error {
	for dir := path.Dir(s.Path); ; dir = path.Dir(dir) {
		_, err := s.store.List(ctx, dir, workPrefix)
		if errors.Is(err, fs.ErrPermission) {
			return nil
		} else if !errors.Is(err, fs.ErrNotExist) || dir == "/" {
			return err
		}
		s.made = append(s.made, dir)
	}
}

// claimWork makes the work directory in dir, and removes those of dead runs there.
func (s *storeStage) claimWork(ctx context.Context, dir string) (err error) {
	others, _ := s.store.List(ctx, dir, workPrefix) // litter that stays does not harm this run
	for _, other := range others {
		if other.IsDir() && workName().MatchString(other.Name()) {
			if lock, err := s.store.Claim(ctx, path.Join(other.Path, "lock")); err == nil {
				s.removeWork(ctx, other.Path, lock)
			}
		}
	}
	s.work = newWork(dir)
	s.lock, err = s.store.Claim(ctx, path.Join(s.work, "lock"))
	return err
}

func (s *storeStage) removeWork(ctx context.Context, work string, lock vfs.Claim) {
	_ = lock.Release(ctx) // first, or its renewal could bring the directory back
	_ = s.store.Purge(ctx, vfs.Info{Path: work, Mode: fs.ModeDir})
}

// replaceable returns what is at the target, if it may be replaced.
func (s *storeStage) replaceable(ctx context.Context) (occupant, error) {
	old, err := s.inspect(ctx)
	if err != nil {
		return old, err
	}
	othersTurn := slices.ContainsFunc(old.works, named(turnName)) && (s.turn == nil || s.turn.TakenOver())
	switch {
	case !othersTurn || old.emptyDir() || old.whole():
		return old, s.mayOverwrite(old)
	case !s.Overwrite:
		return old, s.refuse("holds some parts of a result that another run has not finished publishing: " +
			"if that run failed, use --overwrite to replace them")
	}
	return old, nil
}

func (s *storeStage) Result() string { return s.Path }

func (s *storeStage) Scratch() string { return path.Join(s.work, "scratch") }

func (s *storeStage) Create(ctx context.Context, name string) (io.WriteCloser, error) {
	w, upload, err := s.store.Upload(ctx, name)
	if err != nil {
		return nil, err
	}
	return w, s.hold(ctx, name, upload)
}

func (s *storeStage) Adopt(ctx context.Context, from, to string) error {
	info, err := s.store.Stat(ctx, from)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		upload, err := s.store.UploadCopy(ctx, from, to)
		if err != nil {
			return err
		}
		return s.hold(ctx, to, upload)
	}
	entries, err := s.store.List(ctx, from, "")
	for i := 0; i < len(entries) && err == nil; i++ {
		err = s.Adopt(ctx, entries[i].Path, path.Join(to, entries[i].Name()))
	}
	return err
}

func (s *storeStage) hold(ctx context.Context, name string, upload vfs.Upload) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.uploads == nil:
		return errors.Join(fs.ErrClosed, upload.Abort(ctx))
	case s.uploads[name] != nil:
		return errors.Join(&fs.PathError{Op: "create", Path: name, Err: fs.ErrExist}, upload.Abort(ctx))
	}
	s.uploads[name] = upload
	return nil
}

func (s *storeStage) seal(context.Context) error {
	if s.SingleFile && len(s.uploads) == 0 {
		return s.failed(fs.ErrNotExist)
	}
	return nil
}

// publish changes nothing of the target yet, since a part that is replaced cannot be brought back.
func (s *storeStage) publish(ctx context.Context, j *journal) error {
	old, err := s.replaceable(ctx)
	if err == nil && (old.IsDir() || !old.exists && !s.SingleFile) {
		old, err = s.takeTurn(ctx)
	}
	if err != nil {
		return err
	}
	last := func() error { return s.failed(s.replaceParts(ctx, j, old)) }
	if s.SingleFile {
		last = func() error { return s.failed(s.replaceFile(ctx, j, old)) }
	}
	if old.exists && !old.emptyDir() {
		j.irrevocable = append(j.irrevocable, last)
	} else {
		j.finish = append(j.finish, last)
	}
	return nil
}

func (s *storeStage) takeTurn(ctx context.Context) (old occupant, err error) {
	if s.turn, err = s.store.Claim(ctx, path.Join(s.Path, turnName)); errors.Is(err, vfs.ErrLocked) {
		return old, s.busy()
	} else if err != nil {
		return old, s.failed(err)
	}
	s.torn = s.turn.TakenOver()
	return s.replaceable(ctx)
}

func (s *storeStage) replaceFile(ctx context.Context, j *journal, old occupant) error {
	if old.IsDir() {
		s.torn = true
		if err := s.removeMarker(ctx, old); err != nil {
			return err
		}
		if err := s.store.Purge(ctx, old.entries...); err != nil {
			return err
		}
		s.removeWork(ctx, s.Path, s.turn)
		s.turn = nil
	}
	if err := s.uploads[s.Path].Complete(ctx, s.Overwrite); errors.Is(err, fs.ErrExist) {
		return existsError("another run has written it meanwhile: use --overwrite to replace it")
	} else if err != nil {
		return err
	}
	if !old.exists || old.emptyDir() {
		j.undos = append(j.undos, func(ctx context.Context) error { return s.store.Purge(ctx, vfs.Info{Path: s.Path}) })
	}
	return nil
}

func (s *storeStage) replaceParts(ctx context.Context, j *journal, old occupant) (err error) {
	if old.exists && !old.IsDir() {
		if err := s.store.Purge(ctx, old.Info); err != nil {
			return err
		}
		if old, err = s.takeTurn(ctx); err != nil {
			return err
		}
	}
	s.torn = true
	if old.emptyDir() {
		j.undos = append(j.undos, s.withdraw)
	} else {
		defer func() {
			if err != nil {
				err = fmt.Errorf("%w; it is left incomplete, with no %s: run again with --overwrite", err, marker)
			}
		}()
	}
	inTheWay, stale := s.sortOut(old.entries)
	if err := s.removeMarker(ctx, old); err != nil {
		return err
	}
	if err := s.store.Purge(ctx, inTheWay...); err != nil {
		return err
	}
	if err := s.forEachUpload(func(u vfs.Upload) error { return u.Complete(ctx, true) }); err != nil {
		return err
	}
	if err := s.store.Purge(ctx, stale...); err != nil {
		return err
	}
	err = writeMarker(ctx, s.store, s.Path)
	s.torn = err != nil
	return err
}

// sortOut divides the old entries that no part simply replaces: some must go before the parts can appear.
func (s *storeStage) sortOut(old []vfs.Info) (inTheWay, stale []vfs.Info) {
	taken := map[string]bool{}
	for name := range s.uploads {
		first, _, _ := strings.Cut(name[len(s.Path)+1:], "/")
		taken[first] = true
	}
	for _, entry := range old {
		if !taken[entry.Name()] {
			stale = append(stale, entry)
		} else if entry.IsDir() || s.uploads[entry.Path] == nil {
			inTheWay = append(inTheWay, entry)
		}
	}
	return inTheWay, stale
}

func (s *storeStage) removeMarker(ctx context.Context, old occupant) error {
	if !old.whole() {
		return nil
	}
	return s.store.Purge(ctx, vfs.Info{Path: path.Join(s.Path, marker)})
}

// withdraw takes back a result that has replaced nothing.
func (s *storeStage) withdraw(ctx context.Context) error {
	s.torn = true
	if err := s.store.Purge(ctx, vfs.Info{Path: path.Join(s.Path, marker)}); err != nil {
		return err
	}
	var parts []vfs.Info
	for name := range s.uploads {
		parts = append(parts, vfs.Info{Path: name})
	}
	err := s.store.Purge(ctx, parts...)
	s.torn = err != nil
	return err
}

func (s *storeStage) forEachUpload(do func(vfs.Upload) error) error {
	var group errgroup.Group
	group.SetLimit(vfs.Parallelism)
	for _, upload := range s.uploads {
		group.Go(func() error { return do(upload) })
	}
	return group.Wait()
}

func (s *storeStage) Discard(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.uploads == nil {
		return
	}
	ctx, cancel := interrupt.Outliving(ctx, finishing) // an upload that is left behind is paid for
	defer cancel()
	_ = s.forEachUpload(func(u vfs.Upload) error { return u.Abort(ctx) })
	s.uploads = nil
	s.endTurn(ctx)
	s.removeWork(ctx, s.work, s.lock)
	_ = s.store.Prune(ctx, s.made...)
}

func (s *storeStage) endTurn(ctx context.Context) {
	if s.turn != nil && s.torn {
		_ = s.turn.Abandon(ctx) // or else it lapses
	} else if s.turn != nil {
		_ = s.turn.Release(ctx)
	}
}
