package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/howdah-hadoop/howdah/bench/dataset"
)

func localBench(t *testing.T) *bench {
	t.Helper()
	tiny, err := dataset.Ensure(t.TempDir(), "tiny", 1)
	if err != nil {
		t.Fatal(err)
	}
	return &bench{runs: 2, scratch: t.TempDir(), datasets: map[string]string{"tiny": tiny}}
}

func TestRowsAreComparedBeforeTimes(t *testing.T) {
	for _, test := range []struct {
		check         check
		command, want string // want is part of the error
	}{
		{sameRows, "sort -r -o $out $in/users.tsv", ""},
		{sameRows, "sort -o $out $in/users.tsv $in/users.tsv", "wrong rows: 6 rows"},
		{sameRows, "touch $out", "wrong rows: 0 rows"},
		{sameRows, "true", "no such file"},
		{sameRows, "false", "exit status 1"},
		{sameBytes, "cp $in/users.tsv $out", ""},
		{sameBytes, "sort -r -o $out $in/users.tsv", "wrong rows"},
		{copyOfInput, "cp -R $in $out", ""},
		{copyOfInput, "cp $in/users.tsv $out", "wrong rows"},
	} {
		w := workload{name: "w", data: "tiny", check: test.check, contenders: []contender{
			ours("howdah", test.command, onDisk), peer("peer", "cat $in/users.tsv", printed),
		}}
		entries, err := localBench(t).race(t.Context(), w)
		if err != nil {
			t.Fatal(err)
		}
		switch got := entries[0]; {
		case test.want == "" && (got.err != nil || len(got.samples) != 2):
			t.Errorf("%s: %d samples, error %v", test.command, len(got.samples), got.err)
		case test.want != "" && (got.err == nil || !strings.Contains(got.err.Error(), test.want)):
			t.Errorf("%s: got %v, want %q", test.command, got.err, test.want)
		}
	}
}

func TestAResultAloneCountsForNothing(t *testing.T) {
	entries, err := localBench(t).race(t.Context(), workload{data: "tiny", contenders: []contender{
		ours("howdah", "cp $in/users.tsv $out", onDisk), peer("peer", "false", onDisk),
	}})
	if err != nil || entries[0].err == nil {
		t.Errorf("the race failed with %v, or howdah's rows passed unchecked", err)
	}
}

func TestReport(t *testing.T) {
	timed := func(c contender, samples ...sample) *entry { return &entry{contender: c, samples: samples} }
	var out strings.Builder
	newReport(&out).add(workload{name: "w"}, []*entry{
		timed(ours("howdah", "", onDisk, inMiB(2)), sample{seconds: 9}, sample{seconds: 1, peak: 3 << 20}, sample{seconds: 2}),
		timed(plainRead(floor(3)), sample{seconds: 1}),
		timed(spark([]target{beatenBy(20)}, []target{beatenBy(12)}), sample{seconds: 40, warm: 20}),
	})
	want := `| w | howdah | 3 | 2.000 | 3 | 1.00 | ≤ 2 MiB: **missed** | 10.00× the speed of the fastest peer (Spark, warm) |
| w | plain read | 1 | 1.000 | 0 | 0.50 | ≥ 1/3: met |  |
| w | Spark, cold | 1 | 40.000 | 0 | 20.00 | ≥ 20×: met |  |
| w | Spark, warm | 1 | 20.000 | 0 | 10.00 | ≥ 12×: **missed** |  |
`
	if !strings.HasSuffix(out.String(), want) {
		t.Errorf("got\n%s\nwant it to end in\n%s", &out, want)
	}
}

func TestDataIsRepeatableAndRectangular(t *testing.T) {
	fields := map[string]int{
		"users.tsv": 4, "transactions.tsv": 5, "orders.tsv": 24, "events.tsv": 8, "accounts.tsv": 3,
		"groups.csv": 9, "x.csv": 7, "small.csv": 3, "medium.csv": 5, "big.csv": 7,
	}
	for _, name := range dataset.Names {
		var dir string
		var digests [2]digest
		for i := range digests {
			var err error
			if dir, err = dataset.Ensure(t.TempDir(), name, 0.0002); err != nil {
				t.Fatal(err)
			}
			if digests[i], err = sameBytes.digestFiles(dir); err != nil {
				t.Fatal(err)
			}
		}
		if digests[0] != digests[1] || digests[0].size == 0 {
			t.Errorf("%s: %v, then %v", name, digests[0], digests[1])
		}
		pattern, separator := "*.tsv", "\t"
		if strings.HasPrefix(name, "h2o") {
			pattern, separator = "*.csv", ","
		}
		tables, _ := filepath.Glob(filepath.Join(dir, pattern))
		for _, table := range tables {
			data, err := os.ReadFile(table)
			if err != nil {
				t.Fatal(err)
			}
			for line := range strings.Lines(string(data)) {
				if want := fields[filepath.Base(table)]; strings.Count(line, separator)+1 != want {
					t.Fatalf("%s: %q does not have %d fields", table, line, want)
				}
			}
		}
	}
}
