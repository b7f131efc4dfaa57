package flow_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/howdah-hadoop/howdah/flow"
)

type column struct {
	name string
	kind kind
}

func names(columns []column) []string { return each(columns, func(c column) string { return c.name }) }

// order is how much of a pipe's order shows in the files that it is written to.
type order int

const (
	anyOrder order = iota
	withinParts
	acrossParts
)

// table is the rows that a pipe should have, in its order, and the way to make that pipe.
type table struct {
	columns []column
	rows    []row
	written order

	recipe string // for messages
	inputs []*table
	build  func(f *flow.Flow, inputs []*flow.Pipe) *flow.Pipe
	// needsTrap says that making the pipe may find bad rows. It must then trap, and count as calls, just so many.
	needsTrap      bool
	trapped, calls int
	// unmatched marks a join in which no key matches. It is refused if the data happens to hold, say, 4 and 4.0.
	unmatched bool
}

// then returns the table that one operator makes of t, keeping its order.
func (t *table) then(columns []column, rows []row, build func(*flow.Pipe) *flow.Pipe, recipe ...any) *table {
	return &table{
		columns: columns, rows: rows, written: t.written, recipe: strings.TrimSpace(fmt.Sprintln(recipe...)), inputs: []*table{t},
		build: func(_ *flow.Flow, inputs []*flow.Pipe) *flow.Pipe { return build(inputs[0]) },
	}
}

func (t *table) writtenIn(written order) *table {
	t.written = written
	return t
}

func (t *table) index(name string) int { return slices.Index(names(t.columns), name) }

func (t *table) indexes(columns []column) []int { return each(names(columns), t.index) }

func (t *table) values(c column) []any {
	at := t.index(c.name)
	return each(t.rows, func(r row) any { return r[at] })
}

func (t *table) ofKinds(kinds ...kind) []column {
	return only(t.columns, func(c column) bool { return slices.Contains(kinds, c.kind) })
}

// addable is the columns of some kinds on which arithmetic is exact.
func (t *table) addable(kinds ...kind) []column {
	return only(t.ofKinds(kinds...), func(c column) bool { return len(only(t.values(c), addsExactly)) == len(t.rows) })
}

func (t *table) without(dropped ...column) []column {
	return only(t.columns, func(c column) bool { return !slices.Contains(dropped, c) })
}

func (t *table) projected(columns []column) []row {
	at := t.indexes(columns)
	return each(t.rows, func(r row) row { return r.at(at) })
}

func (t *table) project(columns ...column) *table {
	return t.then(columns, t.projected(columns), func(p *flow.Pipe) *flow.Pipe { return p.Project(names(columns)...) }, "Project", columns)
}

func (t *table) discard(dropped ...column) *table {
	kept := t.without(dropped...)
	return t.then(kept, t.projected(kept), func(p *flow.Pipe) *flow.Pipe { return p.Discard(names(dropped)...) }, "Discard", dropped)
}

// rename takes the new name of every column.
func (t *table) rename(to ...string) *table {
	columns, pairs := slices.Clone(t.columns), []string(nil)
	for i := range columns {
		pairs, columns[i].name = append(pairs, columns[i].name, to[i]), to[i]
	}
	return t.then(columns, t.rows, func(p *flow.Pipe) *flow.Pipe { return p.Rename(pairs...) }, "Rename", pairs)
}

// expand has a row for each value that made gives. The column goes last, or takes the place of one of its name.
func (t *table) expand(c column, made func(row) []any, build func(*flow.Pipe) *flow.Pipe, recipe ...any) *table {
	at, after := len(t.columns), len(t.columns)
	if i := t.index(c.name); i >= 0 {
		at, after = i, i+1
	}
	var rows []row
	for _, r := range t.rows {
		for _, value := range made(r) {
			rows = append(rows, slices.Concat(r[:at], row{value}, r[after:]))
		}
	}
	return t.then(slices.Concat(t.columns[:at], []column{c}, t.columns[after:]), rows, build, recipe...)
}

func (t *table) insert(name string, e expression) *table {
	return t.expand(column{name, e.kind}, func(r row) []any { return []any{e.of(r)} },
		func(p *flow.Pipe) *flow.Pipe { return p.Insert(name, e.Expr) }, "Insert", name, e.recipe)
}

func (t *table) where(e expression) *table {
	return t.then(t.columns, only(t.rows, func(r row) bool { return e.of(r) == true }),
		func(p *flow.Pipe) *flow.Pipe { return p.Where(e.Expr) }, "Where", e.recipe)
}

func (t *table) assert(e expression) *table {
	asserted := t.then(t.columns, t.where(e).rows, func(p *flow.Pipe) *flow.Pipe { return p.Assert(e.Expr, "") }, "Assert", e.recipe)
	asserted.needsTrap, asserted.trapped = true, len(t.rows)-len(asserted.rows)
	return asserted
}

// explode replaces some columns with those of each of the rows that parts makes of their values.
func (t *table) explode(from, into []column, parts func(row) []row, build func(*flow.Pipe) *flow.Pipe, name string) *table {
	kept := t.without(from...)
	keptAt, fromAt := t.indexes(kept), t.indexes(from)
	var rows []row
	for _, r := range t.rows {
		for _, part := range parts(r.at(fromAt)) {
			rows = append(rows, append(r.at(keptAt), part...))
		}
	}
	return t.then(append(kept, into...), rows, build, name, from, into)
}

func (t *table) words(c column, into string) *table {
	return t.explode([]column{c}, []column{{into, text}}, func(r row) []row {
		return each(strings.Fields(spell(r[0])), func(word string) row { return row{word} })
	}, func(p *flow.Pipe) *flow.Pipe { return p.Words(c.name, into) }, "Words")
}

func (t *table) elements(c column, into string) *table {
	element, _ := c.kind.element()
	return t.explode([]column{c}, []column{{into, element}}, func(r row) []row {
		elements, _ := r[0].(list)
		return each(elements, func(value any) row { return row{value} })
	}, func(p *flow.Pipe) *flow.Pipe { return p.Explode(c.name, into) }, "Explode")
}

func (t *table) unpivot(name, value string, from ...column) *table {
	return t.explode(from, []column{{name, text}, {value, from[0].kind}}, func(r row) (parts []row) {
		for i, c := range from {
			parts = append(parts, row{c.name, r[i]})
		}
		return parts
	}, func(p *flow.Pipe) *flow.Pipe { return p.Unpivot(name, value, names(from)...) }, "Unpivot")
}

// sorted returns the rows by some columns, those with a minus downwards.
func (t *table) sorted(by []string) []row {
	at := each(by, func(name string) int { return t.index(strings.TrimPrefix(name, "-")) })
	return slices.SortedStableFunc(slices.Values(t.rows), func(a, b row) int {
		for i, name := range by {
			if order := compare(a[at[i]], b[at[i]]); order != 0 {
				return order * (1 - 2*count(name[0] == '-'))
			}
		}
		return 0
	})
}

func (t *table) sort(by ...string) *table {
	return t.then(t.columns, t.sorted(by), func(p *flow.Pipe) *flow.Pipe { return p.Sort(by...) }, "Sort", by).writtenIn(acrossParts)
}

func (t *table) limit(n int) *table {
	limited := t.then(t.columns, t.rows[:min(n, len(t.rows))], func(p *flow.Pipe) *flow.Pipe { return p.Limit(n) }, "Limit", n)
	return limited.writtenIn(acrossParts)
}

func (t *table) checkpoint(name string) *table {
	made := t.then(t.columns, t.rows, nil, "Checkpoint")
	made.build = func(f *flow.Flow, inputs []*flow.Pipe) *flow.Pipe {
		return inputs[0].Checkpoint(f.Arg("dir") + "/" + name)
	}
	return made
}

func (t *table) merge(others ...*table) *table {
	merged := &table{
		columns: t.columns, rows: t.rows, recipe: "Merge", inputs: append([]*table{t}, others...),
		build: func(_ *flow.Flow, inputs []*flow.Pipe) *flow.Pipe { return inputs[0].Merge(inputs[1:]...) },
	}
	for _, other := range others {
		merged.rows = slices.Concat(merged.rows, other.projected(t.columns))
	}
	return merged
}

type joinKind struct {
	name                  string
	call                  func(left, right *flow.Pipe, on flow.Keys) *flow.Pipe
	pairs                 bool
	keepsLeft, keepsRight bool // their rows that match nothing
}

var (
	innerJoin = joinKind{"Join", (*flow.Pipe).Join, true, false, false}
	leftJoin  = joinKind{"LeftJoin", (*flow.Pipe).LeftJoin, true, true, false}
	rightJoin = joinKind{"RightJoin", (*flow.Pipe).RightJoin, true, false, true}
	outerJoin = joinKind{"OuterJoin", (*flow.Pipe).OuterJoin, true, true, true}
	semiJoin  = joinKind{"SemiJoin", (*flow.Pipe).SemiJoin, false, false, false}
	antiJoin  = joinKind{"AntiJoin", (*flow.Pipe).AntiJoin, false, true, false}
	crossJoin = joinKind{"CrossJoin", func(left, right *flow.Pipe, _ flow.Keys) *flow.Pipe { return left.CrossJoin(right) }, true, false, false}

	keyedJoins = []joinKind{innerJoin, leftJoin, rightJoin, outerJoin, semiJoin, antiJoin}
)

// matches returns the numbers of right's rows that each of t's matches.
func (t *table) matches(right *table, keys, rightKeys []column) [][]int {
	byKey := map[string][]int{}
	for i, key := range right.projected(rightKeys) {
		if !key.hasNull() {
			byKey[key.key()] = append(byKey[key.key()], i)
		}
	}
	return each(t.projected(keys), func(key row) []int { return byKey[key.key()] })
}

func (t *table) join(how joinKind, right *table, keys, rightKeys []column) *table {
	var on flow.Keys
	for i, key := range keys {
		on = on.And(key.name, rightKeys[i].name)
	}
	added := only(right.columns, func(c column) bool { return how.pairs && t.index(c.name) < 0 })
	joined := &table{
		columns: slices.Concat(t.columns, added), recipe: fmt.Sprint(how.name, keys, rightKeys), inputs: []*table{t, right},
		build: func(_ *flow.Flow, inputs []*flow.Pipe) *flow.Pipe { return how.call(inputs[0], inputs[1], on) },
	}
	addedRows, matched := right.projected(added), make([]bool, len(right.rows))
	joined.unmatched = true
	for i, partners := range t.matches(right, keys, rightKeys) {
		joined.unmatched = joined.unmatched && len(partners) == 0
		if len(partners) == 0 && how.keepsLeft || len(partners) > 0 && !how.pairs && !how.keepsLeft {
			joined.rows = append(joined.rows, slices.Concat(t.rows[i], make(row, len(added))))
		}
		for j := 0; how.pairs && j < len(partners); j++ {
			joined.rows, matched[partners[j]] = append(joined.rows, slices.Concat(t.rows[i], addedRows[partners[j]])), true
		}
	}
	shared := right.indexes(t.columns)
	for i := 0; how.keepsRight && i < len(right.rows); i++ {
		if !matched[i] {
			left := each(shared, func(at int) any { return append(row{nil}, right.rows[i]...)[at+1] })
			joined.rows = append(joined.rows, slices.Concat(left, addedRows[i]))
		}
	}
	return joined
}

// ancestry lists the tables that some are made from, and those, each after its inputs.
func ancestry(tables []*table, known []*table) []*table {
	for _, t := range tables {
		if !slices.Contains(known, t) {
			known = append(ancestry(t.inputs, known), t)
		}
	}
	return known
}

// describe shows how some tables are made.
func describe(tables []*table) string {
	var lines strings.Builder
	all := ancestry(tables, nil)
	for i, t := range all {
		fmt.Fprintf(&lines, "  %d: %v %s, %d rows%s\n", i, each(t.inputs, func(input *table) int { return slices.Index(all, input) }),
			t.recipe, len(t.rows), strings.Repeat(", written", count(slices.Contains(tables, t))))
	}
	return lines.String()
}
