// Package flowtest tests jobs: rows go in, rows come out, and the test handles no files.
//
//	func TestWordcount(t *testing.T) {
//		flowtest.New(t, jobs.Wordcount).
//			Source("input", "to be or", "not to be").
//			Run().
//			Sink("output").Equals(flowtest.Row{"be", 2}, flowtest.Row{"not", 1}, flowtest.Row{"or", 1}, flowtest.Row{"to", 2})
//	}
//
// A source or a sink is named by the argument that holds its path, or else by the path as the job spells it. The job
// sees no other files, whatever its paths say and whatever Hadoop configuration the machine has.
//
// The job runs three times: in one process, and twice cut into the map and reduce stages of a cluster, through the
// encoding of the shuffle. Every check holds for all three, so what passes here passes there. The wording of an error
// or a trapped row depends on the stage that finds it, and is checked on the first run alone.
//
// # Rows
//
// Wherever rows are given, each is one of these, or a slice of them:
//
//	Row      a value for each column, in order; nil is null
//	string   a line of text, as it stands in the file; in a binary format or JSON lines, see below
//	struct   a field for each of some columns, matched as in package flow
//
// The columns that a struct lacks are null in a source, and are not compared in a sink. Sources and sinks go through
// the formats that the job declares, so in TSV and CSV an empty text is a null.
// A sink's checks take the two for one. In a
// binary format or JSON lines, a source's line of text is a JSON object, and a sink's is values between tabs.
package flowtest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/howdah-hadoop/howdah/flow"
	"github.com/howdah-hadoop/howdah/internal/exec"
	"github.com/howdah-hadoop/howdah/internal/formats"
	"github.com/howdah-hadoop/howdah/internal/mem"
	"github.com/howdah-hadoop/howdah/internal/plan"
	"github.com/howdah-hadoop/howdah/internal/runner"
	"github.com/howdah-hadoop/howdah/internal/sandbox"
	"github.com/howdah-hadoop/howdah/internal/stage"
)

// Test is a job with its arguments and sources.
type Test struct {
	t         testing.TB
	job       func(*flow.Flow)
	arguments []plan.Argument
	given     map[string]string
	sources   map[string][]any
	trap      string
}

// way is one way to run a job.
type way struct {
	name   string          // for messages
	stages *stage.Settings // or nil, for one process
}

var ways = []way{
	{},
	{" in map and reduce stages", &stage.Settings{Maps: 3, Reducers: 2, BroadcastBytes: -1}},
	{" in map and reduce stages with broadcast joins", &stage.Settings{Maps: 2, Reducers: 1}},
}

// New starts a test of a job.
func New(t testing.TB, job func(*flow.Flow)) *Test {
	return &Test{t: t, job: job, arguments: runner.Describe(job).Arguments, given: map[string]string{}, sources: map[string][]any{}}
}

// Arg gives one of the job's arguments a value. Those that name its sources and sinks need none.
func (j *Test) Arg(name string, value any) *Test {
	j.t.Helper()
	argument, found := j.argument(name)
	if !found {
		var names []string
		for _, a := range j.arguments {
			names = append(names, a.Name)
		}
		j.t.Fatalf("the job has no argument %q; it has %q", name, names)
	}
	if moment, ok := value.(time.Time); ok {
		value = moment.Format(time.RFC3339Nano)
	}
	j.given[argument.Name] = fmt.Sprint(value)
	return j
}

func (j *Test) argument(name string) (plan.Argument, bool) {
	for _, a := range j.arguments {
		if a.Name == name || slices.Contains(a.Aliases, name) {
			return a, true
		}
	}
	return plan.Argument{}, false
}

// Source adds rows to an input or a side file. With none, it is empty.
//
// Unless the first row is a line of text, the lines that the format skips are supplied, and so is its header if it
// declares columns. If it declares none, the header is the first row, or a struct's fields. A source of a binary
// format, or of JSON lines, that declares no columns takes them and their types from structs.
func (j *Test) Source(name string, rows ...any) *Test {
	j.sources[name] = append(j.sources[name], flatten(rows)...)
	return j
}

// Trap has the job go on past bad rows, as --trap does. [Result.Trapped] returns them.
func (j *Test) Trap() *Test {
	j.trap = "trap"
	return j
}

// Run runs the job, and ends the test if that fails.
func (j *Test) Run() *Result {
	j.t.Helper()
	result := &Result{test: j}
	for _, w := range ways {
		outcome, err := j.run(w)
		if err != nil {
			j.t.Fatalf("the job failed%s: %v", w.name, err)
		}
		result.outcomes = append(result.outcomes, outcome)
	}
	return result
}

// Fails runs the job, and checks that it fails with an error that has some text in it.
func (j *Test) Fails(text string) {
	j.t.Helper()
	for _, w := range ways {
		if _, err := j.run(w); err == nil {
			j.t.Errorf("the job succeeded%s, and should fail with %q", w.name, text)
			return
		} else if w.stages == nil && !strings.Contains(err.Error(), text) {
			j.t.Errorf("the job should fail with %q, and failed with: %v", text, err)
			return
		}
	}
}

// path returns the path in the job that a source's or a sink's name stands for.
func (j *Test) path(name string) string {
	a, found := j.argument(name)
	if !found {
		return name
	}
	if value, given := j.given[a.Name]; given {
		return value
	}
	if a.Default != "" {
		return a.Default
	}
	return a.Name
}

func (j *Test) run(w way) (*sandbox.Outcome, error) {
	draft, err := j.declare()
	if err != nil {
		return nil, err
	}
	sources := map[string]sandbox.Source{}
	for name, rows := range j.sources {
		sources[j.path(name)] = func(format formats.Spec) ([]byte, error) { return encode(rows, format) }
	}
	options := runner.Options{Resources: exec.Resources{Threads: 2, Memory: mem.DefaultLimit()}, Trap: j.trap}
	if w.stages != nil {
		options.Engine = func(ctx context.Context, work *stage.Work) (exec.Report, error) {
			return stage.InProcess(ctx, work, *w.stages)
		}
	}
	return sandbox.Run(j.t.Context(), draft, sources, options)
}

// declare lets each argument that holds a path and has no value stand for itself.
func (j *Test) declare() (*plan.Draft, error) {
	given := maps.Clone(j.given)
	for name := range j.sources {
		if a, found := j.argument(name); found {
			given[a.Name] = j.path(name)
		}
	}
	var missing []string
	for _, a := range j.arguments {
		if _, has := given[a.Name]; a.Required && !has {
			given[a.Name], missing = a.Name, append(missing, a.Name)
		}
	}
	draft, err := runner.Declare(j.job, given)
	if err != nil {
		return nil, err
	}
	for _, name := range missing {
		if holds, err := j.holdsPath(name, given); err != nil || !holds {
			return nil, fmt.Errorf("the argument %s needs a value: give it one with Arg, or rows with Source", name)
		}
	}
	return draft, nil
}

// holdsPath gives an argument a value that cannot be mistaken, and looks for it in the job's paths.
func (j *Test) holdsPath(name string, given map[string]string) (bool, error) {
	const mark = "\x00"
	probe := maps.Clone(given)
	probe[name] = mark
	draft, err := runner.Declare(j.job, probe)
	if err != nil {
		return false, err
	}
	paths := append(draft.Inputs(), draft.Outputs()...)
	return strings.Contains(strings.Join(paths, ""), mark), nil
}
