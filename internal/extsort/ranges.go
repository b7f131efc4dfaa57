package extsort

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
)

const (
	maxRangeSize    = 4 << 20 // unless there are very many runs
	samplesPerRange = 16
)

// Range is the records whose keys lie between two bounds. Ranges can be read at once, and more than once.
type Range struct {
	runs      []*run
	low, high []byte // low is inside the range and high is not; an empty one is no bound
}

// Between returns the range from low up to high, after Finish. Bounds are short, and an empty one is open.
func (s *Sorter) Between(low, high []byte) Range {
	if len(low) > maxBound || len(high) > maxBound {
		panic("extsort: a bound is longer than the keys of the index")
	}
	return Range{runs: s.runs, low: low, high: high}
}

// Ranges cuts the records into consecutive ranges of a few MiB: always one, and atLeast of them where the keys
// allow. All writers must be closed. Equal keys stay in one range, however many they are, and so do keys with
// the same prefix of group(key) bytes, if group is not nil.
func (s *Sorter) Ranges(ctx context.Context, atLeast int, group func(key []byte) int) ([]Range, error) {
	if err := s.Finish(ctx); err != nil {
		return nil, err
	}
	var total, wasted int64 // each range reads about one block too many from each run
	for _, r := range s.runs {
		total += r.size
		if r.file == nil {
			wasted += memoryBlock
		} else {
			wasted += diskBlock
		}
	}
	size := max(int64(min(max(s.share/8, 256<<10), maxRangeSize)), 3*wasted, min(16*wasted, int64(s.share/16), 4*maxRangeSize))
	want := max(atLeast, int((total+size-1)/size))
	var ranges []Range
	var low []byte
	if want > 1 {
		samples, err := s.sample(ctx, max(total/int64(max(want*samplesPerRange, 256)), 1), group)
		if err != nil {
			return nil, err
		}
		for _, high := range chooseBounds(samples, want) {
			ranges, low = append(ranges, s.Between(low, high)), high
		}
	}
	return append(ranges, s.Between(low, nil)), nil
}

// sample returns a possible bound for about every stride bytes of records.
func (s *Sorter) sample(ctx context.Context, stride int64, group func([]byte) int) ([][]byte, error) {
	var samples [][]byte
	var buffer []byte
	var skip int64                        // bytes until the next sample
	jitter := rand.New(rand.NewPCG(1, 1)) // or runs of one size would all give the same quantiles
	take := func(key []byte) {
		if group != nil {
			key = key[:group(key)]
		}
		samples = append(samples, bytes.Clone(key[:min(len(key), maxBound)]))
		skip += stride/2 + jitter.Int64N(stride+1)
	}
	for _, r := range s.runs {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i := range r.ends {
			size := int64(r.blockSize(i))
			switch {
			case skip >= size:
				skip -= size
			case stride >= size && len(r.firstKey(i)) < maxBound:
				take(r.firstKey(i))
				skip -= size
			default:
				block, err := r.load(i, &buffer)
				if err != nil {
					return nil, err
				}
				for at := 0; at < len(block); {
					key, value, end := parseRecord(block, at)
					if skip -= int64(end - at); skip < 0 {
						take(block[key:value])
					}
					at = end
				}
			}
		}
	}
	return samples, nil
}

// chooseBounds picks up to want-1 samples that cut the rest into even shares. None is the least, so no range is empty.
func chooseBounds(samples [][]byte, want int) [][]byte {
	slices.SortFunc(samples, bytes.Compare)
	var changes []int
	for i := 1; i < len(samples); i++ {
		if !bytes.Equal(samples[i-1], samples[i]) {
			changes = append(changes, i)
		}
	}
	var bounds [][]byte
	start := 0
	for n, i := range changes {
		rangesLeft := want - len(bounds)
		hasItsShare := (i-start)*rangesLeft >= len(samples)-start
		if rangesLeft > 1 && (hasItsShare || len(changes)-n < rangesLeft) {
			bounds, start = append(bounds, samples[i]), i
		}
	}
	return bounds
}
