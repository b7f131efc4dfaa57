package plan

import (
	"slices"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/expr"
	"github.com/howdah-hadoop/howdah/internal/formats"
)

const (
	// unknownSize is taken for standard input, so that it is streamed and not built.
	unknownSize = 1 << 50
	// Guesses, for want of statistics.
	compressionRatio, rowSize = 5, 200
)

// optimize moves filters towards the scans, and drops the columns and the work that nothing needs.
func (p Plan) optimize() {
	for p.pushOneFilter() {
	}
	p.prune()
	for _, n := range p.Nodes() {
		for port, input := range n.Inputs {
			if isProjection(input) {
				n.Inputs[port] = input.Inputs[0]
			}
		}
	}
}

func isProjection(n *Node) bool {
	compute, ok := n.Op.(*Compute)
	return ok && !slices.ContainsFunc(n.Schema, func(c batch.Column) bool { return !passes(compute.Exprs, c.Name) })
}

// passes reports whether a column keeps its name and values.
func passes(exprs map[string]*expr.Expr, name string) bool {
	e := exprs[name]
	return e != nil && e.IsColumn() && e.Column == name
}

// pushOneFilter moves some terms of a filter one step, if any can move. A filter that can fail stays, so that it sees
// only the rows it should.
func (p Plan) pushOneFilter() bool {
	consumers := p.Consumers()
	for _, n := range p.Nodes() {
		filter, ok := n.Op.(*Filter)
		if !ok || filter.CanReject() || len(consumers[n.Inputs[0]]) > 1 {
			continue
		}
		below, terms := n.Inputs[0], filter.Condition.Terms()
		switch left := slices.DeleteFunc(slices.Clone(terms), func(term *expr.Expr) bool { return absorb(below, term, n.Site) }); len(left) {
		case len(terms):
			continue
		case 0:
			*n = *below
		default:
			filter.Condition = expr.AllOf(left...)
		}
		return true
	}
	return false
}

// absorb makes n yield only the rows that meet a condition, if it can do so sooner than by testing its output.
func absorb(n *Node, condition *expr.Expr, site string) bool {
	filterInput := func(port int, condition *expr.Expr) bool {
		n.Inputs[port] = n.Inputs[port].Through(&Filter{Condition: condition})
		n.Inputs[port].Site = site
		return true
	}
	reads := condition.Columns(nil)
	switch op := n.Op.(type) {
	case *Scan:
		op.Filter = expr.AllOf(op.Filter, condition)
		return true
	case *Filter:
		if !op.CanReject() {
			op.Condition = expr.AllOf(op.Condition, condition)
			return true
		}
	case *Compute:
		return !slices.ContainsFunc(reads, func(name string) bool { return !op.Exprs[name].IsColumn() }) &&
			filterInput(0, condition.Substitute(func(name string) *expr.Expr { return op.Exprs[name] }))
	case *Join:
		for side, columns := range op.Columns {
			if !op.KeepsUnmatched(1-side) && !slices.ContainsFunc(reads, func(name string) bool { return !slices.Contains(columns, name) }) {
				return filterInput(side, condition)
			}
		}
	}
	return false
}

// IsRepeatable reports whether making a node's rows again costs less than storing them, and counts nothing twice.
func (n *Node) IsRepeatable() bool {
	return !slices.ContainsFunc(n.Ancestry(), func(n *Node) bool {
		switch op := n.Op.(type) {
		case *Scan:
			return op.Path == Standard
		case *Values, *Explode, *Pass:
			return false
		case *Filter:
			return op.CanReject()
		case *Compute:
			return slices.ContainsFunc(n.Schema, func(column batch.Column) bool { return op.Exprs[column.Name].CanFail() })
		}
		return true
	})
}

// Sizes estimates the bytes that each node yields, from the sizes of the files. It errs on the large side.
func (p Plan) Sizes() map[*Node]int64 {
	sizes := map[*Node]int64{}
	for _, n := range p.Nodes() {
		var size int64
		for _, input := range n.Inputs {
			size = min(size+sizes[input], unknownSize)
		}
		switch op := n.Op.(type) {
		case *Scan:
			size = op.Size()
		case *Values:
			size = int64(len(op.Block))
		case *Group:
			if len(op.Keys) == 0 {
				size = rowSize
			}
		case *Sort:
			if op.Limit > 0 && op.Grouped == 0 {
				size = min(size/rowSize+1, int64(op.Limit)) * rowSize
			}
		}
		sizes[n] = size
	}
	return sizes
}

// Size estimates the scan's bytes after decompression.
func (s *Scan) Size() int64 {
	if s.Path == Standard {
		return unknownSize
	}
	size := s.Estimate
	for _, file := range s.Files {
		size += file.Size * int64(1+(compressionRatio-1)*batch.Bit(formats.IsCompact(file.Name)))
	}
	return size
}

// ChooseBuildSides has each join build its smaller side, or the one that a hint calls small.
func (p Plan) ChooseBuildSides() {
	sizes := p.Sizes()
	for _, n := range p.Nodes() {
		if join, ok := n.Op.(*Join); ok {
			join.Build = batch.Bit(sizes[n.Inputs[1]] <= sizes[n.Inputs[0]])
			if join.Hints[join.Probe()] == Small && join.Hints[join.Build] != Small {
				join.Build = join.Probe()
			}
		}
	}
}
