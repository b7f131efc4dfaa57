package main

import (
	"strings"

	"github.com/howdah-hadoop/howdah/flow"
	"github.com/howdah-hadoop/howdah/format"
)

// h2oGroups are the H2O db-benchmark's questions on its group-by table. peers/questions.py has them in SQL.
var h2oGroups = map[string]func(*flow.Pipe) *flow.Pipe{
	"sum-id1":     func(p *flow.Pipe) *flow.Pipe { return p.GroupBy("id1").Aggregate(flow.Sum("v1")) },
	"sum-id1-id2": func(p *flow.Pipe) *flow.Pipe { return p.GroupBy("id1", "id2").Aggregate(flow.Sum("v1")) },
	"mean-id3": func(p *flow.Pipe) *flow.Pipe {
		return inThousandths(p.GroupBy("id3").Aggregate(flow.Sum("v1"), flow.Mean("v3")), "mean_v3")
	},
	"means-id4": func(p *flow.Pipe) *flow.Pipe {
		means := p.GroupBy("id4").Aggregate(flow.Mean("v1"), flow.Mean("v2"), flow.Mean("v3"))
		return inThousandths(means, "mean_v1", "mean_v2", "mean_v3")
	},
	"sums-id6": func(p *flow.Pipe) *flow.Pipe {
		return p.GroupBy("id6").Aggregate(flow.Sum("v1"), flow.Sum("v2"), flow.Sum("v3")).
			Insert("sum_v3", whole(flow.Col("sum_v3").Mul(1000000)))
	},
	"range-id3": func(p *flow.Pipe) *flow.Pipe {
		return p.GroupBy("id3").Aggregate(flow.Max("v1"), flow.Min("v2")).
			Insert("spread", flow.Col("max_v1").Sub(flow.Col("min_v2"))).Project("id3", "spread")
	},
	"top-id6": func(p *flow.Pipe) *flow.Pipe {
		return p.GroupBy("id6").Aggregate(flow.Top("v3", 2).As("largest")).Explode("largest", "v3")
	},
	"sum-all-keys": func(p *flow.Pipe) *flow.Pipe {
		return p.GroupBy("id1", "id2", "id3", "id4", "id5", "id6").Aggregate(flow.Sum("v3"), flow.Count())
	},
}

// inThousandths rounds means as peers/questions.py does, which says why.
func inThousandths(p *flow.Pipe, means ...string) *flow.Pipe {
	for _, mean := range means {
		p = p.Insert(mean, whole(flow.Col(mean).Mul(1000).Add(1e-6)))
	}
	return p
}

var (
	x      = []string{"id1:int", "id2:int", "id3:int", "id4", "id5", "id6", "v1:float"}
	small  = []string{"id1:int", "id4", "v2:float"}
	medium = []string{"id1:int", "id2:int", "id4", "id5", "v2:float"}
	big    = []string{"id1:int", "id2:int", "id3:int", "id4", "id5", "id6", "v2:float"}
)

func h2oJobs() []func(*flow.Flow) {
	jobs := []func(*flow.Flow){
		joinJob("join-small", (*flow.Pipe).Join, small, "id1"),
		joinJob("join-medium-left", (*flow.Pipe).LeftJoin, medium, "id2"),
		joinJob("join-medium-text", (*flow.Pipe).Join, medium, "id5"),
		joinJob("join-big", (*flow.Pipe).Join, big, "id3"),
	}
	groups := format.CSV("id1", "id2", "id3", "id4:int", "id5:int", "id6:int", "v1:int", "v2:int", "v3:float")
	for name, ask := range h2oGroups {
		jobs = append(jobs, questionJob(name, func(f *flow.Flow) *flow.Pipe { return ask(f.Read(f.Arg("groups"), groups)) }))
	}
	return jobs
}

// joinJob joins x to a table of these columns, and keeps every column of both.
func joinJob(name string, join func(_, _ *flow.Pipe, _ flow.Keys) *flow.Pipe, columns []string, key string) func(*flow.Flow) {
	return questionJob(name, func(f *flow.Flow) *flow.Pipe {
		left, right := f.Read(f.Arg("x"), format.CSV(x...)), f.Read(f.Arg("right"), format.CSV(columns...))
		for _, declared := range columns {
			if column, _, _ := strings.Cut(declared, ":"); column != key {
				right = right.Rename(column, "right_"+column)
			}
		}
		return join(left, right, flow.Using(key))
	})
}
