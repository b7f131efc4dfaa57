package flow

import (
	"slices"

	"github.com/howdah-hadoop/howdah/internal/aggregate"
	"github.com/howdah-hadoop/howdah/internal/plan"
)

// Aggregate is a value computed from a group's rows. All but Count() skip nulls. Where no value is left, counts are
// 0, lists are empty, and the others are null. An aggregate of a run is a run.
//
// Its column is named after it and what it reads, such as count, sum_price or count_distinct_city.
type Aggregate struct{ wanted plan.Aggregation }

// As names the aggregate's column.
func (a Aggregate) As(column string) Aggregate {
	a.wanted.Name = column
	return a
}

func of(kind aggregate.Kind, columns ...string) Aggregate {
	return Aggregate{plan.Aggregation{Spec: aggregate.Spec{Kind: kind, Args: slices.Clone(columns)}}}
}

// Count counts the rows, or given a column, its values that are not null.
func Count(column ...string) Aggregate { return of(aggregate.Count, column...) }

// CountDistinct counts the distinct values of some columns, less those with a null.
func CountDistinct(columns ...string) Aggregate { return of(aggregate.CountDistinct, columns...) }

// ApproxDistinct estimates the distinct values in at most 16 KiB a group, with a standard error of 0.8%.
func ApproxDistinct(column string) Aggregate { return of(aggregate.ApproxDistinct, column) }

// Sum adds up numbers, ints and decimals exactly. An overflow is an error.
func Sum(column string) Aggregate { return of(aggregate.Sum, column) }

// Mean is the average, as a float.
func Mean(column string) Aggregate { return of(aggregate.Mean, column) }

// StdDev is the sample standard deviation, and null for fewer than two values.
func StdDev(column string) Aggregate { return of(aggregate.StdDev, column) }

// Quantile estimates the value that a fraction of the values lie below, to within 1% of itself. 0.5 is the median.
func Quantile(column string, fraction float64) Aggregate {
	a := of(aggregate.Quantile, column)
	a.wanted.Fraction = fraction
	return a
}

// Min is the least value.
func Min(column string) Aggregate { return of(aggregate.Min, column) }

// Max is the greatest value.
func Max(column string) Aggregate { return of(aggregate.Max, column) }

// Top lists the n greatest values, greatest first.
func Top(column string, n int) Aggregate {
	a := of(aggregate.Top, column)
	a.wanted.Limit = n
	return a
}

// First is the first value in the group's order.
func First(column string) Aggregate { return of(aggregate.First, column) }

// Last is the last value in the group's order.
func Last(column string) Aggregate { return of(aggregate.Last, column) }

// List lists the values in the group's order. In a text file a list is written as JSON.
func List(column string) Aggregate { return of(aggregate.List, column) }

// Joined is the values as text, in the group's order, with a separator between them.
func Joined(column, separator string) Aggregate {
	a := of(aggregate.Joined, column)
	a.wanted.Separator = separator
	return a
}
