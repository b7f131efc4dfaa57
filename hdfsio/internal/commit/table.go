package commit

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

	"github.com/howdah-hadoop/howdah/internal/interrupt"
	"github.com/howdah-hadoop/howdah/internal/partition"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// tableStage is a partitioned result. A new table appears by one rename. In one that exists, each partition is published
// as a result of its own, all from one work directory.
type tableStage struct {
	*renameStage
	root string // of the result, which a late Create needs even after Discard

	mu         sync.Mutex
	partitions map[string]*renameStage // by their paths in the table
}

// prepareTable puts the work directory inside a table that exists, whose permissions and zone the partitions are to have.
func (s *renameStage) prepareTable(ctx context.Context, home string) error {
	old, err := s.inspectTable(ctx)
	if err == nil {
		err = s.sweep(ctx, old.works)
	}
	if err != nil {
		return err
	}
	if old.exists {
		home = s.Path
	}
	return s.failed(s.claim(ctx, home))
}

func (t Target) inspectTable(ctx context.Context) (occupant, error) {
	if err := t.checkLayout(ctx); err != nil {
		return occupant{}, err
	}
	return t.inspect(ctx)
}

// checkLayout follows one branch of the target down, and fails unless the new partitions would lie beside their like.
func (t Target) checkLayout(ctx context.Context) error {
	dir := t.Path
	for _, key := range t.PartitionKeys {
		now, err := look(ctx, t.FS, dir)
		if err != nil || !now.exists {
			return t.failed(err)
		}
		entries := slices.DeleteFunc(now.entries, isHidden)
		stranger := slices.IndexFunc(entries, func(entry vfs.Info) bool {
			name, ok := partition.Parse(entry.Name())
			return !ok || name.Key != key || !entry.IsDir()
		})
		switch {
		case !now.IsDir():
			return t.misfit("it is a file")
		case stranger >= 0:
			return t.misfit("it holds " + entries[stranger].Path[len(t.Path)+1:])
		case len(entries) == 0:
			return nil
		}
		dir = entries[0].Path
	}
	_, err := t.lookAtPartition(ctx, dir)
	return err
}

func isHidden(entry vfs.Info) bool { return strings.ContainsAny(entry.Name()[:1], "_.") }

func (t Target) misfit(why string) error {
	return t.refuse(fmt.Sprintf("already exists and is not partitioned by %s (%s): remove it or choose another path",
		strings.Join(t.PartitionKeys, ", "), why))
}

func (t Target) lookAtPartition(ctx context.Context, dir string) (occupant, error) {
	old, err := look(ctx, t.FS, dir)
	if deeper := slices.IndexFunc(old.entries, func(entry vfs.Info) bool { return entry.IsDir() && !isHidden(entry) }); deeper >= 0 {
		return old, t.misfit("it holds " + old.entries[deeper].Path[len(t.Path)+1:])
	}
	return old, t.failed(err)
}

// partition returns the target of a directory that is named relative to a table.
func (t Target) partition(dir string) Target {
	return Target{FS: t.FS, Path: path.Join(t.Path, dir), Name: strings.TrimSuffix(t.Name, "/") + "/" + dir, Overwrite: t.Overwrite, within: dir}
}

// checkPartitions finds what would be refused before anything has moved.
func (t Target) checkPartitions(ctx context.Context, dirs []string) error {
	if err := t.checkLayout(ctx); err != nil {
		return err
	}
	for _, dir := range dirs {
		one := t.partition(dir)
		_, real, err := vfs.Real(ctx, t.FS, one.Path)
		if err != nil {
			return one.failed(err)
		} else if real != one.Path {
			return one.refuse("leads through a symbolic link, which a partitioned write does not follow")
		}
		old, err := t.lookAtPartition(ctx, one.Path)
		if err != nil {
			return err
		}
		if err := one.mayOverwrite(old); err != nil {
			return err
		}
	}
	return nil
}

func (s *tableStage) Create(ctx context.Context, name string) (io.WriteCloser, error) {
	if err := s.makePartitionOf(ctx, name); err != nil {
		return nil, err
	}
	return s.renameStage.Create(ctx, name)
}

func (s *tableStage) Adopt(ctx context.Context, from, to string) error {
	if err := s.makePartitionOf(ctx, to); err != nil {
		return err
	}
	return s.renameStage.Adopt(ctx, from, to)
}

// makePartitionOf makes one level at a time, so that a late call cannot bring a discarded work directory back.
func (s *tableStage) makePartitionOf(ctx context.Context, file string) error {
	s.mu.Lock()
	dir := strings.TrimPrefix(path.Dir(file), s.root+"/")
	s.partitions[dir] = &renameStage{Target: s.partition(dir), FS: s.FS, work: s.work}
	s.mu.Unlock()
	for _, level := range levels(s.root, dir) {
		if err := s.FS.Mkdir(ctx, level, 0o777, false); err != nil {
			return err
		}
	}
	return nil
}

// levels lists the directories that lead from root down to dir, dir last.
func levels(root, dir string) (all []string) {
	for name := range strings.SplitSeq(dir, "/") {
		root = path.Join(root, name)
		all = append(all, root)
	}
	return all
}

func (s *tableStage) seal(ctx context.Context) error {
	synced := map[string]bool{}
	for dir := range s.partitions {
		for _, level := range slices.DeleteFunc(levels(s.Result(), dir), func(level string) bool { return synced[level] }) {
			if err := syncDir(ctx, s.FS, level); err != nil {
				return s.failed(err)
			}
			synced[level] = true
		}
	}
	return s.renameStage.seal(ctx)
}

func (s *tableStage) publish(ctx context.Context, j *journal) error {
	if path.Dir(s.work) != s.Path {
		if err := s.makeParents(ctx, j); err != nil {
			return err
		}
		if err := j.move(ctx, s.renameStage, s.Result(), s.Path); !errors.Is(err, fs.ErrExist) {
			return s.failed(err)
		}
	}
	dirs := slices.Sorted(maps.Keys(s.partitions))
	if err := s.checkPartitions(ctx, dirs); err != nil {
		return err
	}
	for _, dir := range dirs {
		one := s.partitions[dir]
		one.parents = levels(s.Path, dir)[:len(s.PartitionKeys)-1]
		if err := one.publish(ctx, j); err != nil {
			return err
		}
	}
	if err := j.move(ctx, s.renameStage, path.Join(s.Result(), marker), path.Join(s.Path, marker)); !errors.Is(err, fs.ErrExist) {
		return s.failed(err)
	}
	return nil
}

func (s *tableStage) Discard(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, one := range s.partitions {
		s.stranded = s.stranded || one.stranded
	}
	s.renameStage.Discard(ctx)
}

// storeTable is a partitioned result in an object store. Each partition is published as a result of its own.
type storeTable struct {
	*storeStage
	partitions []*storeStage
}

func (s *storeTable) publish(ctx context.Context, j *journal) error {
	uploads := map[string]map[string]vfs.Upload{}
	for name, upload := range s.uploads {
		dir := path.Dir(name)[len(s.Path)+1:]
		if uploads[dir] == nil {
			uploads[dir] = map[string]vfs.Upload{}
		}
		uploads[dir][name] = upload
	}
	dirs := slices.Sorted(maps.Keys(uploads))
	if err := s.checkPartitions(ctx, dirs); err != nil {
		return err
	}
	for _, dir := range dirs {
		one := &storeStage{Target: s.partition(dir), store: s.store, uploads: uploads[dir]}
		s.partitions = append(s.partitions, one)
		if err := one.publish(ctx, j); err != nil {
			return err
		}
	}
	j.irrevocable = append(j.irrevocable, func() error { return s.failed(writeMarker(ctx, s.store, s.Path)) })
	return nil
}

func (s *storeTable) Discard(ctx context.Context) {
	afterwards, cancel := interrupt.Outliving(ctx, finishing)
	defer cancel()
	for _, one := range s.partitions {
		one.endTurn(afterwards)
	}
	s.partitions = nil
	s.storeStage.Discard(ctx)
}
