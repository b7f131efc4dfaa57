package extsort

import (
	"context"
	"math/bits"
)

// Cursor reads a range in key order, holding a block or two of each run. It is for one goroutine.
//
// It merges with a tree of losers. Each node keeps the source that lost there, coded against the one that won.
// All the nodes on the last winner's path are thus coded against that winner, as is the record that follows it.
type Cursor struct {
	ctx     context.Context
	sources []*source
	losers  []contender // the parent of node n is n/2, and source i is node len(sources)+i
	winner  uint64
	current *source // nil before the first record and after the last
	ready   bool    // the first winner is found and not yet returned
	err     error
}

type contender struct{ code, source uint64 }

// Open returns a cursor before the range's first record.
func (r Range) Open(ctx context.Context) *Cursor {
	c := &Cursor{ctx: ctx}
	for _, run := range r.runs {
		s := newSource(run, r.low, r.high)
		code, err := s.refill(ctx)
		if code != codeExhausted {
			c.sources = append(c.sources, s)
			continue
		}
		s.release()
		if c.err = err; err != nil {
			return c
		}
	}
	if len(c.sources) > 0 {
		c.losers = make([]contender, len(c.sources))
		c.winner, c.ready = c.build(1).source, true
	}
	return c
}

// build plays the matches under node and returns their winner. First records are coded against the empty key.
func (c *Cursor) build(node int) contender {
	if i := node - len(c.sources); i >= 0 {
		return contender{code: c.sources[i].items[0].code, source: uint64(i)}
	}
	winner, loser := c.build(2*node), c.build(2*node+1)
	if winner.code == loser.code {
		winner, loser = c.breakTie(winner, loser)
	} else if loser.code < winner.code {
		winner, loser = loser, winner
	}
	c.losers[node] = loser
	return winner
}

func (c *Cursor) breakTie(a, b contender) (winner, loser contender) {
	if a.code == codeEqual || a.code == codeExhausted {
		return a, b
	}
	aIsGreater, code := compareTied(c.sources[a.source].key(), c.sources[b.source].key(), a.code)
	if aIsGreater {
		a, b = b, a
	}
	b.code = code
	return a, b
}

// Next moves to the next record. When it returns false, Err says whether that is the end.
func (c *Cursor) Next() bool {
	s := c.current
	if s == nil {
		if c.ready {
			c.current, c.ready = c.sources[c.winner], false
		}
		return c.current != nil
	}
	w := contender{source: c.winner}
	if s.at++; s.at < s.n {
		w.code = s.items[s.at].code
	} else if w.code, c.err = s.refill(c.ctx); c.err != nil {
		c.current = nil
		return false
	}
	if w.code == codeEqual {
		return true
	}
	losers := c.losers
	for node := (uint64(len(losers)) + w.source) / 2; node > 0; node /= 2 {
		l := &losers[node]
		if l.code == w.code {
			w, *l = c.breakTie(w, *l)
			continue
		}
		// Who wins cannot be predicted, so the two are exchanged under a mask and not a branch.
		_, less := bits.Sub64(l.code, w.code, 0)
		codes, sources := (l.code^w.code)&-less, (l.source^w.source)&-less
		*l = contender{code: l.code ^ codes, source: l.source ^ sources}
		w = contender{code: w.code ^ codes, source: w.source ^ sources}
	}
	if w.code == codeExhausted {
		c.current = nil
		return false
	}
	c.winner, c.current = w.source, c.sources[w.source]
	return true
}

// Key is the current record's key. It is valid until Next, and must not be changed.
func (c *Cursor) Key() []byte {
	it := &c.current.items[c.current.at]
	return c.current.block[it.key:it.value:it.value]
}

// Value is the current record's value. It is valid until Next, and must not be changed.
func (c *Cursor) Value() []byte {
	it := &c.current.items[c.current.at]
	return c.current.block[it.value:it.end:it.end]
}

// Record is the current key and value together, with the capacity for fixed-size loads past their end.
func (c *Cursor) Record() (record []byte, keyLength int) {
	it := &c.current.items[c.current.at]
	return c.current.block[it.key:it.end], int(it.value - it.key)
}

// Err is why the cursor stopped early, if it did.
func (c *Cursor) Err() error { return c.err }

// Close gives the cursor's buffers to the next one.
func (c *Cursor) Close() {
	for _, s := range c.sources {
		s.release()
	}
	c.sources, c.current, c.ready = nil, nil, false
}
