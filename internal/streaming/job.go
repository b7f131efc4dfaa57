// Package streaming runs Hadoop Streaming jobs, whose mappers and reducers are programs that read and write lines.
//
// A command line becomes the settings and the splits that Hadoop's launcher would make of it. On YARN, Hadoop's
// own classes then act on them. Locally this package does what those classes do, over extsort.
package streaming

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/howdah-hadoop/howdah/hdfsio"
	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/hadoop"
	"github.com/howdah-hadoop/howdah/internal/hadoop/conf"
	"github.com/howdah-hadoop/howdah/internal/mapreduce"
)

// Streams are what a path of - stands for, and where progress and the programs' own messages go.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// job is what both runners start from.
type job struct {
	*Options
	Streams
	cluster *hadoop.Cluster
	mounts  *hdfsio.Mounts

	settings        *conf.Conf        // the cluster's, with own over them
	own             map[string]string // what the options come to
	reducerCount    int
	cached, unpacks []mapreduce.File
	splits          []hdfsio.Split
	result          *hdfsio.Output // nil for standard output
}

// Run runs a job to its end. Its output appears whole or not at all.
func Run(ctx context.Context, o *Options, streams Streams) error {
	started := time.Now()
	if err := o.check(); err != nil {
		return err
	}
	cluster, mounts, err := o.mount()
	if err != nil {
		return err
	}
	defer mounts.Close()
	j := &job{Options: o, Streams: streams, cluster: cluster, mounts: mounts}
	if err := j.describe(); err != nil {
		return err
	}
	run := j.runOnYARN
	if o.runner == "local" {
		r, err := newLocalRun(j)
		if err != nil {
			return err
		}
		run = r.run
	}
	if j.splits, err = j.split(ctx); err != nil {
		return err
	}
	counters, err := j.publish(ctx, run)
	if err == nil && !o.quiet {
		j.summarise(counters, time.Since(started))
	}
	return err
}

func (j *job) publish(ctx context.Context, run func(context.Context) ([]mapreduce.Counter, error)) (counters []mapreduce.Counter, err error) {
	if j.output == "-" {
		return run(ctx)
	}
	if j.result, err = j.mounts.Stage(ctx, j.output, hdfsio.OutputOptions{Overwrite: j.overwrite, Inputs: j.inputs}); err != nil {
		return nil, err
	}
	defer j.result.Abort()
	if counters, err = run(ctx); err != nil {
		return nil, err
	}
	if err := j.adoptTaskOutput(ctx); err != nil {
		return nil, err
	}
	return counters, hdfsio.Commit(ctx, j.result)
}

// taskOutput is where tasks leave files for the result: on YARN their parts, and anywhere a program's side files.
func (j *job) taskOutput() string { return j.result.ScratchURI() + "/output" }

func (j *job) adoptTaskOutput(ctx context.Context) error {
	fsys, dir, err := j.mounts.Resolve(ctx, j.taskOutput())
	if err != nil {
		return err
	}
	files, err := fsys.List(ctx, dir, "")
	if err != nil && (!errors.Is(err, fs.ErrNotExist) || len(j.splits)+j.reducerCount > 0) {
		return err
	}
	for _, file := range files {
		if name := file.Name(); name != "_SUCCESS" && name != "_temporary" {
			if err := j.result.Adopt(ctx, fsys.URI()+file.Path, name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *job) summarise(counters []mapreduce.Counter, elapsed time.Duration) {
	text := fmt.Sprintf("streaming: %s and %s in %.2fs\n", batch.Plural(len(j.splits), "map"), batch.Plural(j.reducerCount, "reducer"), elapsed.Seconds())
	slices.SortFunc(counters, func(a, b mapreduce.Counter) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name))
	})
	for _, c := range counters {
		text += fmt.Sprintf("  %s, %s: %d\n", c.Group, c.Name, c.Value)
	}
	_, _ = io.WriteString(j.Err, text) // the result is committed, whatever becomes of this
}
