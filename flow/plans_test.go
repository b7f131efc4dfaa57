package flow_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/howdah-hadoop/howdah/flow"
	"github.com/howdah-hadoop/howdah/format"
	"github.com/howdah-hadoop/howdah/internal/stage"
	"github.com/howdah-hadoop/howdah/jobs"
)

var updatePlans = flag.Bool("update", false, "rewrite the files in testdata/plans")

// The model tests cannot see a plan that is right and slow: a filter left above a join, a column carried for nothing,
// a shuffle too many.
func TestPlans(t *testing.T) {
	shop := map[string]string{"users": "1\ta\tEN\tUS\n", "transactions": strings.Repeat("1\t1\t1\t300\ta jumper\n", 10)}
	one := map[string]string{"input": strings.Repeat("a\t1\n", 200)}
	on := func(build func(rows *flow.Pipe) *flow.Pipe) func(*flow.Flow) {
		return func(f *flow.Flow) {
			f.Name("job")
			build(f.Read(f.Arg("input"), format.TSV("name", "n:int"))).Write(f.Arg("output"), format.TSV())
		}
	}
	for _, test := range []struct {
		name      string
		job       func(*flow.Flow)
		files     map[string]string
		broadcast int64
	}{
		{"locations", jobs.Locations, shop, 0},
		{"locations-shuffled", jobs.Locations, shop, -1},
		{"wordcount", jobs.Wordcount, one, 0},
		{"sort", jobs.Sort, one, 0},
		{"map-only", on(func(rows *flow.Pipe) *flow.Pipe {
			return rows.Insert("unread", flow.Col("name").Upper()).Where(flow.Col("n").Gt(0)).Project("name")
		}), one, 0},
		{"top", on(func(rows *flow.Pipe) *flow.Pipe { return rows.Sort("-n").Limit(3) }), one, 0},
		{"fork", on(func(rows *flow.Pipe) *flow.Pipe {
			sums := rows.GroupBy("name").Aggregate(flow.Sum("n"))
			return sums.CrossJoin(sums.GroupAll().Aggregate(flow.Max("sum_n")))
		}), one, 0},
	} {
		got := explain(t, test.job, test.files, stage.Settings{Reducers: 2, BroadcastBytes: test.broadcast})
		file := "testdata/plans/" + test.name + ".txt"
		if *updatePlans {
			must(0, os.WriteFile(file, []byte(got), 0o666))
		}
		if diff := cmp.Diff(string(must(os.ReadFile(file))), got); diff != "" {
			t.Errorf("%s (-want +got; if the change is meant, run with -update):\n%s", file, diff)
		}
	}
}
