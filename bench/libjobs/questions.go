package main

import (
	"strings"

	"github.com/howdah-hadoop/howdah/flow"
	"github.com/howdah-hadoop/howdah/format"
)

// questions are asked of the events data. peers/questions.py has them in SQL.
var questions = map[string]func(events, accounts *flow.Pipe) *flow.Pipe{
	"group-10":     totalBy("region"),
	"group-pair":   totalBy("region", "device"),
	"group-search": totalBy("search"),
	"group-uuid":   totalBy("account"),
	"group-rows":   totalBy("page", "device", "id"),
	"group-skew": func(events, _ *flow.Pipe) *flow.Pipe {
		return events.GroupBy("page").Aggregate(flow.Max("clicks"), flow.Sum("price").As("cents")).
			Insert("cents", whole(flow.Col("cents").Mul(100)))
	},
	"filter": func(events, _ *flow.Pipe) *flow.Pipe {
		return events.Where(flow.Col("clicks").Gt(12).And(flow.Col("search").Contains("ж"))).Project("id", "account", "search")
	},
	"top-per-group": func(events, _ *flow.Pipe) *flow.Pipe {
		return events.Project("page", "id").GroupBy("page").SortBy("-id").Take(2)
	},
	"top": func(events, _ *flow.Pipe) *flow.Pipe {
		return events.Sort("-price", "id").Limit(100).Project("id", "account")
	},
	"order": func(events, _ *flow.Pipe) *flow.Pipe {
		return events.Sort("region", "-clicks", "id").Project("region", "clicks", "id", "search")
	},
	"join": func(events, accounts *flow.Pipe) *flow.Pipe {
		return events.Join(accounts, flow.Using("account")).Project("id", "page", "clicks", "name", "age")
	},
	"typed": func(events, _ *flow.Pipe) *flow.Pipe { return events.MapTo(score) },
}

type (
	visit struct {
		ID, Device, Clicks int64
		Page               string
	}
	scored struct {
		ID    int64
		Item  string
		Score int64
	}
)

func score(v visit) scored {
	return scored{v.ID, strings.TrimPrefix(v.Page, "/item/"), v.Device*3 + v.Clicks}
}

func totalBy(keys ...string) func(_, _ *flow.Pipe) *flow.Pipe {
	return func(events, _ *flow.Pipe) *flow.Pipe {
		return events.GroupBy(keys...).Aggregate(flow.Count(), flow.Sum("clicks"))
	}
}

// whole rounds a float to an int, which every engine spells in the same way.
func whole(e flow.Expr) flow.Expr { return e.Round(0).Cast("int") }

func eventJobs() (jobs []func(*flow.Flow)) {
	for name, ask := range questions {
		jobs = append(jobs, questionJob(name, func(f *flow.Flow) *flow.Pipe {
			events := f.Read(f.Arg("events"), format.TSV("id:int", "region", "device:int", "page", "account", "search", "clicks:int", "price:float"))
			accounts := f.Read(f.Arg("accounts"), format.TSV("account", "name", "age:int"))
			return ask(events, accounts)
		}))
	}
	return jobs
}

// questionJob writes an answer as the peers do.
func questionJob(name string, answer func(*flow.Flow) *flow.Pipe) func(*flow.Flow) {
	return func(f *flow.Flow) {
		f.Name(name)
		answer(f).Write(f.Arg("output"), format.TSV())
	}
}
