package aggregate

import (
	"bytes"
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/mem"
	"github.com/howdah-hadoop/howdah/internal/simd"
)

const unlimited = math.MaxInt / 2

// picker keeps each group's values that come first in some order: one for Min, Max, First, Last and Only, some
// for Top, and all for List and Joined.
type picker struct {
	spec    Spec
	columns []int
	order   batch.KeyEncoder
	limit   int
	// byValue breaks ties by the encoded value, so that of 1.5 and 1.50 the same one wins every time.
	byValue bool

	groups []picks
	// bars turns most rows away without a look at their group: a key whose height is below its group's comes too late.
	bars  []uint64
	bytes int64

	vectors    []*batch.Vector
	rows       []uint32
	touched    byte
	key, value []byte
	sorted     []pick
	spare      []byte
	text       batch.Vector
}

// picks is one group's entries, each an encoded key and an encoded value.
type picks struct {
	entries []byte
	count   int
	// last is one more than the offset of an entry that limit entries are no later than, or 0.
	last int
}

type pick struct{ key, value []byte }

func nextPick(entries []byte) (p pick, rest []byte) {
	p.key, entries = batch.DecodeBytes(entries)
	p.value, entries = batch.DecodeBytes(entries)
	return p, entries
}

func (p pick) appendTo(entries []byte) []byte {
	return batch.EncodeBytes(batch.EncodeBytes(entries, p.key), p.value)
}

func newPicker(s Spec, input batch.Schema, index func(string) int) *picker {
	p := &picker{spec: s, columns: batch.IndexesBy(index, s.Args), limit: 1}
	p.text.Type = input[p.columns[0]].Type
	order := slices.Clone(s.Order)
	switch s.Kind {
	case Last:
		for i := range order {
			order[i].Descending = !order[i].Descending
		}
	case Min, Max, Top:
		order = []batch.SortKey{{Column: s.Args[0], Descending: s.Kind != Min}}
		p.limit, p.byValue = max(s.Limit, 1), !p.text.Type.KeyIsLossless()
	case List, Joined, Only:
		p.limit = unlimited
	default:
	}
	p.order = batch.KeyEncoderBy(index, order)
	return p
}

func (p *picker) Grow(n int) { p.groups, p.bars = mem.Resize(p.groups, n), mem.Resize(p.bars, n) }

func (p *picker) Size() int64 { return mem.Size(p.groups) + mem.Size(p.bars) + p.bytes }

func (p *picker) Add(groups []uint32, b *batch.Batch, faults []batch.Fault) ([]batch.Fault, error) {
	p.vectors = b.Pick(p.vectors, p.columns)
	if p.limit == unlimited {
		for row, group := range groups {
			p.offer(group, b, row)
		}
		return faults, nil
	}
	for _, row := range p.overTheBar(groups, b) {
		p.offer(groups[row], b, int(row))
	}
	return faults, nil
}

func (p *picker) offer(group uint32, b *batch.Batch, row int) {
	if p.vectors[0].IsNull(row) && !p.spec.KeepsNulls {
		return
	}
	if p.key = p.order.Append(p.key[:0], b, row); p.byValue {
		p.key = batch.EncodeRow(p.key, p.vectors, row)
	}
	if p.groups[group].wants(p.key) {
		p.value = batch.EncodeRow(p.value[:0], p.vectors, row)
		p.keep(group, pick{p.key, p.value})
	}
}

// overTheBar lists the rows that their groups may want, and brings those groups into the cache.
func (p *picker) overTheBar(groups []uint32, b *batch.Batch) []uint32 {
	simd.Prefetch(p.bars, groups)
	p.rows = mem.Resize(p.rows, len(groups))
	rows, key, n := p.rows, p.key, 0
	for row, group := range groups {
		key, rows[n] = p.order.Append(key[:0], b, row), uint32(row)
		n += batch.Bit(height(key) >= p.bars[group])
	}
	touched := p.touched
	for _, row := range rows[:n] { // these loads wait together
		if entries := p.groups[groups[row]].entries; len(entries) > 0 {
			touched += entries[0] + entries[len(entries)-1]
		}
	}
	p.key, p.touched = key, touched
	return rows[:n]
}

// height is a key's first eight bytes, inverted: of two keys, the higher comes first.
func height(key []byte) uint64 { return ^bits.ReverseBytes64(batch.LoadShort(key[:min(len(key), 8)])) }

func (g *picks) wants(key []byte) bool {
	if g.last == 0 {
		return true
	}
	last, _ := batch.DecodeBytes(g.entries[g.last-1:])
	return bytes.Compare(key, last) < 0
}

func (p *picker) keep(group uint32, entry pick) {
	g := &p.groups[group]
	before := cap(g.entries)
	if p.limit == 1 {
		*g = picks{entries: entry.appendTo(g.entries[:0]), count: 1, last: 1}
		p.bars[group] = height(entry.key)
	} else if g.entries, g.count = entry.appendTo(g.entries), g.count+1; g.count >= 2*p.limit {
		p.spare = p.spare[:0]
		for _, kept := range p.best(g) {
			g.last, p.bars[group] = len(p.spare)+1, height(kept.key)
			p.spare = kept.appendTo(p.spare)
		}
		g.entries, g.count = append(g.entries[:0], p.spare...), p.limit
	}
	p.bytes += int64(cap(g.entries) - before)
}

// best returns a group's first entries, in order.
func (p *picker) best(g *picks) []pick {
	p.sorted = slices.Grow(p.sorted[:0], g.count)[:g.count]
	for i, entries := 0, g.entries; i < g.count; i++ {
		p.sorted[i], entries = nextPick(entries)
	}
	slices.SortFunc(p.sorted, func(a, b pick) int { return bytes.Compare(a.key, b.key) })
	return p.sorted[:min(g.count, p.limit)]
}

func (p *picker) Export(dst []byte, groups []uint32) ([]byte, error) {
	for _, group := range groups {
		dst = batch.EncodeBytes(dst, p.groups[group].entries)
	}
	return dst, nil
}

func (p *picker) Merge(src []byte, groups []uint32) ([]byte, error) {
	for _, group := range groups {
		var entries []byte
		for entries, src = batch.DecodeBytes(src); len(entries) > 0; {
			var entry pick
			if entry, entries = nextPick(entries); p.groups[group].wants(entry.key) {
				p.keep(group, entry)
			}
		}
	}
	return src, nil
}

func (p *picker) Finish(out []*batch.Vector, group uint32) error {
	best := p.best(&p.groups[group])
	switch kind := p.spec.Kind; {
	case kind == Top || kind == List:
		data := out[0].Data
		for _, entry := range best {
			data = append(data, entry.value...)
		}
		out[0].AppendData(data)
	case len(best) == 0:
		for _, v := range out {
			v.AppendNull()
		}
	case kind == Joined:
		out[0].AppendData(p.appendJoined(out[0].Data, best))
	case len(best) > 1:
		return errors.New("the pivot has more than one value for this cell")
	default:
		batch.DecodeRow(out, best[0].value)
	}
	return nil
}

func (p *picker) appendJoined(dst []byte, entries []pick) []byte {
	for i, entry := range entries {
		if i > 0 {
			dst = append(dst, p.spec.Separator...)
		}
		p.text.Reset()
		p.text.Decode(entry.value)
		dst = p.text.AppendText(dst, 0)
	}
	return dst
}
