package exec

import (
	"sync"
	"sync/atomic"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/hashtable"
	"github.com/howdah-hadoop/howdah/internal/mem"
	"github.com/howdah-hadoop/howdah/internal/plan"
)

// builtRowsPerTask cuts up the rows that a join yields after the probing.
const builtRowsPerTask = 1 << 16

// joiner is a hash join. It builds one table of a side, which the other side probes as it streams past. If the table
// outgrows the memory, both sides are stored by partition instead, and the join becomes a source.
type joiner struct {
	site
	op *plan.Join

	mutex   sync.Mutex // guards the table while it grows, and unmatched
	table   *joinTable // nil once it has been spilled
	foresee sync.Once
	account *mem.Account
	spilled *joinPartitions
	pending []int // the partitions that are the tasks

	anyMatch, sampled atomic.Bool
	unmatched         keySample
	nearMiss          atomic.Pointer[[2]string]
}

func newJoiner(at site, op *plan.Join) *joiner {
	j := &joiner{site: at, op: op, account: at.budget.Account()}
	j.table = j.newTable()
	return j
}

// columns is what the output takes from a side.
func (j *joiner) columns(port int) batch.Schema { return j.in(port).Select(j.op.Columns[port]) }

// keyedRows is a batch of a side's columns, with its keys.
type keyedRows struct {
	*batch.Batch
	keys *hashtable.Keys
}

func (j *joiner) input(w *worker, port int) stream {
	take := j.building
	if port != j.op.Build {
		take = j.probing
	}
	push := take(w)
	keyColumns, columns := j.in(port).Indexes(j.op.Keys[port]), j.in(port).Indexes(j.op.Columns[port])
	rows := keyedRows{new(batch.Batch), new(hashtable.Keys)}
	var keys []*batch.Vector
	return func(b *batch.Batch) error {
		keys = b.Pick(keys, keyColumns)
		if rows.keys.Pack(keys, b.Len); port == j.op.Build {
			rows.keys.SpreadNulls(keys)
		} else {
			j.sampleKeys(keys, b.Len)
		}
		*rows.Batch = batch.Batch{Len: b.Len, Vectors: b.Pick(rows.Vectors, columns), Origin: b.Origin, Lines: b.Lines}
		return push(rows)
	}
}

func (j *joiner) building(w *worker) func(keyedRows) error {
	var dealer *dealer
	w.afterAll = append(w.afterAll, func() error { return dealer.flush() })
	w.afterTask = append(w.afterTask, func() error {
		j.foresee.Do(func() { j.makeRoom(1.25 * float64(w.needed.Load()) / float64(j.Threads)) })
		return nil
	})
	return func(rows keyedRows) error {
		if dealer == nil {
			if added, err := j.addToTable(rows); added || err != nil {
				return err
			}
			dealer = j.spilled.newDealer(j.op.Build)
		}
		return dealer.deal(rows)
	}
}

// makeRoom grows the table at once to the size that the first tasks suggest, if memory is plentiful. Doubling its
// way there would copy it, and take twice the fresh pages.
func (j *joiner) makeRoom(times float64) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.table != nil && float64(j.table.size())*times < float64(j.budget.Limit()/4) && j.budget.IsUnder(1, 4) {
		j.table.expect(times)
		j.account.Hold(j.table.size())
	}
}

// addToTable adds the rows unless the table has been spilled, and spills it once it is too large.
func (j *joiner) addToTable(rows keyedRows) (added bool, err error) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.table == nil {
		return false, nil
	}
	j.table.add(rows)
	// A table stays while its probing rows go on to other operators, so it leaves those some memory.
	size := j.table.size()
	if j.account.Hold(size); j.budget.IsUnder(3, 4) || size <= j.share() {
		return true, nil
	}
	table := j.table
	j.table, j.spilled = nil, j.newPartitions(1, storePartitions)
	defer j.account.Release()
	dealer := j.spilled.newDealer(j.op.Build)
	if err := table.each(dealer.deal); err != nil {
		return true, err
	}
	return true, dealer.flush()
}

func (j *joiner) probing(w *worker) func(keyedRows) error {
	if j.table == nil {
		dealer := j.spilled.newDealer(j.op.Probe())
		w.afterAll = append(w.afterAll, dealer.flush)
		return dealer.deal
	}
	j.table.build(j.Threads)
	j.account.Hold(j.table.size())
	p := newProber(j, w)
	p.table = j.table
	return p.push
}

func (j *joiner) tasks(*pipeline, int) (int, error) {
	if j.table == nil {
		j.pending = j.spilled.filled()
		return len(j.pending), nil
	}
	j.table.build(j.Threads)
	j.table.spreadMarks()
	return 1 + j.table.index.Len()/builtRowsPerTask, nil
}

func (j *joiner) reader(w *worker, _ stream) func(int) error {
	p := newProber(j, w)
	if j.table == nil {
		parts := &partJoiner{prober: p, ctx: w.ctx, account: j.budget.Account()}
		return func(task int) error { return parts.join(j.spilled, j.pending[task]) }
	}
	p.table = j.table
	return func(task int) error { return p.yieldBuilt(task*builtRowsPerTask, (task+1)*builtRowsPerTask) }
}

func (j *joiner) finish() error {
	if j.table == nil {
		j.spilled.close()
	} else {
		j.findNearMiss(j.table)
	}
	j.reportMatches()
	j.account.Release()
	return nil
}
