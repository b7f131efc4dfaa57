// Command libjobs holds the benchmark's own jobs, and two of the built-in ones written another way.
package main

import (
	"slices"

	"github.com/howdah-hadoop/howdah"
	"github.com/howdah-hadoop/howdah/flow"
	"github.com/howdah-hadoop/howdah/format"
	"github.com/howdah-hadoop/howdah/jobs"
)

func main() {
	howdah.Main(locationsUnique, append(slices.Concat(eventJobs(), h2oJobs()), sizesTyped)...)
}

// locationsUnique is locations as Cascading's users write it.
func locationsUnique(f *flow.Flow) {
	users := f.Read(f.Arg("users"), format.TSV("id", "email", "language", "location"))
	sales := f.Read(f.Arg("transactions"), format.TSV("id2", "product_id", "user_id", "amount:decimal", "item"))
	sales.LeftJoin(users, flow.On("user_id", "id")).
		Project("product_id", "location").
		Unique().
		GroupBy("product_id").
		Aggregate(flow.Count("location")).
		Write(f.Arg("output"), format.TSV())
}

type counts struct{ Size [13]int64 }

func (c *counts) Add(order counts) error {
	c.Merge(&order)
	return nil
}

func (c *counts) Merge(other *counts) {
	for i, count := range &other.Size {
		c.Size[i] += count
	}
}

func (c *counts) Finish() counts { return *c }

type order struct {
	Country string
	counts
}

// sizesTyped is sizes as Wukong's users write it: a mapper, and an accumulating reducer.
func sizesTyped(f *flow.Flow) {
	f.Read(f.Arg("input"), jobs.Orders).
		MapTo(func(o order) order { return o }).
		GroupBy("country").
		Accumulate(func() *counts { return new(counts) }).
		Write(f.Arg("output"), format.TSV())
}
