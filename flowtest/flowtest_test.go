package flowtest_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/howdah-hadoop/howdah/flow"
	"github.com/howdah-hadoop/howdah/flowtest"
	"github.com/howdah-hadoop/howdah/format"
	"github.com/howdah-hadoop/howdah/jobs"
)

type row = flowtest.Row

func copying(from, to format.Format) func(*flow.Flow) {
	return func(f *flow.Flow) { f.Read(f.Arg("in"), from).Write(f.Arg("out"), to) }
}

func TestSourcesOfRowsLinesAndStructs(t *testing.T) {
	type sale struct{ ProductID, UserID int }
	type count struct{ ProductID, CountDistinctLocation int }
	flowtest.New(t, jobs.Locations).
		Source("users", row{1, nil, "EN", "US"}, "2\tb@example.com\tEN\tGB").
		Source("users", []row{{3, nil, "FR", "FR"}}).
		Source("input2", []sale{{1, 1}, {1, 2}, {1, 3}, {2, 2}}, &sale{3, 9}).
		Run().Sink("output").
		Equals(row{3, 0}, "2\t1", count{1, 3}).
		EqualsInOrder([]count{{1, 3}, {2, 1}, {3, 0}}).
		Equals([]struct{ ProductID int }{{1}, {2}, {3}}).
		Length(3).Width(2).Matches(`^\d\t\d$`)
}

func TestArguments(t *testing.T) {
	flowtest.New(t, jobs.Locations).Arg("join", "inner").Arg("users", "s3a://bucket/users/*.gz").
		Source("users").Source("transactions", row{1, 1, 1, 1, "x"}).
		Run().Sink("output").Equals()

	day := time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)
	flowtest.New(t, func(f *flow.Flow) {
		f.From([]struct{ N int }{{f.Option("n", 0)}}).Insert("since", f.Option("since", time.Time{})).Write(f.Option("out", "here"), format.TSV())
	}).Arg("n", 7).Arg("since", day).Run().Sink("out").Equals(row{7, day})
}

func TestValuesAreComparedAsTheirType(t *testing.T) {
	day := time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC)
	all := format.CSV("s", "i:int", "f:float", "d:decimal(6,2)", "b:bool", "day:date")
	flowtest.New(t, copying(all, all)).
		Source("in", row{"a,\"b\"\nc", "007", 0.1 + 0.2 + 1e-16, 12.5, true, day}, row{nil, nil, nil, nil, nil, nil}).
		Run().Sink("out").
		EqualsInOrder(row{"a,\"b\"\nc", 7, 0.3, "12.5", true, day}, row{"", nil, nil, nil, nil, nil}).
		EqualsInOrder("\"a,\"\"b\"\"\nc\",7,0.3,12.50,true,2024-01-31", `\N,,,,,`)
}

func TestRunsAndLists(t *testing.T) {
	type order struct {
		Country string
		Size    [13]int
	}
	flowtest.New(t, jobs.Sizes).Source("input", order{"se", [13]int{1, 2}}, order{"se", [13]int{12: 5}}, "too\tshort").
		Run().Sink("output").Equals(order{"se", [13]int{0: 1, 1: 2, 12: 5}})

	flowtest.New(t, func(f *flow.Flow) {
		f.Read("in", format.TSV("n:int")).GroupAll().Aggregate(flow.List("n")).Write("out", format.TSV())
	}).Source("in", "2", "1").Run().Sink("out").Equals(row{[]int{2, 1}})
}

func TestHeaders(t *testing.T) {
	type pair struct{ A, B string }
	declared, open := format.TSV("a", "b").WithHeader(), format.TSV().WithHeader()
	for _, c := range []struct {
		from format.Format
		rows []any
	}{
		{declared, []any{row{"x", "y"}}}, {declared, []any{"b\ta", "y\tx"}}, {open, []any{pair{"x", "y"}}}, {open, []any{row{"a", "b"}, "x\ty"}},
	} {
		flowtest.New(t, copying(c.from, open)).Source("in", c.rows...).Run().Sink("out").Equals(pair{"x", "y"})
	}
	flowtest.New(t, copying(format.TSV(), open)).Source("in", "x\ty").Run().Sink("out").Equals(row{"x", "y"})
}

func TestPathsInTheJobAreNeverTouched(t *testing.T) {
	dir := t.TempDir()
	flowtest.New(t, func(f *flow.Flow) {
		f.Read("logs/{a,b}*", format.Lines()).Merge(f.Read("-,more", format.Lines())).Write(dir+"/out.csv.gz", format.TSV())
	}).Source("logs/{a,b}*", "one", "").Source("-", "two").Source("more", "three").
		Run().Sink(dir+"/out.csv.gz").
		Equals(row{"one", 0, "logs/{a,b}*"}, row{nil, 4, "logs/{a,b}*"}, row{"two", 0, "-"}, row{"three", 0, "more"})
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("the job wrote %v", left)
	}
}

func TestCascadesAndCheckpoints(t *testing.T) {
	result := flowtest.New(t, func(f *flow.Flow) {
		work := f.Arg("work")
		f.Cascade(func(f *flow.Flow) {
			f.Read(work+"/words/part-*", format.TSV()).Checkpoint(f.Arg("saved")).Unique().Write(f.Arg("out"), format.Lines())
		}, func(f *flow.Flow) {
			f.Read(f.Arg("in"), format.Lines()).Words("line", "word").Write(work+"/words", format.TSV("word"))
		})
	}).Trap().Source("in", "b a b").Run()
	result.Sink("work/words").EqualsInOrder("b", "a", "b")
	result.Sink("out").EqualsInOrder("a", "b")
	result.Trapped().Length(0)
}

func stopWords(f *flow.Flow) {
	stopped := f.Counter("stopped")
	stop := f.SideFile(f.Option("stop", ""), func(content []byte) (string, error) { return "\n" + string(content), nil })
	f.Read(f.Arg("in"), format.TSV("word", "n:int")).TryFilter(func(r struct{ Word string }) (bool, error) {
		if r.Word == "bad" {
			return false, errors.New("a bad word")
		}
		isStop := strings.Contains(stop(), "\n"+r.Word+"\n")
		if isStop {
			stopped.Add(1)
		}
		return !isStop, nil
	}).Write(f.Arg("out"), format.TSV())
}

func TestSideFilesCountersAndTraps(t *testing.T) {
	test := flowtest.New(t, stopWords).Source("stop", "the", "a").Source("in", "the\t1", "cat\t2", "bad\t3", "a\t4")
	test.Fails("a bad word")
	result := test.Trap().Source("in", "dog\tx").Run().Counter("stopped", 2)
	result.Trapped().Equals("bad\t3", "dog\tx").Matches("a bad word|not a number")
	if got := result.Sink("out").Rows(); !reflect.DeepEqual(got, [][]string{{"cat", "2"}}) {
		t.Errorf("got %q", got)
	}
}

func TestStagesShuffleTheirRows(t *testing.T) {
	var rows []row
	for i := range 50 {
		rows = append(rows, row{i % 7, i})
	}
	result := flowtest.New(t, func(f *flow.Flow) {
		in := f.Read("in", format.TSV("k:int", "n:int"))
		in.Join(in.GroupBy("k").Aggregate(flow.Max("n")), flow.Using("k")).
			Assert(flow.Col("n").Ne(0), "").
			Where(flow.Col("n").Eq(flow.Col("max_n"))).
			Sort("-n").Project("n").Write("out", format.TSV())
	}).Source("in", rows).Trap().Run()
	result.Sink("out").EqualsInOrder("49", "48", "47", "46", "45", "44", "43")
	result.Trapped().Length(1).Matches("assertion failed")
}

func TestHadoopConfigurationIsNotRead(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "core-site.xml"), []byte("<not XML"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HADOOP_CONF_DIR", dir)
	t.Setenv("TMPDIR", t.TempDir())
	flowtest.New(t, jobs.Wordcount).Source("input", "a a").Run().Sink("output").Equals(row{"a", 2})
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("%v is left behind", left)
	}
}

func TestNestedValuesOfTypedFormatsReachAFunction(t *testing.T) {
	type order struct {
		Tags   []string
		Counts map[string]int
		Place  *struct{ City string }
	}
	type summary struct {
		LastTag, City string
		Apples        int
	}
	columns := []string{"tags:list<text>", "counts:map<text,int>", "place:struct<city:text,zip:int>"}
	for _, in := range []func(...string) format.Format{format.Parquet, format.Avro, format.SequenceFile, format.JSONLines} {
		flowtest.New(t, func(f *flow.Flow) {
			f.Read(f.Arg("in"), in(columns...)).Map(func(o order) summary {
				return summary{o.Tags[len(o.Tags)-1], o.Place.City, o.Counts["apple"]}
			}).Project("last_tag", "city", "apples").Write(f.Arg("out"), in())
		}).Source("in", `{"tags":["a","b"],"counts":{"apple":2},"place":{"city":"Lund"}}`, order{[]string{"c"}, nil, &struct{ City string }{"Ume"}}).
			Run().Sink("out").Equals("b\tLund\t2", row{"c", "Ume", 0})
	}
}

func TestASinksNameIsNoGlob(t *testing.T) {
	flowtest.New(t, jobs.Sort).Arg("output", "sorted[1],{2}").Source("input", "b", "a").Run().Sink("output").Equals("a", "b")
}
