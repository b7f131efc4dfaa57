package flow_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/howdah-hadoop/howdah/flow"
	"github.com/howdah-hadoop/howdah/flowtest"
	"github.com/howdah-hadoop/howdah/format"
	"github.com/howdah-hadoop/howdah/internal/exec"
	"github.com/howdah-hadoop/howdah/internal/plan"
	"github.com/howdah-hadoop/howdah/internal/runner"
	"github.com/howdah-hadoop/howdah/internal/stage"
	"github.com/howdah-hadoop/howdah/jobs"
)

// locationsByUnique is the built-in job as a user of Cascading would write it.
func locationsByUnique(count flow.Aggregate) func(*flow.Flow) {
	return func(f *flow.Flow) {
		users := f.Read(f.Arg("users"), format.TSV("id", "email", "language", "location"))
		sales := f.Read(f.Arg("transactions"), format.TSV("transaction_id", "product_id", "user_id", "purchase_amount:decimal", "item_description"))
		sales.LeftJoin(users, flow.On("user_id", "id")).
			Project("product_id", "location").
			Unique().
			GroupBy("product_id").
			Aggregate(count.As("count_distinct_location")).
			Write(f.Arg("output"), format.TSV())
	}
}

// explain returns the plan of a job, whose arguments are files with some content. Given settings, it adds the stages.
func explain(t *testing.T, job func(*flow.Flow), files map[string]string, stages ...stage.Settings) string {
	t.Helper()
	dir := t.TempDir()
	given := map[string]string{"output": dir + "/output"}
	for name, content := range files {
		given[name] = filepath.Join(dir, name)
		must(0, os.WriteFile(given[name], []byte(content), 0o666))
	}
	options := way{}.options(dir)
	defer options.Mounts.Close()
	if len(stages) > 0 {
		options.Stages = func(p plan.Plan) []plan.Titled { return stage.Explain(p, stages[0]) }
	}
	plans := must(runner.Explain(t.Context(), must(runner.Declare(job, given)), options))
	plans[0].Title = ""
	return strings.ReplaceAll(plan.Text(plans), dir+"/", "")
}

func TestCountingUniqueRowsHasThePlanOfCountDistinct(t *testing.T) {
	files := map[string]string{"users": "1\ta\tEN\tUS\n", "transactions": "1\t1\t1\t300\ta jumper\n"}
	want := explain(t, jobs.Locations, files)
	for _, count := range []flow.Aggregate{flow.Count("location"), flow.Count()} {
		if got := explain(t, locationsByUnique(count), files); got != want {
			t.Errorf("the plan is%s\nand should be%s", got, want)
		}
	}
	if unread := regexp.MustCompile(`email|purchase_amount|#`).FindString(want); unread != "" {
		t.Errorf("the plan carries %s, which nothing reads:%s", unread, want)
	}
}

func TestCountingUniqueRowsCountsANullAsCascadingDoes(t *testing.T) {
	for count, want := range map[*flow.Aggregate]int{new(flow.Count()): 1, new(flow.Count("location")): 0} {
		flowtest.New(t, locationsByUnique(*count)).Source("users", "1\ta\tEN\tUS").Source("transactions", "1\tp\t1\t3\tx", "2\tq\t9\t3\tx").
			Run().Sink("output").Equals(flowtest.Row{"p", 1}, flowtest.Row{"q", want})
	}
}

// Both ways to write the job give what a join through a map does, and read each line once, wherever a boundary falls.
func TestLocationsAgreeWithTheModel(t *testing.T) {
	eachSeed(t, 24, func(g *generator) {
		texts := func(names ...string) *table {
			made := &table{columns: each(names, func(name string) column { return column{name, text} })}
			for i := range g.IntN(min(g.shape.rows, 300) + 1) {
				made.rows = append(made.rows, row{g.value(text), g.value(text), g.value(text), g.value(text), int64(i)})
			}
			return made
		}
		users, sales := texts("id", "email", "language", "location"), texts("transaction_id", "product_id", "user_id", "amount", "item")
		users.rows = each(users.rows, func(r row) row { return row{r[0], r[4], r[1], r[2]} })
		sales.rows = each(sales.rows, func(r row) row { return row{r[0], r[1], r[2], r[4], r[3]} })
		want := sales.join(leftJoin, users, sales.columns[2:3], users.columns[:1]).
			groupBy(sales.columns[1]).aggregate(g.name, countDistinct(users.columns[3]))
		given := map[string]string{"users": g.files(users.rows), "transactions": g.files(sales.rows)}
		for i, w := range g.ways() {
			w.single, w.SplitSize = false, cmp.Or(pick[int64](g, 0, 61, 128, 257), w.SplitSize)
			given["output"] = g.t.TempDir()
			stats := w.mustRun(g.t, []func(*flow.Flow){jobs.Locations, locationsByUnique(flow.Count("location"))}[(g.number+i)%2], given)
			if differences := want.differences(want.read(given["output"] + "/part-*")); differences != "" {
				g.t.Errorf("%s\non %s with %+v", differences, g.shape.name, w)
			}
			if lines := len(users.rows) + len(sales.rows); stats.RowsRead != int64(lines) {
				g.t.Errorf("%d of %d lines are read on %s with %+v", stats.RowsRead, lines, g.shape.name, w)
			}
		}
	})
}

func TestEachLineIsReadOnceWhereverABoundaryFalls(t *testing.T) {
	const content = "\ufeffa\t1\r\nbb\t2\n\r\nccc\t3\rd\t4\r\n\ne\t5\r\r\nthe longest line of all\t6\r\nf\t7"
	in := filepath.Join(t.TempDir(), "in")
	must(0, os.WriteFile(in, []byte(content), 0o666))
	for size := 1; size <= len(content); size += 1 + 4*count(testing.Short()) {
		w, out := way{Resources: exec.Resources{Threads: 1 + size%3, Memory: plenty, SplitSize: int64(size), ChunkSize: 64}}, t.TempDir()
		w.mustRun(t, func(f *flow.Flow) {
			numbers := f.Read(in, format.TSV("word", "n:int"))
			numbers.Join(numbers.Project("n"), flow.Using("n")).GroupAll().Aggregate(flow.Joined("n", "")).Write(out+"/n.tsv", format.TSV())
			f.Read(in, format.Lines()).GroupAll().Aggregate(flow.Joined("offset", " ")).Write(out+"/offsets.tsv", format.TSV())
		}, nil)
		got := fmt.Sprint(slices.Concat((&table{}).read(out + "/*.tsv")...))
		if want := "[1234567 0 8 13 15 21 26 27 31 33 60]"; got != want {
			t.Fatalf("with splits of %d bytes: %s, not %s", size, got, want)
		}
	}
}
