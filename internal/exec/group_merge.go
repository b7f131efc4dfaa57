package exec

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/howdah-hadoop/howdah/internal/aggregate"
	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/mem"
)

const (
	// subPartitions is how many pieces a partition that is too large is cut into.
	subPartitions = 16
	// maxLevel is far more cuts than any number of keys needs. It ends the cutting of keys that share a hash.
	maxLevel = 12
)

var errTooManyKeys = errors.New("the partition has too many keys")

// merger merges stored partitions of a group's states for one worker, and yields the results.
type merger struct {
	*grouper
	ctx     context.Context
	account *mem.Account
	merged  *groups
	columns batch.Schema // of out
	out     *batch.Batch
	space   batch.Unpacker
	emit    stream
	reject  func(*batch.BadRow) error
}

// merge yields a partition's groups. If their keys do not fit the memory, it partitions them again, at level.
func (m *merger) merge(from *store, partition, level int) error {
	defer m.account.Release()
	err := m.mergeWhole(from, partition, level)
	if errors.Is(err, errTooManyKeys) {
		return m.mergeInPieces(from, partition, level)
	} else if err != nil {
		return fmt.Errorf("%w (%s)", err, m.node.Site)
	}
	from.drop(partition)
	for id, end := 1, m.merged.keys.Len(); id < end; id += batch.Rows {
		if err := m.yield(id, min(id+batch.Rows, end)); err != nil {
			return err
		}
	}
	return nil
}

// mergeWhole keeps all of a partition's keys in memory, though the states that can be divided may go to disk.
func (m *merger) mergeWhole(from *store, partition, level int) error {
	merged := m.merged
	if merged.reset(m.share()); m.op.AlwaysOneRow {
		merged.keys.Number(nil, 1)
	}
	var dividers []*divider
	for _, a := range merged.aggregators {
		if divisible, ok := a.(aggregate.Divisible); ok {
			dividers = append(dividers, m.newDivider(divisible, 1))
			defer dividers[len(dividers)-1].parts.close()
		}
	}
	err := from.read(partition, func(block []byte) error {
		if err := merged.merge(block); err != nil || !m.overflows(m.account, merged.size()) {
			return errors.Join(err, m.ctx.Err())
		}
		fixed := merged.size()
		for _, d := range dividers {
			fixed -= d.Size()
		}
		if fixed > m.share() && merged.keys.Len() > 2 && level < maxLevel {
			return errTooManyKeys
		}
		return eachOf(dividers, (*divider).shed)
	})
	if err != nil {
		return err
	}
	for _, a := range merged.aggregators {
		a.Grow(merged.keys.Len())
	}
	return eachOf(dividers, (*divider).settle)
}

func (m *merger) mergeInPieces(from *store, partition, level int) error {
	pieces, merged := m.newStore(), m.merged
	defer pieces.close()
	merged.reset(0)
	export := func() error {
		defer merged.reset(0)
		return errors.Join(merged.export(level, subPartitions, pieces.put), m.ctx.Err())
	}
	err := from.take(partition, func(block []byte) error {
		if err := merged.merge(block); err != nil || !m.overflows(m.account, merged.size()) {
			return err
		}
		return export()
	})
	if err == nil {
		err = export()
	}
	if err != nil {
		return fmt.Errorf("%w (%s)", err, m.node.Site)
	}
	return eachOf(pieces.filled(), func(piece int) error { return m.merge(pieces, piece, level+1) })
}

// yield emits the groups in [from, to), less those for which a user's function fails.
func (m *merger) yield(from, to int) error {
	m.out.Reset()
	keys, results := m.out.Vectors[:len(m.op.Keys)], m.out.Vectors[len(m.op.Keys):]
	m.merged.keys.Unpack(keys, from, to, &m.space)
	m.out.Len = to - from
	var faults []batch.Fault
	for i, spec := range m.op.Aggregates {
		aggregator, out := m.merged.aggregators[i], results[:len(spec.Outputs)]
		for row := range m.out.Len {
			err := aggregator.Finish(out, uint32(from+row))
			if err == nil {
				continue
			}
			if spec.Kind != aggregate.User && !slices.ContainsFunc(faults, func(f batch.Fault) bool { return f.Row == row }) {
				return m.failed(spec, batch.Fault{Row: row, Err: err})
			}
			faults = append(faults, batch.Fault{Row: row, Err: err})
			for _, v := range out {
				v.Truncate(row)
				v.AppendNull()
			}
		}
		results = results[len(out):]
	}
	if len(faults) == 0 {
		return m.emit(m.out)
	}
	rows, err := batch.Sift(nil, m.out.Len, faults, func(fault batch.Fault) error { return m.reject(m.blame(fault)) })
	if err != nil {
		return err
	}
	good := newAssembly(m.columns)
	good.take(good.routes(m.columns, m.columns.Names()), m.out, rows)
	return m.emit(&good.Batch)
}

func (m *merger) blame(fault batch.Fault) *batch.BadRow {
	return m.out.Blame(m.rows.Select(m.op.Keys), fault)
}

// failed is the error of a built-in aggregate that has no result for a group.
func (m *merger) failed(spec aggregate.Spec, fault batch.Fault) error {
	if fault.Err = fmt.Errorf("%v: %w (%s)", spec, fault.Err, m.node.Site); len(m.op.Keys) == 0 {
		return fault.Err
	}
	return m.blame(fault)
}

// divider keeps the parts that an aggregator has shed at one level.
type divider struct {
	aggregate.Divisible
	merger *merger
	level  int
	parts  *store
	used   bool
}

func (m *merger) newDivider(a aggregate.Divisible, level int) *divider {
	return &divider{Divisible: a, merger: m, level: level, parts: m.newStore()}
}

func (d *divider) shed() error {
	d.used = true
	return d.Shed(d.level, subPartitions, d.parts.put)
}

// settle finishes the parts one at a time, if there are any, and divides those again that are too large.
func (d *divider) settle() error {
	if !d.used {
		return nil
	}
	if err := d.shed(); err != nil {
		return err
	}
	m := d.merger
	return eachOf(d.parts.filled(), func(part int) error {
		finer, empty := m.newDivider(d.Divisible, d.level+1), d.Size()
		defer finer.parts.close()
		err := d.parts.take(part, func(block []byte) error {
			if d.Absorb(block); m.overflows(m.account, d.Size()-empty) && finer.level < maxLevel {
				return finer.shed()
			}
			return m.ctx.Err()
		})
		if err == nil {
			err = finer.settle()
		}
		d.Settle()
		return err
	})
}
