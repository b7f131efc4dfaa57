package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/expr"
)

// matchKeys finds two sides' key columns, and checks that they can be compared.
func matchKeys(left, right *Rel, names [2][]string) (keys [2]batch.Schema, err error) {
	for side, r := range []*Rel{left, right} {
		if keys[side], err = r.Schema().Expand(names[side]...); err != nil {
			return keys, err
		}
	}
	if len(keys[0]) != len(keys[1]) {
		return keys, fmt.Errorf("the keys %v and %v differ in number", keys[0], keys[1])
	}
	for i, key := range keys[0] {
		if other := keys[1][i]; !key.Type.Matches(other.Type) {
			return keys, fmt.Errorf("the key %s is %v but %s is %v: declare them alike, or cast one", key.Name, key.Type, other.Name, other.Type)
		}
	}
	return keys, nil
}

// Join matches r's rows with right's. It yields r's columns and then right's; a key with one name on both sides
// appears once. The order is r's, then right's, with right's unmatched rows last.
func (r *Rel) Join(right *Rel, kind JoinKind, keyNames [2][]string, hints [2]Hint) (*Rel, error) {
	keys, err := matchKeys(r, right, keyNames)
	if err != nil {
		return nil, err
	}
	if (len(keys[0]) == 0) != (kind == Cross) {
		return nil, errors.New("a join needs keys; CrossJoin has none")
	}
	join := &Join{Kind: kind, Keys: [2][]string{keys[0].Names(), keys[1].Names()}, Hints: hints}
	if join.KeepsUnmatched(1) {
		r = r.beforeNulls()
	}
	join.Columns[0] = r.node.Schema.Names()
	joined := r.then(join, r.node.Schema)
	if joined.needsSort = false; kind == Semi || kind == Anti {
		joined.node.Inputs = append(joined.node.Inputs, right.node)
		return joined, nil
	}

	right = right.ownOrder()
	outputs, renamed := refs(r.Schema()), refs(right.orderColumns())
	onLeft := r.Schema().Indexer()
	for _, column := range right.Schema() {
		at := onLeft(column.Name)
		if at < 0 {
			outputs, renamed = append(outputs, named{column.Name, expr.Ref(column)}), append(renamed, named{column.Name, expr.Ref(column)})
			continue
		}
		if key := keys[1].Index(column.Name); key < 0 || keys[0][key].Name != column.Name {
			return nil, fmt.Errorf("both sides have a column %q: Rename or Discard one of them first", column.Name)
		}
		twin := r.binder.hiddenColumn(column.Name, column.Type)
		renamed = append(renamed, named{twin.Name, expr.Ref(column)})
		for key, name := range join.Keys[1] {
			if name == column.Name {
				join.Keys[1][key] = twin.Name
			}
		}
		if join.KeepsUnmatched(1) {
			outputs[at].expr = &expr.Expr{
				Func: expr.Coalesce, Args: []*expr.Expr{outputs[at].expr, expr.Ref(twin)}, Type: twin.Type.Common(outputs[at].expr.Type),
			}
		}
	}
	right = right.project(renamed)
	join.Columns[1] = right.node.Schema.Names()
	joined.node.Inputs, joined.node.Schema = append(joined.node.Inputs, right.node), slices.Concat(r.node.Schema, right.node.Schema)
	joined.order = slices.Concat(r.order, right.order)
	return joined.compute(outputs)
}
