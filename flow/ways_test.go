package flow_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/howdah-hadoop/howdah/flow"
	"github.com/howdah-hadoop/howdah/format"
	"github.com/howdah-hadoop/howdah/hdfsio"
	"github.com/howdah-hadoop/howdah/internal/exec"
	"github.com/howdah-hadoop/howdah/internal/hadoop"
	"github.com/howdah-hadoop/howdah/internal/hadoop/conf"
	"github.com/howdah-hadoop/howdah/internal/runner"
	"github.com/howdah-hadoop/howdah/internal/stage"
)

// way is how a flow is run. None of it may change the rows.
type way struct {
	exec.Resources
	parts  int
	single bool // each output is one file
	staged bool
	stages stage.Settings
}

const plenty = 1 << 30

// ways returns one with plenty of memory, one with next to none, and one through the stage cuts.
func (g *generator) ways() []way {
	resources := func(memory int64) exec.Resources {
		return exec.Resources{
			Threads: pick(g, 1, 2, 3, 8), Memory: memory, ChunkSize: pick(g, 0, 0, 64+g.IntN(200), 4096),
			SplitSize: pick(g, 0, int64(1+g.shape.rows*(2+g.IntN(20)))),
		}
	}
	tiny := int64(pick(g, 4<<10, 32<<10, 256<<10) * (1 + g.shape.rows/2000))
	parts := pick(g, 0, 0, 0, 2)
	return []way{
		{Resources: resources(plenty), parts: pick(g, 0, 0, 3)},
		{Resources: resources(tiny), single: g.IntN(3) == 0},
		{Resources: resources(pick(g, plenty, plenty, tiny)), parts: parts, single: parts == 0 && g.IntN(3) == 0, staged: true, stages: stage.Settings{
			Maps: g.IntN(4), Reducers: pick(g, 0, 2, 3, 3), BroadcastBytes: pick[int64](g, 0, -1, -1, 2000),
		}},
	}
}

func (w way) options(tmp string) runner.Options {
	options := runner.Options{Resources: w.Resources, Parts: w.parts, Mounts: hdfsio.New(&hadoop.Cluster{Conf: conf.New()}, hdfsio.Local)}
	if options.Tmp = tmp; w.staged {
		options.Engine = func(ctx context.Context, work *stage.Work) (exec.Report, error) {
			return stage.InProcess(ctx, work, w.stages)
		}
	}
	return options
}

func (w way) output(dir string, number int) string {
	return filepath.Join(dir, strconv.Itoa(number)+strings.Repeat(".tsv", count(w.single)))
}

// job writes each table's pipe to the output of its number.
func (w way) job(tables []*table) func(*flow.Flow) {
	return func(f *flow.Flow) {
		pipes := map[*table]*flow.Pipe{}
		for _, t := range ancestry(tables, nil) {
			pipes[t] = t.build(f, each(t.inputs, func(input *table) *flow.Pipe { return pipes[input] }))
			if i := slices.Index(tables, t); i >= 0 {
				pipes[t] = pipes[t].Write(w.output(f.Arg("dir"), i), format.TSV())
			}
		}
	}
}

// written is the lines of each part of a result.
type written [][]string

// run runs one flow that writes all the tables.
func (w way) run(ctx context.Context, tables ...*table) (results []written, stats runner.Stats, err error) {
	dir := must(os.MkdirTemp("", "howdah-flow-test-"))
	defer os.RemoveAll(dir)
	options := w.options(dir)
	defer options.Mounts.Close()
	if slices.ContainsFunc(ancestry(tables, nil), func(t *table) bool { return t.needsTrap }) {
		options.Trap = dir + "/trap"
	}
	draft, err := runner.Declare(w.job(tables), map[string]string{"dir": dir})
	if err == nil {
		stats, err = runner.Run(ctx, draft, options)
	}
	for i := 0; i < len(tables) && err == nil; i++ {
		results = append(results, tables[i].read(w.output(dir, i)+strings.Repeat("/part-*", count(!w.single))))
	}
	return results, stats, err
}

// mustRun runs any job.
func (w way) mustRun(t *testing.T, job func(*flow.Flow), given map[string]string) runner.Stats {
	t.Helper()
	options := w.options(t.TempDir())
	defer options.Mounts.Close()
	stats, err := runner.Run(t.Context(), must(runner.Declare(job, given)), options)
	if err != nil {
		t.Fatalf("%v\nwith %+v", err, w)
	}
	return stats
}

// read returns the lines of the files that a glob matches, as the model spells them.
func (t *table) read(glob string) written {
	return each(must(filepath.Glob(glob)), func(part string) []string {
		return each(slices.Collect(strings.Lines(string(must(os.ReadFile(part))))), t.tidy)
	})
}

func (t *table) tidy(line string) string {
	fields := strings.Split(strings.TrimPrefix(strings.TrimSuffix(line, "\n"), `\N`), "\t")
	for i := range min(len(fields), len(t.columns)) {
		fields[i] = tidy(fields[i], t.columns[i].kind)
	}
	return strings.Join(fields, "\t")
}

// differences says how a result is not the table, or nothing.
func (t *table) differences(parts written) string {
	want, got := each(t.rows, row.line), slices.Concat(parts...)
	surplus := map[string]int{}
	for _, line := range got {
		surplus[line]++
	}
	for _, line := range want {
		surplus[line]--
	}
	missing, extra := only(want, func(line string) bool { return surplus[line] < 0 }), only(got, func(line string) bool { return surplus[line] > 0 })
	if len(missing)+len(extra) > 0 {
		return fmt.Sprintf("%d rows of %v, and should have %d\nmissing    %.200q\nunexpected %.200q",
			len(got), t.columns, len(want), missing[:min(len(missing), 3)], extra[:min(len(extra), 3)])
	}
	for _, part := range map[order]written{withinParts: parts, acrossParts: {got}}[t.written] {
		rest := want
		for i, line := range part {
			at := slices.Index(rest, line)
			if at < 0 {
				return fmt.Sprintf("the right rows, but %.200q after %.200q", line, part[i-1])
			}
			rest = rest[at+1:]
		}
	}
	return ""
}

// check runs a flow that writes the tables in each of a few ways, and compares what it writes with them.
func (g *generator) check(tables ...*table) {
	g.t.Helper()
	var trapped, calls int64
	unmatched := false
	for _, t := range ancestry(tables, nil) {
		trapped, calls, unmatched = trapped+int64(t.trapped), calls+int64(t.calls), unmatched || t.unmatched
	}
	for _, w := range g.ways() {
		results, stats, err := w.run(g.t.Context(), tables...)
		if err != nil && unmatched && strings.Contains(err.Error(), "no key of the join matches") {
			continue
		}
		if err != nil {
			g.t.Fatalf("%v\non %s with %+v, of\n%s", err, g.shape.name, w, describe(tables))
		}
		if stats.BadRows != trapped || stats.Counters["calls"] != calls {
			g.t.Fatalf("%d rows are trapped and %d calls counted, not %d and %d\non %s with %+v, of\n%s",
				stats.BadRows, stats.Counters["calls"], trapped, calls, g.shape.name, w, describe(tables))
		}
		for i, t := range tables {
			if differences := t.differences(results[i]); differences != "" {
				g.t.Fatalf("%s has %s\non %s with %+v, of\n%s", t.recipe, differences, g.shape.name, w, describe(tables))
			}
		}
	}
}
