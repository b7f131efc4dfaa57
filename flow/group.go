package flow

import (
	"slices"

	"github.com/howdah-hadoop/howdah/internal/plan"
)

// Groups is a pipe's rows, grouped by some columns. What is made of them starts with those columns and is sorted by them.
type Groups struct {
	pipe         *Pipe
	keys, sortBy []string
}

// checked returns the groups with a pipe that blames the job's current line for a mistake in their columns.
func (g Groups) checked() *Groups {
	g.pipe = g.pipe.then(func(r *plan.Rel) (*plan.Rel, error) {
		_, err := r.GroupBy(g.keys, g.sortBy)
		return r, err
	})
	return &g
}

// GroupBy groups the rows that are equal in some columns. Nulls form one group.
func (p *Pipe) GroupBy(columns ...string) *Groups {
	return Groups{pipe: p, keys: slices.Clone(columns)}.checked()
}

// GroupAll puts all the rows in one group. Aggregate makes a row of it even if there are none.
func (p *Pipe) GroupAll() *Groups { return p.GroupBy() }

// SortBy orders each group's rows, as Sort would, for First, Last, List, Joined, Take and reducers.
// Without it they are in the pipe's order.
func (g *Groups) SortBy(columns ...string) *Groups {
	return Groups{pipe: g.pipe, keys: g.keys, sortBy: slices.Concat(g.sortBy, columns)}.checked()
}

func (g *Groups) then(build func(*plan.Grouping) (*plan.Rel, error)) *Pipe {
	return together([]*Groups{g}, func(groupings []*plan.Grouping) (*plan.Rel, error) { return build(groupings[0]) })
}

func together(all []*Groups, build func([]*plan.Grouping) (*plan.Rel, error)) *Pipe {
	var pipes []*Pipe
	for _, g := range all {
		pipes = append(pipes, g.pipe)
	}
	return pipes[0].flow.pipe(pipes, func(_ *plan.Binder, rels []*plan.Rel) (_ *plan.Rel, err error) {
		groupings := make([]*plan.Grouping, len(all))
		for i, g := range all {
			if groupings[i], err = rels[i].GroupBy(g.keys, g.sortBy); err != nil {
				return nil, err
			}
		}
		return build(groupings)
	})
}

// Take keeps each group's first n rows, whole and with their columns in place.
func (g *Groups) Take(n int) *Pipe {
	return g.then(func(grouping *plan.Grouping) (*plan.Rel, error) {
		if n == 1 && len(g.keys) > 0 {
			return grouping.FirstRows()
		}
		return grouping.Take(n)
	})
}

// Pivot makes a row for each group, with a column for each of names. It holds the value of the group's row whose
// nameColumn has that name, or null. Rows with other names are left out, and two values for one cell are an error.
func (g *Groups) Pivot(nameColumn, valueColumn string, names ...string) *Pipe {
	names = slices.Clone(names)
	return g.then(func(grouping *plan.Grouping) (*plan.Rel, error) {
		return grouping.Pivot(nameColumn, valueColumn, names)
	})
}

// Aggregate makes a row for each group, with a column for each aggregate.
func (g *Groups) Aggregate(aggregates ...Aggregate) *Pipe {
	var aggregations []plan.Aggregation
	for _, a := range aggregates {
		aggregations = append(aggregations, a.wanted)
	}
	return g.then(func(grouping *plan.Grouping) (*plan.Rel, error) { return grouping.Aggregate(aggregations) })
}
