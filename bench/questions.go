package main

import (
	"slices"
	"strings"
)

// A question is a job that is written with the library, in libjobs, and in SQL, in peers/questions.py.
type question struct {
	job   string
	data  string
	files string // the job's inputs, under $in
}

func askOf(data, files string, jobs ...string) (questions []question) {
	for _, job := range jobs {
		questions = append(questions, question{job, data, files})
	}
	return questions
}

var (
	eventQuestions = askOf("events", "$in/events.tsv $in/accounts.tsv",
		"group-10", "group-pair", "group-skew", "group-search", "group-uuid", "group-rows",
		"filter", "top", "top-per-group", "order", "join", "typed")

	h2oQuestions = slices.Concat(
		askOf("h2o-groups", "$in/groups.csv",
			"sum-id1", "sum-id1-id2", "mean-id3", "means-id4", "sums-id6", "range-id3", "top-id6", "sum-all-keys"),
		askOf("h2o-joins", "$in/x.csv $in/small.csv", "join-small"),
		askOf("h2o-joins", "$in/x.csv $in/medium.csv", "join-medium-left", "join-medium-text"),
		askOf("h2o-joins", "$in/x.csv $in/big.csv", "join-big"))
)

func (q question) command() string  { return "$libjobs " + q.job + " " + q.files + " $out" }
func (q question) peerArgs() string { return q.job + " $out " + q.files }

func (q question) onLocalFiles(name string) contender {
	return ours(name, strings.ReplaceAll(q.command(), "$in", "$local")+" --local", onDisk)
}

// suiteOf makes a workload of each question.
func suiteOf(suite string, questions []question, complete func(*workload, question)) (all []workload) {
	for _, q := range questions {
		w := workload{name: suite + "/" + q.job, data: q.data}
		if q.job == "top" || q.job == "order" {
			w.check = sameBytes
		}
		complete(&w, q)
		all = append(all, w)
	}
	return all
}

var localQuestions = slices.Concat(
	suiteOf("events", eventQuestions, func(w *workload, q question) {
		w.contenders = withEngines(q.peerArgs(), 2, q.onLocalFiles("howdah"))
	}),
	suiteOf("h2o", h2oQuestions, func(w *workload, q question) {
		w.contenders = withRivals(q.peerArgs(), 2, q.onLocalFiles("howdah"))
	}))

var clusterQuestions = suiteOf("cluster", eventQuestions, func(w *workload, q question) {
	w.cluster, w.contenders = withYARN, []contender{
		ours("howdah on HDFS", q.command(), onHDFS),
		ours("howdah on YARN", q.command()+" --run yarn", onHDFS),
		q.onLocalFiles("howdah, local files"),
		coldSpark(q.peerArgs(), beatenBy(20)),
	}
})
