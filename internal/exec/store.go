package exec

import (
	"maps"
	"slices"
	"sync"

	"github.com/howdah-hadoop/howdah/internal/mem"
	"github.com/howdah-hadoop/howdah/internal/spill"
)

const (
	// blockSize is about how many bytes of rows or states are stored or sent together.
	blockSize = 256 << 10
	// storePartitions is how many partitions an operator deals its keys into. Each is small enough to work on in the cache.
	storePartitions = 64
	// leastShare keeps a tiny budget from making pieces of a few rows.
	leastShare = 64 << 10
	// slabSize is what a store takes at a time while memory is plentiful, to get huge pages. Slabs count until it closes.
	slabSize = 8 << 20
)

// share is the memory that a worker may use for one operator, even while others hold the whole budget.
func (r *run) share() int64 { return max(r.budget.Limit()/int64(8*r.Threads), leastShare) }

// overflows records the size of a worker's work on one partition, and reports whether that must be cut down.
func (r *run) overflows(account *mem.Account, size int64) bool {
	return !account.Hold(size) && size > 2*r.share()
}

// store keeps blocks of bytes by partition: in memory while the budget lasts, then on disk. It is safe for concurrent use.
type store struct {
	dir    *spill.Dir
	budget *mem.Budget

	mutex      sync.Mutex
	partitions map[int][]storedBlock
	account    *mem.Account
	held       int64
	slab       []byte // what is left of the last
	file       *spill.File
}

type storedBlock struct {
	bytes []byte // nil when it is on disk
	own   int    // what dropping it frees
	ref   spill.Ref
}

func (r *run) newStore() *store {
	return &store{dir: r.spill, budget: r.budget, partitions: map[int][]storedBlock{}, account: r.budget.Account()}
}

// put copies a block.
func (s *store) put(partition int, block []byte) error {
	stored, file, err := s.makeRoom(len(block))
	if err == nil && file != nil {
		stored.ref, err = file.Append(block)
	} else {
		stored.bytes = append(stored.bytes, block...)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.partitions[partition] = append(s.partitions[partition], stored)
	return err
}

// makeRoom takes size bytes from the budget, or returns the file to use instead. Stored blocks are the cheapest thing
// to put on disk, so they leave half of the budget to the tables.
func (s *store) makeRoom(size int) (room storedBlock, _ *spill.File, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if size > len(s.slab) && size <= slabSize/16 && s.held >= slabSize && s.budget.IsUnder(1, 8) {
		s.slab, s.held = mem.Make[byte](slabSize), s.held+slabSize
		s.account.Hold(s.held)
	}
	if size <= len(s.slab) {
		room.bytes, s.slab = s.slab[:0:size], s.slab[size:]
		return room, nil, nil
	}
	if s.account.Hold(s.held + int64(size)); s.budget.IsUnder(1, 2) {
		s.held += int64(size)
		return storedBlock{own: size}, nil, nil
	}
	if s.account.Hold(s.held); s.file == nil {
		s.file, err = s.dir.Create()
	}
	return room, s.file, err
}

// filled lists the partitions that have blocks, once all are in.
func (s *store) filled() []int { return slices.Sorted(maps.Keys(s.partitions)) }

// take hands each of a partition's blocks to use, and forgets them.
func (s *store) take(partition int, use func(block []byte) error) error {
	defer s.drop(partition)
	return s.read(partition, use)
}

// read hands each of a partition's blocks to use, in the same order every time.
func (s *store) read(partition int, use func(block []byte) error) (err error) {
	s.mutex.Lock()
	blocks := s.partitions[partition]
	s.mutex.Unlock()
	var buffer []byte
	for _, block := range blocks {
		if block.ref.Len() > 0 {
			if buffer, err = s.file.Read(block.ref, buffer); err != nil {
				return err
			}
			block.bytes = buffer
		}
		if err := use(block.bytes); err != nil {
			return err
		}
	}
	return nil
}

func (s *store) drop(partition int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, block := range s.partitions[partition] {
		s.held -= int64(block.own)
	}
	delete(s.partitions, partition)
	s.account.Hold(s.held)
}

func (s *store) close() {
	if s.account.Release(); s.file != nil {
		s.file.Close()
	}
}
