package main

import (
	"slices"
	"time"

	"github.com/howdah-hadoop/howdah/testenv"
)

// A workload is one piece of work and the programs that do it. The first of them is howdah, and the last one's
// rows are the answer that all must give.
type workload struct {
	name       string           // suite/what
	cluster    *testenv.Options // nil for none
	data       string           // the data set
	derived    []derivation     // from the data set
	check      check
	against    string  // another workload, to compare howdah's time with
	growth     float64 // if not 0, the most that the ratio to that time should be
	contenders []contender
}

// A contender is one program in a workload.
type contender struct {
	name string
	// forms are command lines that do the work in different ways; the fastest in the first round goes on.
	// $in is the data set, on the cluster if there is one, $local is it on the disk, and $out is for the result.
	forms     []string
	result    place
	peer      bool
	selfTimed bool // it prints its seconds, to leave out Python's start-up
	targets   []target
	warm      []target // for a second time that it prints
}

// A place is where a contender leaves its rows.
type place int

const (
	onDisk place = iota
	onHDFS
	printed
	nowhere // it only reads
)

var (
	plain         = cluster(testenv.Options{})
	authenticated = cluster(testenv.Options{Kerberos: true})
	private       = cluster(testenv.Options{Kerberos: true, RPCProtection: "privacy", DataProtection: "privacy"})
	withYARN      = cluster(testenv.Options{YARN: true, Settings: historySettings})
)

func cluster(options testenv.Options) *testenv.Options {
	options.BlockSize, options.FullJIT = 128<<20, true
	return &options
}

const (
	shop      = "$in/users.tsv $in/transactions.tsv"
	localShop = "$local/users.tsv $local/transactions.tsv"
	locations = "$howdah run locations " + shop + " $out"
	python    = "$python $peers/peers.py "
)

// workloads are in the order of their clusters, so that each starts once.
var workloads = slices.Concat(local, localQuestions, scaling, formatWorkloads, onClusters, clusterQuestions)

var local = []workload{
	{name: "local/tiny", data: "tiny", contenders: withEngines("locations $out "+shop, 0,
		ours("howdah", locations+" --local", onDisk, under(20*time.Millisecond)))},
	{name: "local/base", data: "base", contenders: withEngines("locations $out "+shop, 3.5,
		ours("howdah", locations+" --local", onDisk, inMiB(300)),
		ours("howdah, unique and count", "$libjobs locations-unique "+shop+" $out --local", onDisk))},
	{name: "local/wide", data: "wide", contenders: withEngines("locations $out "+shop, 2,
		ours("howdah", locations+" --local", onDisk))},
	{name: "local/str", data: "str", contenders: withEngines("locations-text $out "+shop, 2,
		ours("howdah", locations+" --local", onDisk))},
	{name: "local/sizes", data: "jeans", contenders: withEngines("sizes $out $in/orders.tsv", 3.5,
		ours("howdah", "$howdah run sizes $in/orders.tsv $out --local", onDisk, inMiB(100)),
		ours("howdah, typed functions", "$libjobs sizes-typed $in/orders.tsv $out --local", onDisk, within(2)))},
	{name: "local/wordcount", data: "text", contenders: withEngines("wordcount $out $in/text.txt", 2,
		ours("howdah", "$howdah run wordcount $in/text.txt $out --local", onDisk))},
	{name: "local/sort", data: "str", check: sameBytes, contenders: withEngines("sort $out $in/transactions.tsv", 2,
		ours("howdah", "$howdah run sort $in/transactions.tsv $out --local", onDisk))},

	{name: "streaming/count", data: "text", contenders: []contender{
		ours("howdah", "$howdah streaming --run local -input file://$in/text.txt -output file://$out "+
			"-mapper $peers/mapper.sh -reducer $peers/reducer.sh", onDisk),
		peer("sort pipeline", "$peers/pipeline.sh $out $in/text.txt", onDisk, beatenBy(1.5)),
	}},
}

var onClusters = []workload{
	{name: "hdfs/tiny", cluster: plain, data: "tiny", contenders: []contender{
		ours("howdah", locations, onHDFS, under(300*time.Millisecond)), plainRead(), spark(nil, nil),
	}},
	{name: "hdfs/base", cluster: plain, data: "base", contenders: []contender{
		ours("howdah", locations, onHDFS), plainRead(floor(3)), spark([]target{beatenBy(20)}, []target{beatenBy(12)}),
	}},

	{name: "dfs/ls", cluster: plain, data: "tiny", check: sameNames,
		contenders: shells("-ls $in", "ls -l $in", printed, 30)},
	{name: "dfs/cat", cluster: plain, data: "text", check: copyOfInput,
		contenders: shells("-cat $in/text.txt", "cat $in/text.txt", printed, 2)},
	{name: "dfs/get", cluster: plain, data: "text", check: copyOfInput,
		contenders: shells("-get $in/text.txt $out", "get $in/text.txt $out", onDisk, 2)},
	{name: "dfs/put", cluster: plain, data: "text", check: copyOfInput,
		contenders: shells("-put $local/text.txt $out", "put $local/text.txt $out", onHDFS, 1.7)},
	{name: "dfs/put-small", cluster: plain, data: "files", check: copyOfInput,
		contenders: shells("-put $local $out", "put $local $out", onHDFS, 3, beatenBy(1))},

	{name: "hdfs/authentication", cluster: authenticated, data: "base", against: "hdfs/base", contenders: kerberized},
	{name: "hdfs/privacy", cluster: private, data: "base", against: "hdfs/base", contenders: kerberized},

	{name: "yarn/base", cluster: withYARN, data: "base", contenders: []contender{
		ours("howdah", locations+" --run yarn", onHDFS, inJobs(1), submittedIn(time.Second)),
		peer("Java MapReduce", "hadoop jar $jar Locations $out "+shop, onHDFS, beatenBy(2)),
	}},
}

var kerberized = []contender{
	ours("howdah", locations, onHDFS),
	ours("howdah, local files", "$howdah run locations "+localShop+" $out --local", onDisk),
}

func ours(name, command string, result place, targets ...target) contender {
	return contender{name: name, forms: []string{command}, result: result, targets: targets}
}

func peer(name, command string, result place, targets ...target) contender {
	c := ours(name, command, result, targets...)
	c.peer = true
	return c
}

func inPython(name string, targets []target, forms ...string) contender {
	return contender{name: name, forms: forms, peer: true, selfTimed: true, targets: targets}
}

// withEngines is withRivals, and ClickHouse with no target.
func withEngines(args string, lead float64, howdah ...contender) []contender {
	return withRivals(args, lead, append(howdah, inPython("ClickHouse", nil, python+"clickhouse "+args))...)
}

// withRivals adds Polars and DuckDB. Unless lead is 0, howdah should be that many times as fast as both.
func withRivals(args string, lead float64, others ...contender) []contender {
	var targets []target
	if lead > 0 {
		targets = append(targets, beatenBy(lead))
	}
	return slices.Concat(others, []contender{
		inPython("Polars", targets, python+"polars-streaming "+args, python+"polars-in-memory "+args),
		inPython("DuckDB", targets, python+"duckdb "+args),
	})
}

func spark(cold, warm []target) contender {
	c := inPython("Spark", cold, python+"spark locations $out "+shop)
	c.result, c.warm = onHDFS, warm
	return c
}

// coldSpark runs a job only once, with the start of its JVM.
func coldSpark(args string, targets ...target) contender {
	c := inPython("Spark, cold", targets, python+"spark-cold "+args)
	c.result = onHDFS
	return c
}

func plainRead(targets ...target) contender {
	forms := []string{"$howdah dfs -cat " + shop, "$gohdfs cat " + shop}
	return contender{name: "plain read", forms: forms, result: nowhere, targets: targets}
}

// shells are the three file system commands. howdah should be lead times as fast as Hadoop's.
func shells(args, goArgs string, result place, lead float64, goTargets ...target) []contender {
	return []contender{
		ours("howdah", "$howdah dfs "+args, result),
		peer("colinmarc/hdfs", "$gohdfs "+goArgs, result, goTargets...),
		peer("FsShell", "hdfs dfs "+args, result, beatenBy(lead)),
	}
}
