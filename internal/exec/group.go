package exec

import (
	"encoding/binary"
	"slices"

	"github.com/howdah-hadoop/howdah/internal/aggregate"
	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/hashtable"
	"github.com/howdah-hadoop/howdah/internal/mem"
	"github.com/howdah-hadoop/howdah/internal/plan"
	"github.com/howdah-hadoop/howdah/internal/udf"
)

// groups is one goroutine's keys and their aggregates' states.
type groups struct {
	keys          *hashtable.Numbering
	aggregators   []aggregate.Aggregator
	newAggregator func(i int) aggregate.Aggregator
	// members is export's working space.
	members [][]uint32
	block   []byte
	decoded hashtable.Keys // merge's
}

func (r *run) newGroups(op *plan.Group, input batch.Schema) *groups {
	g := &groups{keys: hashtable.NewNumbering(), aggregators: make([]aggregate.Aggregator, len(op.Aggregates))}
	index := input.Indexer()
	g.newAggregator = func(i int) aggregate.Aggregator {
		if spec := op.Aggregates[i]; spec.Kind == aggregate.User {
			return r.Funcs[spec.Func].NewAggregator(udf.Source{Schema: input, Reads: spec.Args})
		}
		return aggregate.New(op.Aggregates[i], input, index)
	}
	g.reset(0)
	return g
}

// reset forgets the groups. It keeps their memory if that is at most spare bytes: fresh pages cost more than the work
// done in them.
func (g *groups) reset(spare int64) {
	keeps := spare > 0 && g.size() <= spare
	if keeps {
		g.keys.Reset()
	} else {
		g.keys, g.members, g.block = hashtable.NewNumbering(), nil, nil
	}
	for i, a := range g.aggregators {
		if reusable, ok := a.(aggregate.Reusable); ok && keeps {
			reusable.Reset()
		} else {
			g.aggregators[i] = g.newAggregator(i)
		}
	}
}

func (g *groups) size() int64 {
	size := g.keys.Size()
	for _, a := range g.aggregators {
		size += a.Size()
	}
	return size
}

// export hands put the groups as blocks, by the partition of their keys. A block is runs of groups: a count, their
// keys, then each aggregate's states.
func (g *groups) export(level, partitions int, put func(partition int, block []byte) error) (err error) {
	g.members = mem.Resize(g.members, partitions)
	members := g.members
	for id := 1; id < g.keys.Len(); id++ {
		partition := g.keys.Partition(id, level, partitions)
		members[partition] = append(mem.Reserve(members[partition], 1), uint32(id))
	}
	var places [batch.Rows]uint32
	block := g.block
	defer func() { g.block = block }()
	for partition, all := range members {
		members[partition] = all[:0]
		for ids := range slices.Chunk(all, batch.Rows) {
			block = binary.AppendUvarint(block, uint64(len(ids)))
			g.keys.Prefetch(ids, places[:])
			for _, id := range ids {
				block = g.keys.Encode(block, int(id))
			}
			for i := 0; i < len(g.aggregators) && err == nil; i++ {
				block, err = g.aggregators[i].Export(block, ids)
			}
			if err == nil && (len(block) >= blockSize || ids[len(ids)-1] == all[len(all)-1]) {
				err, block = put(partition, block), block[:0]
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *groups) merge(block []byte) (err error) {
	keys := &g.decoded
	for len(block) > 0 {
		count, rest := batch.Uvarint(block)
		block = keys.Decode(rest, count)
		ids := g.keys.NumberKeys(keys)
		for _, a := range g.aggregators {
			a.Grow(g.keys.Len())
			if block, err = a.Merge(block, ids); err != nil {
				return err
			}
		}
	}
	return nil
}

// aggregating returns a worker's stream into groups of its own, which it exports at the end, whenever memory is
// short, and for as long as keys seldom repeat.
func (s site) aggregating(w *worker, op *plan.Group, level, partitions int, put func(int, []byte) error) stream {
	g, account, keyColumns := s.newGroups(op, s.in(0)), s.budget.Account(), s.in(0).Indexes(op.Keys)
	export := func(spare int64) error {
		defer account.Release()
		defer g.reset(spare)
		return g.export(level, partitions, put)
	}
	w.afterAll = append(w.afterAll, func() error { return export(0) })
	var gauge gauge
	var keys []*batch.Vector
	var faults []batch.Fault
	return func(b *batch.Batch) (err error) {
		keys, faults = b.Pick(keys, keyColumns), faults[:0]
		number := (*hashtable.Numbering).Number
		if gauge.blind > 0 {
			number = (*hashtable.Numbering).NumberAsNew
		}
		ids := number(g.keys, keys, b.Len)
		for i := 0; i < len(g.aggregators) && err == nil; i++ {
			g.aggregators[i].Grow(g.keys.Len())
			faults, err = g.aggregators[i].Add(ids, b, faults)
		}
		if err == nil && len(faults) > 0 {
			_, err = w.sift(s, b, faults, nil)
		}
		if size := g.size(); err == nil && !account.Hold(size) && size > s.share() {
			gauge.restart(0)
			return export(0)
		} else if err == nil && gauge.isWasted(b.Len, g.keys.Len()) {
			return export(s.share() / 2)
		}
		return err
	}
}

// grouper aggregates in each worker, then merges the workers' states one partition at a time.
type grouper struct {
	site
	op         *plan.Group
	rows       batch.Schema
	store      *store
	partitions []int
}

func newGrouper(at site, op *plan.Group) *grouper {
	if receive, ok := at.node.Inputs[0].Op.(*plan.Receive); ok {
		return &grouper{site: at, op: op, rows: op.Input, store: at.received[receive.Channel]}
	}
	return &grouper{site: at, op: op, rows: at.in(0), store: at.newStore()}
}

func (g *grouper) input(w *worker, _ int) stream {
	return g.aggregating(w, g.op, 1, storePartitions, g.store.put)
}

func (g *grouper) tasks(*pipeline, int) (int, error) {
	if g.partitions = g.store.filled(); g.op.AlwaysOneRow && len(g.partitions) == 0 {
		g.partitions = []int{0}
	}
	return len(g.partitions), nil
}

func (g *grouper) reader(w *worker, emit stream) func(int) error {
	columns := g.rows.Select(g.op.Keys)
	for _, spec := range g.op.Aggregates {
		columns = append(columns, spec.Outputs...)
	}
	m := &merger{
		grouper: g, ctx: w.ctx, account: g.budget.Account(), merged: g.newGroups(g.op, g.rows),
		columns: columns, out: batch.New(columns), emit: picking(columns, g.node.Schema, emit), reject: w.rejectAt(g.site),
	}
	return func(task int) error { return m.merge(g.store, g.partitions[task], 2) }
}

func (g *grouper) finish() error {
	g.store.close()
	return nil
}
