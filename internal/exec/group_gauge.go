package exec

// cachedGroups is about how many groups stay in a core's cache.
const cachedGroups = 1 << 15

// gauge decides whether a worker's table should outgrow the cache. That pays only if keys come again: otherwise
// each row is better handed on at once, to be merged within its partition.
type gauge struct {
	rows, handedOn int // the rows in this table, and in those before it
	grows          bool
	// blind is how many more tables are filled without looking keys up, since the last that did found so few.
	blind int
}

// isWasted counts a batch, and reports whether a table that now has these many groups should be started afresh.
func (g *gauge) isWasted(rows, groups int) bool {
	if g.rows += rows; g.grows || groups < cachedGroups {
		return false
	}
	// Rows drawn from k keys repeat about rows²/2k times. Until twice k rows are handed on, they take no more
	// memory than a table of all the keys would.
	repeats := g.rows - groups
	keys := g.rows * g.rows / max(2*repeats, 1)
	switch {
	case g.blind > 0:
		g.restart(g.blind - 1)
	case g.handedOn+g.rows >= 2*keys || repeats >= groups:
		g.grows = true
		return false
	case repeats < groups/32:
		g.restart(7)
	default:
		g.restart(0)
	}
	return true
}

// restart notes that the table was handed on, and how many are now to be filled blind.
func (g *gauge) restart(blind int) { g.handedOn, g.rows, g.blind = g.handedOn+g.rows, 0, blind }
