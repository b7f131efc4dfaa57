package commit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"time"

	"github.com/howdah-hadoop/howdah/internal/interrupt"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// finishing is how long publishing goes on after Ctrl-C: a rename whose outcome is unknown could not be undone.
const finishing = 10 * time.Second

// Publish makes every stage's result appear, or none. The caller discards the stages afterwards in either case.
func Publish(ctx context.Context, stages ...Stage) error {
	for _, s := range stages {
		if err := s.seal(ctx); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := interrupt.Outliving(ctx, finishing)
	defer cancel()
	var j journal
	for _, s := range stages {
		if err := s.publish(ctx, &j); err != nil {
			return j.rollBack(ctx, err)
		}
	}
	for _, finish := range slices.Concat(j.finish, j.irrevocable) {
		if err := finish(); err != nil {
			return j.rollBack(ctx, err)
		}
	}
	return nil
}

// seal completes the result and puts it on disk.
func (s *renameStage) seal(ctx context.Context) error {
	if s.SingleFile {
		return nil
	}
	if err := writeMarker(ctx, s.FS, s.Result()); err != nil {
		return s.failed(err)
	}
	return s.failed(syncDir(ctx, s.FS, s.Result()))
}

func writeMarker(ctx context.Context, fsys vfs.FS, dir string) error {
	w, err := fsys.Create(ctx, path.Join(dir, marker), vfs.CreateOptions{Overwrite: true})
	if err != nil {
		return err
	}
	return w.Close()
}

func syncDir(ctx context.Context, fsys vfs.FS, dir string) error {
	if syncer, ok := fsys.(vfs.Syncer); ok {
		if err := syncer.Sync(ctx, dir); !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}

func (s *renameStage) publish(ctx context.Context, j *journal) error {
	if s.inPlace {
		return s.publishInPlace(ctx, j)
	}
	if err := s.makeParents(ctx, j); err != nil {
		return err
	}
	var err error
	for range attempts {
		var old occupant
		if old, err = s.inspect(ctx); err != nil {
			return err
		}
		if err := s.mayReplace(old); err != nil {
			return err
		}
		// Either error means that another run got in between; look again.
		if err = s.replace(ctx, j, old); !errors.Is(err, fs.ErrExist) && !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return s.failed(err)
}

func (s *renameStage) makeParents(ctx context.Context, j *journal) error {
	for _, dir := range s.parents {
		if _, err := s.FS.Stat(ctx, dir); err == nil {
			continue
		}
		if err := s.FS.Mkdir(ctx, dir, 0o777, false); err != nil {
			return s.failed(err)
		}
		j.record(s, func(ctx context.Context) error {
			_ = s.FS.Remove(ctx, dir, false) // stays if another run has put something there
			return nil
		})
	}
	return nil
}

func (s *renameStage) replace(ctx context.Context, j *journal, old occupant) error {
	if !old.exists {
		return j.move(ctx, s, s.Result(), s.Path)
	}
	if s.SingleFile || s.modelled != old.ID {
		if err := s.inherit(ctx, old.Info, s.Result()); err != nil {
			return err
		}
	}
	if old.emptyDir() {
		return s.replaceEmpty(ctx, j, old.Info)
	}
	if exchanger, ok := s.FS.(vfs.Exchanger); ok {
		exchange := func(ctx context.Context) error { return exchanger.Exchange(ctx, s.Result(), s.Path) }
		if err := exchange(ctx); err == nil {
			j.record(s, exchange)
			j.finish = append(j.finish, func() error { return s.failed(syncDir(ctx, s.FS, path.Dir(s.Path))) })
			return nil
		} else if !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	return s.replaceInTwoSteps(ctx, j)
}

// replaceEmpty uses calls that fail if the directory has been filled meanwhile.
func (s *renameStage) replaceEmpty(ctx context.Context, j *journal, old vfs.Info) error {
	remake := func(ctx context.Context) error {
		if err := s.FS.Mkdir(ctx, s.Path, 0o700, false); err != nil {
			return err
		}
		if err := s.FS.Chown(ctx, s.Path, "", old.Group); err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
		return s.FS.Chmod(ctx, s.Path, old.Mode)
	}
	if s.SingleFile {
		if err := s.FS.Remove(ctx, s.Path, false); err != nil {
			return err
		}
		j.record(s, remake)
		return j.move(ctx, s, s.Result(), s.Path)
	}
	if err := s.FS.Rename(ctx, s.Result(), s.Path, true); err != nil {
		return err
	}
	j.record(s, remake)
	j.record(s, func(ctx context.Context) error { return s.FS.Rename(ctx, s.Path, s.Result(), false) })
	return nil
}

func (s *renameStage) replaceInTwoSteps(ctx context.Context, j *journal) error {
	aside := s.aside()
	if err := s.FS.Mkdir(ctx, path.Dir(aside), 0o700, true); err != nil {
		return err
	}
	// An earlier attempt may have moved a result aside and then lost the place to another run.
	if err := retire(ctx, s.FS, aside, s.Path); err != nil {
		return err
	}
	if err := s.FS.Rename(ctx, s.Path, aside, false); err != nil {
		return err
	}
	j.record(s, func(ctx context.Context) error { return restore(ctx, s.FS, aside, s.Path) })
	if err := j.move(ctx, s, s.Result(), s.Path); err != nil {
		return err
	}
	j.trash(ctx, s, aside)
	return nil
}

// journal remembers how to undo each step of a commit.
type journal struct {
	undos       []func(context.Context) error
	finish      []func() error // to run once every result is in place
	irrevocable []func() error // to run last, since they cannot be undone
}

// record adds a step. A stage that cannot be undone keeps its work directory for a later sweep.
func (j *journal) record(s *renameStage, undo func(context.Context) error) {
	j.undos = append(j.undos, func(ctx context.Context) error {
		if s.stranded {
			return nil
		}
		if err := undo(ctx); err != nil {
			s.stranded = true
			return fmt.Errorf("%s could not be put back as it was, and %s is kept: %w", s.Name, s.work, err)
		}
		return nil
	})
}

func (j *journal) move(ctx context.Context, s *renameStage, from, to string) error {
	if err := s.FS.Rename(ctx, from, to, false); err != nil {
		return err
	}
	j.record(s, func(ctx context.Context) error { return s.FS.Rename(ctx, to, from, false) })
	return nil
}

// trash arranges for the old result at aside to go to the trash, if there is one. Otherwise it goes with the stage.
func (j *journal) trash(ctx context.Context, s *renameStage, aside string) {
	j.finish = append(j.finish, func() error {
		place, err := vfs.MoveToTrash(ctx, s.FS, aside, s.Path)
		if err != nil {
			return s.failed(fmt.Errorf("moving the old result to the trash: %w", err))
		}
		if place != "" {
			j.record(s, func(ctx context.Context) error { return s.FS.Rename(ctx, place, aside, false) })
		}
		return s.failed(syncDir(ctx, s.FS, path.Dir(s.Path)))
	})
}

// rollBack undoes the steps and returns cause.
func (j *journal) rollBack(ctx context.Context, cause error) error {
	for _, undo := range slices.Backward(j.undos) {
		if err := undo(ctx); err != nil {
			cause = fmt.Errorf("%w; %w", cause, err)
		}
	}
	return cause
}
