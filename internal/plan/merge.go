package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/expr"
)

// ownOrder returns r with order columns that are hidden and that no other Rel has.
func (r *Rel) ownOrder() *Rel { return r.copyOrder(func(batch.Column) bool { return true }) }

// beforeNulls returns r with an order in which a row of nothing but nulls would come after all of its own.
func (r *Rel) beforeNulls() *Rel {
	present := r.binder.hiddenColumn("present", batch.Bool.Type())
	marked := r.project(append(refs(r.node.Schema), named{present.Name, expr.Word(batch.Bool, 1)}))
	marked.order = append([]batch.SortKey{{Column: present.Name, Descending: true}}, r.order...)
	return marked
}

// MergeAll yields the rows of all the Rels, which must have the same columns in any order. The first's come first.
func MergeAll(rels []*Rel) (*Rel, error) {
	binder, columns := rels[0].binder, rels[0].Schema()
	merged, slots := &Rel{binder: binder, node: &Node{Op: &Pass{Kind: Merge}, Site: binder.Site}}, &orderSlots{binder: binder}
	filled := make([]map[string]*expr.Expr, len(rels))
	for i, r := range rels {
		schema := r.Schema()
		for j, at := range schema.Indexes(columns.Names()) {
			column := columns[j]
			if at < 0 || len(schema) != len(columns) || !schema[at].Type.Matches(column.Type) {
				return nil, fmt.Errorf("merged pipes must have the same columns, and %v are not %v", schema, columns)
			}
			columns[j].Type = column.Type.Common(schema[at].Type)
		}
		filled[i], merged.needsSort = slots.fill(r), merged.needsSort || r.needsSort
	}
	branch := binder.hiddenColumn("branch", batch.Int.Type())
	for i, r := range rels {
		outputs := append(refs(r.Schema().Select(columns.Names())), named{branch.Name, expr.Word(batch.Int, int64(i))})
		for _, slot := range slots.columns {
			outputs = append(outputs, named{slot.Name, cmp.Or(filled[i][slot.Name], expr.Null(slot.Type))})
		}
		merged.node.Inputs = append(merged.node.Inputs, r.project(outputs).node)
	}
	merged.node.Schema = slices.Concat(columns, batch.Schema{branch}, slots.columns)
	merged.order = append(batch.Ascending(branch.Name), slots.keys...)
	return merged, nil
}

// orderSlots is the hidden columns that hold the orders of a merge's inputs. Rows of different inputs are never
// compared by them, so the inputs share them, and a merge of many is as narrow as one of two.
type orderSlots struct {
	binder  *Binder
	columns batch.Schema
	keys    []batch.SortKey
}

// fill finds or adds a slot for each key of r's order, each after the one before, and returns what goes in them.
func (s *orderSlots) fill(r *Rel) map[string]*expr.Expr {
	filled, at := map[string]*expr.Expr{}, 0
	for i, column := range r.node.Schema.Select(batch.KeyColumns(r.order)) {
		descending := r.order[i].Descending
		for at < len(s.keys) && (s.keys[at].Descending != descending || s.columns[at].Type.String() != column.Type.String()) {
			at++
		}
		if at == len(s.keys) {
			slot := s.binder.hiddenColumn("order", column.Type)
			s.columns, s.keys = append(s.columns, slot), append(s.keys, batch.SortKey{Column: slot.Name, Descending: descending})
		}
		filled[s.columns[at].Name] = expr.Ref(column)
		at++
	}
	return filled
}
