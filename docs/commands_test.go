package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/howdah-hadoop/howdah/bench/dataset"
	"github.com/howdah-hadoop/howdah/testenv"
)

var cluster = testenv.Share(testenv.Options{YARN: true, NodeManagers: 1, Settings: map[string]string{
	// configuration.md submits to the queue etl.
	"yarn.scheduler.capacity.root.queues":           "default,etl",
	"yarn.scheduler.capacity.root.default.capacity": "50",
	"yarn.scheduler.capacity.root.etl.capacity":     "50",
}})

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const (
	// put saves standard input on the cluster, and shop the two example tables.
	helpers = `set -euo pipefail
put() { howdah dfs -mkdir -p "$(dirname "$1")"; howdah dfs -put - "$1"; }
shop() { put "$1" <examples/users.txt; put "$2" <examples/transactions.txt; }
`
	forgetResults = "howdah dfs -rm -r -f -skipTrash out output >/dev/null"
)

// pages has the files that each page's commands speak of. The commands of the pages on installing, Docker, Kerberos and
// S3 need more than a plain cluster, and the tests of those parts run their like.
var pages = map[string]string{
	"../README.md":     "",
	"chart.md":         "",
	"configuration.md": "shop users sales",
	"yarn.md":          "shop input1 input2",
	"dfs.md":           "cp examples/users.txt .; echo 1 | put output/part-00000",
	"running.md": `shop input1 input2; put users.txt <examples/users.txt; cp examples/transactions.txt sales.txt
		head -50 data/*/orders.tsv >orders.tsv; printf 'n,day,tag\n1,2024-02-29,a+b/c\n' | put sales.csv`,
	"formats.md": `(echo Users; echo of 2024; tr '\t' ';' <examples/users.txt) | put users.txt
		sed 's/\t/, /g' examples/transactions.txt | put sales.csv`,
	"binary-formats.md": `shop users.tsv sales/a.tsv; howdah run convert users.tsv users.parquet --columns id,email,language,location
		echo '{"a":1}' | gzip | put events.jsonl.gz; howdah run convert users.tsv warehouse/orders --format avro
		printf '1\t2.50\t["a"]\t{"x":1,"y":2}\n' | put table/a.tsv`,
	"streaming.md": `shop logs readings; printf '#!/bin/sh\ncat\n' | tee map.py >reduce.py; chmod +x map.py reduce.py`,
}

var (
	block   = regexp.MustCompile("(?ms)^```(?:sh)?\n(.*?)^```")
	command = regexp.MustCompile(`(?m)^(?:\$ )?(howdah (?:.*\\\n)*.*)$`)
)

// Every howdah command that a page shows must succeed on a real HDFS and YARN.
func TestCommandsOfTheManual(t *testing.T) {
	c := cluster.Get(t)
	testenv.BuildHowdah(t)
	for name, setup := range pages {
		t.Run(filepath.Base(name), func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../examples")); err != nil {
				t.Fatal(err)
			}
			if _, err := dataset.Ensure(filepath.Join(dir, "data"), "jeans", 0.01); err != nil {
				t.Fatal(err)
			}
			script := helpers + "howdah dfs -rm -r -f -skipTrash '*'\n" + setup + "\nset -x\n" + commandsOf(t, name)
			shell := c.Command(t.Context(), "bash", "-c", script)
			shell.Dir = dir
			if printed, err := shell.CombinedOutput(); err != nil {
				t.Errorf("%v, after\n%s", err, printed)
			}
		})
	}
}

func commandsOf(t *testing.T, name string) string {
	t.Helper()
	page, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	var commands []string
	for _, example := range block.FindAllStringSubmatch(string(page), -1) {
		for _, found := range command.FindAllStringSubmatch(example[1], -1) {
			if strings.HasPrefix(found[1], "howdah run locations") {
				commands = append(commands, forgetResults)
			}
			commands = append(commands, found[1])
		}
	}
	if len(commands) == 0 {
		t.Fatal("the page shows no command")
	}
	return strings.Join(commands, "\n")
}
