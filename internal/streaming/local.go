package streaming

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/howdah-hadoop/howdah/internal/cli"
	"github.com/howdah-hadoop/howdah/internal/codec"
	"github.com/howdah-hadoop/howdah/internal/extsort"
	"github.com/howdah-hadoop/howdah/internal/mapreduce"
	"github.com/howdah-hadoop/howdah/internal/mem"
	"github.com/howdah-hadoop/howdah/internal/progress"
	"github.com/howdah-hadoop/howdah/internal/spill"
)

// localRun is a job whose programs are children of this process.
type localRun struct {
	*job
	mapProgram, combineProgram, reduceProgram *program // nil where there is none
	mapOutput, reduceOutput                   lineFormat
	shuffle                                   *shuffle
	compression                               *codec.Codec
	reporter                                  *reporter

	id          string
	environment []string
	workspace   *workspace
	budget      *mem.Budget
	spills      *spill.Dir
	sorter      *extsort.Sorter

	read, reduced atomic.Int64 // bytes, for the progress line
}

// newLocalRun reads the settings, and refuses those that only Hadoop's own classes can follow.
func newLocalRun(j *job) (*localRun, error) {
	if err := j.refuseJava(); err != nil {
		return nil, err
	}
	r := &localRun{job: j, reporter: &reporter{
		prefix: []byte(cmp.Or(j.settings.Get("stream.stderr.reporter.prefix"), "reporter:")),
		out:    j.Err, counters: map[mapreduce.Counter]int64{},
	}}
	newProgram := func(role, command string) *program {
		if command == "" {
			return nil
		}
		return &program{role: role, command: command, lenient: !j.settings.Bool("stream.non.zero.exit.is.failure", true)}
	}
	r.mapProgram, r.combineProgram, r.reduceProgram = newProgram("mapper", j.mapper), newProgram("combiner", j.combiner), newProgram("reducer", j.reducer)
	var errs [4]error
	r.mapOutput, errs[0] = j.outputOf("map")
	r.reduceOutput, errs[1] = j.outputOf("reduce")
	r.shuffle, errs[2] = newShuffle(j)
	if j.settings.Bool("mapreduce.output.fileoutputformat.compress", false) {
		r.compression, errs[3] = codec.ByName(cmp.Or(j.settings.Get("mapreduce.output.fileoutputformat.compress.codec"), "deflate"))
		if errs[3] == nil {
			errs[3] = r.compression.CheckWritable()
		}
	}
	return r, cmp.Or(errs[:]...)
}

func (j *job) refuseJava() error {
	followed := map[string][]string{
		mapperKey:      {identityMapper},
		combinerKey:    {streamingPackage + "PipeCombiner", aggregateCombiner, identityReducer},
		reducerKey:     {identityReducer, aggregateReducer},
		inputFormatKey: {textInput, keyValueInput, nLineInput},
		partitionerKey: {hashPartitioner},
		comparatorKey:  {textClass + "$Comparator"},

		"mapreduce.job.output.group.comparator.class":     nil,
		"mapreduce.input.linerecordreader.line.maxlength": nil,
		"stream.recordreader.class":                       nil,
		"textinputformat.record.delimiter":                nil,
	}
	for _, pipe := range pipes {
		followed["stream."+pipe] = []string{"text"}
	}
	var refused []string
	for key, values := range followed {
		value, _ := j.settings.Lookup(key)
		if value != "" && !slices.Contains(values, strings.TrimSpace(value)) && !isFieldClass(value, "Partitioner") && !isFieldClass(value, "Comparator") {
			refused = append(refused, fmt.Sprintf("%s=%q", key, value))
		}
	}
	if format := className(j.outputFormat); format != "" && format != textOutput {
		refused = append(refused, "-outputformat "+format)
	}
	if len(refused) > 0 {
		return cli.Usagef("%s needs Hadoop's own Java classes: use --run yarn", slices.Min(refused))
	}
	return nil
}

func (r *localRun) run(ctx context.Context) (_ []mapreduce.Counter, err error) {
	if r.workspace, err = r.makeWorkspace(ctx); err != nil {
		return nil, err
	}
	defer r.workspace.remove()
	if err := cmp.Or(r.findPrograms(), r.makeTaskOutput(ctx)); err != nil {
		return nil, err
	}
	r.describeEnvironment()
	limit := int64(r.memory)
	if limit == 0 {
		limit = mem.DefaultLimit()
	}
	r.budget, r.spills = mem.NewBudget(limit), spill.NewDir(r.tmp)
	defer r.spills.Close()
	r.sorter = extsort.New(r.budget, r.spills)
	defer r.sorter.Close()

	var input int64
	for _, split := range r.splits {
		input += split.End - split.Start
	}
	err = r.phase(ctx, "map", len(r.splits), func() (int64, int64) { return min(r.read.Load(), input), input }, (*worker).runMap)
	if err == nil {
		err = r.sorter.Finish(ctx)
	}
	if err == nil {
		r.reduced.Store(0) // combiners have counted too
		err = r.phase(ctx, "reduce", r.reducerCount, func() (int64, int64) { return r.reduced.Load(), 0 }, (*worker).runReduce)
	}
	return r.reporter.totals(), err
}

func (r *localRun) findPrograms() error {
	dir, err := os.Getwd()
	if len(r.workspace.links) > 0 {
		dir, err = r.workspace.shipped(), nil
	}
	for _, p := range []*program{r.mapProgram, r.combineProgram, r.reduceProgram} {
		if p != nil && err == nil {
			err = p.find(dir)
		}
	}
	return err
}

func (r *localRun) makeTaskOutput(ctx context.Context) error {
	if r.result == nil {
		return nil
	}
	fsys, dir, err := r.mounts.Resolve(ctx, r.taskOutput())
	if err != nil {
		return err
	}
	return fsys.Mkdir(ctx, dir, private, true)
}

// phase runs the maps or the reducers, on as many workers as there are threads.
func (r *localRun) phase(ctx context.Context, name string, tasks int, read func() (done, total int64), run func(*worker, context.Context, int) error) error {
	if !r.quiet && tasks > 0 {
		defer progress.Start(r.Err, name, read)()
	}
	workers := cmp.Or(r.threads, runtime.GOMAXPROCS(0))
	writesParts := name == "reduce" || r.reducerCount == 0
	if writesParts && r.result == nil {
		workers = 1 // the parts follow each other on standard output
	}
	var started atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(workers, tasks) {
		group.Go(func() error {
			w := newWorker(r)
			for i := int(started.Add(1)) - 1; i < tasks; i = int(started.Add(1)) - 1 {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := run(w, ctx, i); err != nil {
					return fmt.Errorf("%s task %d: %w", name, i, err)
				}
			}
			if writesParts {
				return nil // it has added nothing to the sort, which others may be reading
			}
			return w.sorted.Close()
		})
	}
	return group.Wait()
}
