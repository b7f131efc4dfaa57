package hashtable

import (
	"math"

	"github.com/howdah-hadoop/howdah/internal/mem"
	"github.com/howdah-hadoop/howdah/internal/simd"
)

// direct holds the ids of keys that are numbers close together, as serial ids are, in an array by number. That needs
// no probing, and takes a sixth of a hash table's share of the cache.
type direct struct {
	// spelt says that the keys are digits as text. Otherwise a key's number is its word.
	spelt bool
	first uint64
	// ids ends with one that stays 0, and stands for all keys outside the range. It is nil when not in use.
	ids []uint32
}

// shorterNumerals[n] is how many strings of digits have fewer than n, so that 7 and 007 get different numbers.
var shorterNumerals = [...]uint64{0, 1, 11, 111, 1111, 11111, 111111, 1111111, 11111111}

// numeral numbers the words of one to eight digits, and gives the greatest number for any other.
func numeral(word uint64) uint64 {
	length := min(word>>tagShift, 8)
	value, strays := simd.ParseDigits(word, length)
	if value += shorterNumerals[length]; strays != 0 {
		return math.MaxUint64
	}
	return value
}

// newDirect returns an empty array for the words, if their range has at most spread numbers for each. With roomy, it
// leaves space for more on both sides.
func newDirect(words []uint64, spread int, roomy bool) direct {
	for _, spelt := range []bool{false, true} {
		least, most, ok := numberRange(words, spelt, uint64(min(spread*len(words), maxKeys)))
		if !ok {
			continue
		}
		if margin := (most-least)/2 + 1; roomy { // the margin stops short of the words that have another tag
			const untagged = 1<<tagShift - 1
			least, most = least-min(margin, least&untagged), most+min(margin, ^most&untagged)
		}
		return direct{spelt: spelt, first: least, ids: mem.Make[uint32](int(most-least) + 2)}
	}
	return direct{}
}

// numberRange finds the least and the greatest number of the words that are not null, unless they are too far apart.
func numberRange(words []uint64, spelt bool, widest uint64) (least, most uint64, ok bool) {
	least = math.MaxUint64
	for _, word := range words {
		if word == nullWord {
			continue
		}
		if isLong(word) {
			return 0, 0, false
		}
		if spelt {
			word = numeral(word)
		}
		if least, most = min(least, word), max(most, word); most-least >= widest || most == math.MaxUint64 {
			return 0, 0, false
		}
	}
	return least, most, least <= most
}

func (d *direct) outside() uint32 { return uint32(len(d.ids) - 1) }

// place sets positions to where each word's id is.
func (d *direct) place(positions []uint32, words []uint64) {
	positions, first, outside := positions[:len(words)], d.first, uint64(d.outside())
	if d.spelt {
		for i, word := range words {
			positions[i] = uint32(min(numeral(word)-first, outside))
		}
	} else {
		for i, word := range words {
			positions[i] = uint32(min(word-first, outside))
		}
	}
}

// eachPlace calls use with the positions of the words, a few hundred at a time from the last, once their ids are on
// their way into the cache. It stops when use returns false.
func (d *direct) eachPlace(words []uint64, use func(start int, positions []uint32) bool) {
	const step = 256
	positions := make([]uint32, step)
	for end := len(words); end > 0; end -= step {
		start := max(end-step, 0)
		positions = positions[:end-start]
		d.place(positions, words[start:end])
		if simd.Prefetch(d.ids, positions); !use(start, positions) {
			return
		}
	}
}
