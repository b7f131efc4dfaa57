package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/howdah-hadoop/howdah/hdfsio"
	"github.com/howdah-hadoop/howdah/internal/exec"
	"github.com/howdah-hadoop/howdah/internal/interrupt"
	"github.com/howdah-hadoop/howdah/internal/plan"
)

const (
	// blocksExpansion is a guess at how well the rows that stages hand over were compressed.
	blocksExpansion = 2
	// cleanUpTime is how long removing the tasks' files may hold up a run that was told to stop.
	cleanUpTime = 10 * time.Second
)

// Executor runs tasks somewhere. It is used concurrently.
type Executor interface {
	// Reach returns why tasks cannot use a path, or nil.
	Reach(uri string) error
	// Scratch names a private directory that tasks can reach. The driver makes it if need be, and removes it.
	Scratch(ctx context.Context) (uri string, err error)
	// Run runs a job's maps and then its reducers. It returns, in that order, the result of one attempt at each.
	// No task is running any more when it returns.
	Run(ctx context.Context, job *Job) ([]Result, error)
}

// Job is a stage that is ready to run.
type Job struct {
	Title   string
	Program Program
	Maps    []Task
	// Dir is an empty directory for the executor's own use.
	Dir string
	// Places names what the tasks use besides their shares.
	Places []string
}

// driver is one run of a graph.
type driver struct {
	*Work
	*graph
	executor Executor
	settings Settings
	scratch  string
	results  [][]Result // by stage
}

// Run runs the work's stages, each as soon as those that it reads from are done, and then hands the rows to the
// outputs. Whatever the end, it leaves no files of its own.
func Run(ctx context.Context, work *Work, executor Executor, settings Settings) (report exec.Report, err error) {
	if err := checkInputs(work.Plan, executor); err != nil {
		return report, err
	}
	d := &driver{Work: work, graph: cut(work.Plan, settings), executor: executor, settings: settings}
	if d.scratch, err = d.chooseScratch(ctx); err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, d.cleanUp(ctx)) }()
	if err := d.runStages(ctx); err != nil {
		return report, err
	}
	for _, result := range slices.Concat(d.results...) {
		report.Add(result.Report)
	}
	return report, d.deliver(ctx)
}

func checkInputs(p plan.Plan, executor Executor) error {
	for _, scan := range plan.Ops[*plan.Scan](p) {
		if scan.Path == plan.Standard {
			return executor.Reach(plan.Standard)
		}
		for _, file := range scan.Files {
			if err := executor.Reach(file.URI); err != nil {
				return err
			}
		}
	}
	return nil
}

// staged returns a Write's output if tasks can write next to it, or nil.
func (d *driver) staged(write *plan.Write) *hdfsio.Output {
	_, isHandover := d.handovers[write]
	if output := d.Outputs[write.Path]; !isHandover && output != nil && d.executor.Reach(output.ScratchURI()) == nil {
		return output
	}
	return nil
}

// chooseScratch prefers an output's own place, where a later run clears up even after one that was killed.
func (d *driver) chooseScratch(ctx context.Context) (string, error) {
	for _, write := range plan.Ops[*plan.Write](d.Plan) {
		if output := d.staged(write); output != nil {
			return output.ScratchURI() + "/stages", nil
		}
	}
	return d.executor.Scratch(ctx)
}

func (d *driver) cleanUp(ctx context.Context) error {
	ctx, cancel := interrupt.Outliving(ctx, cleanUpTime)
	defer cancel()
	fsys, dir, err := d.Env.Mounts.Resolve(ctx, d.scratch)
	if err == nil {
		err = fsys.Remove(ctx, dir, true)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("removing the intermediate files: %w", err)
	}
	return nil
}

func (d *driver) runStages(ctx context.Context) error {
	d.results = make([][]Result, len(d.stages))
	done, failures := make([]chan struct{}, len(d.stages)), make([]error, len(d.stages))
	group, ctx := errgroup.WithContext(ctx)
	for i, s := range d.stages {
		done[i] = make(chan struct{})
		var awaited []chan struct{}
		for j, other := range d.stages[:i] {
			if d.follows(s, other) {
				awaited = append(awaited, done[j])
			}
		}
		group.Go(func() error {
			for _, other := range awaited {
				select {
				case <-other:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
			if failures[i] = d.runStage(ctx, i); failures[i] == nil {
				close(done[i])
			}
			return failures[i]
		})
	}
	err, interrupted := group.Wait(), func(err error) bool { return errors.Is(err, context.Canceled) }
	if interrupted(err) { // the user must still hear of a stage that could not be stopped
		return cmp.Or(errors.Join(slices.DeleteFunc(failures, interrupted)...), err)
	}
	return err
}

func (d *driver) runStage(ctx context.Context, i int) error {
	job, err := d.prepare(ctx, i)
	if err != nil {
		return err
	}
	if d.results[i], err = d.executor.Run(ctx, job); err != nil {
		return err
	}
	for number, write := range plan.Ops[*plan.Write](d.stages[i].last()) {
		files := slices.DeleteFunc(filesOf(d.results[i], number), func(file hdfsio.File) bool { return file.Size == 0 })
		for _, scan := range d.handovers[write] {
			scan.Files, scan.Estimate = files, 0
			scan.Estimate = scan.Size() * (blocksExpansion - 1)
		}
	}
	return nil
}

// filesOf lists the files of a stage's Write of a number, in order.
func filesOf(results []Result, write int) (files []hdfsio.File) {
	for _, result := range results {
		if len(result.Files) > 0 {
			files = append(files, result.Files[write]...)
		}
	}
	return files
}

// prepare decides a stage's tasks, now that the size of its input is known.
func (d *driver) prepare(ctx context.Context, i int) (_ *Job, err error) {
	s, sources := d.stages[i], divided(d.stages[i].maps.Sinks...)
	job := &Job{Title: d.title(i)}
	program, mostMaps := &job.Program, s.parts()
	if s.shuffles() {
		mostMaps, program.Reducers.Tasks = 0, 1
		if !s.single {
			program.Reducers.Tasks = cmp.Or(s.parts(), d.settings.reducers(totalWeight(sources, 0)))
		}
	}
	job.Maps = pack(sources, d.settings, mostMaps)
	program.Maps.Tasks = len(job.Maps)
	if program.Reducers.Tasks > 1 {
		if err := d.route(ctx, s, program.Reducers.Tasks); err != nil {
			return nil, err
		}
	}
	if program.Maps.Plan, err = withoutDividedFiles(s.maps); err != nil {
		return nil, err
	}
	if program.Reducers.Plan, err = s.reducers.MarshalBinary(); err != nil {
		return nil, err
	}
	for _, n := range append(s.maps.Nodes(), s.reducers.Nodes()...) {
		if scan, ok := n.Op.(*plan.Scan); ok && !slices.Contains(sources, n) {
			for _, file := range scan.Files {
				job.Places = append(job.Places, file.URI)
			}
		}
	}
	return job, d.makeDirs(ctx, i, job)
}

// makeDirs makes every directory that a job's tasks write in. They make none, so a stray one cannot bring any back.
func (d *driver) makeDirs(ctx context.Context, i int, job *Job) error {
	name := fmt.Sprintf("/%d-", i+1)
	job.Dir = d.scratch + name + "tasks"
	dirs := []string{job.Dir}
	if d.Env.Trap != nil {
		job.Program.TrapDir = d.scratch + name + "traps"
		dirs = append(dirs, job.Program.TrapDir)
	}
	for number, write := range plan.Ops[*plan.Write](d.stages[i].last()) {
		dir := Dir{URI: d.scratch}
		if output := d.staged(write); output != nil {
			dir.URI = output.ScratchURI() // a rename cannot leave a file system or an encryption zone
		}
		_, dir.Handover = d.handovers[write]
		dir.URI += fmt.Sprint(name, number)
		job.Program.Dirs, dirs = append(job.Program.Dirs, dir), append(dirs, dir.URI)
	}
	job.Places = append(job.Places, dirs...)
	for _, uri := range dirs {
		fsys, dir, err := d.Env.Mounts.Resolve(ctx, uri)
		if err == nil {
			err = fsys.Mkdir(ctx, dir, 0o700, true)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
