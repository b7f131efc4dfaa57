package extsort

import (
	"bytes"
	"context"
	"slices"
	"sort"

	"github.com/howdah-hadoop/howdah/internal/spill"
)

const (
	memoryBlock = 4 << 10
	diskBlock   = 32 << 10
	aheadBlocks = 16
	// maxBound is the most of a key that an index or a range's bound keeps, so that long keys do not stay in memory.
	maxBound = 512
)

// run is a sequence of records in key order, cut into blocks of whole records. It has at least one.
type run struct {
	size int64

	// In memory, data is the records. On disk, it is the start of each block's first key.
	data []byte
	ends []int // of each block's share of data

	file         *spill.File // nil in memory
	refs         []spill.Ref
	largestBlock int
}

// gather copies the records of entries, in their order, from arena to data. Both have slack.
func gather(arena []byte, entries []entry, data []byte) *run {
	r := &run{size: int64(len(arena)), data: data, ends: make([]int, 0, len(arena)/memoryBlock+1)}
	at, blockEnd := 0, memoryBlock
	for _, e := range entries {
		if at >= blockEnd {
			r.ends, blockEnd = append(r.ends, at), at+memoryBlock
		}
		if record := arena[e.offset : e.offset+e.size]; len(record) <= slack {
			short := [slack]byte(record[:slack])
			*(*[slack]byte)(data[at:]) = short
		} else {
			copy(data[at:], record)
		}
		at += int(e.size)
	}
	r.ends = append(r.ends, at)
	return r
}

// mergeToDisk appends the records of runs to file as one run.
func mergeToDisk(ctx context.Context, runs []*run, file *spill.File) (*run, error) {
	merged := &run{file: file}
	c := Range{runs: runs}.Open(ctx)
	defer c.Close()
	var block []byte
	for c.Next() {
		if block = appendRecord(block, c.Key(), c.Value()); len(block) >= diskBlock {
			if err := merged.appendBlock(block); err != nil {
				return nil, err
			}
			block = block[:0]
		}
	}
	if c.Err() != nil || len(block) == 0 {
		return merged, c.Err()
	}
	return merged, merged.appendBlock(block)
}

func (r *run) appendBlock(block []byte) error {
	ref, err := r.file.Append(block)
	if err != nil {
		return err
	}
	first := keyAt(block, 0)
	r.data = append(r.data, first[:min(len(first), maxBound)]...)
	r.ends, r.refs = append(r.ends, len(r.data)), append(r.refs, ref)
	r.size += int64(len(block))
	r.largestBlock = max(r.largestBlock, len(block))
	return nil
}

func (r *run) share(block int) []byte {
	if block == 0 {
		return r.data[:r.ends[0]]
	}
	return r.data[r.ends[block-1]:r.ends[block]]
}

// firstKey may be cut to maxBound bytes.
func (r *run) firstKey(block int) []byte {
	if r.file == nil {
		return keyAt(r.share(block), 0)
	}
	return r.share(block)
}

func (r *run) blockSize(block int) int {
	if r.file == nil {
		return len(r.share(block))
	}
	return r.refs[block].Len()
}

// load returns a block, followed by slack. It uses buffer if the run is on disk.
func (r *run) load(block int, buffer *[]byte) ([]byte, error) {
	if r.file == nil {
		return r.share(block), nil
	}
	// The kernel cannot see that reads from many runs, in turn, are each sequential.
	if next := block + aheadBlocks; block%aheadBlocks == 0 && next < len(r.refs) {
		r.file.ReadAhead(r.refs[next], r.refs[min(next+aheadBlocks, len(r.refs))-1])
	}
	*buffer = slices.Grow((*buffer)[:0], r.blockSize(block)+slack)
	return r.file.Read(r.refs[block], *buffer)
}

// blocksBefore counts the blocks that start with a key less than bound.
func (r *run) blocksBefore(bound []byte) int {
	return sort.Search(len(r.ends), func(i int) bool { return bytes.Compare(r.firstKey(i), bound) >= 0 })
}

// bytesBefore measures the records of block whose keys are less than bound.
func bytesBefore(block, bound []byte) int {
	at := 0
	for at < len(block) {
		key, value, end := parseRecord(block, at)
		if bytes.Compare(block[key:value], bound) >= 0 {
			break
		}
		at = end
	}
	return at
}
