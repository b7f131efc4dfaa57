package aggregate

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/decimal"
)

var errOverflow = errors.New("the result overflows")

func newSum(columns []int, kind batch.Kind, mean bool) Aggregator {
	switch kind {
	case batch.Int:
		return &cells[intTotal]{fold: intSum{mean}, columns: columns}
	case batch.Float:
		return &cells[floatTotal]{fold: floatSum{mean}, columns: columns}
	default:
		return &cells[decimalTotal]{fold: decimalSum{mean}, columns: columns}
	}
}

// intTotal has 128 bits, so whether a sum overflows does not depend on the order of its terms.
type intTotal struct {
	lo        uint64
	hi, count int64
}

func (t *intTotal) add(lo uint64, hi, count int64) {
	lo, carry := bits.Add64(t.lo, lo, 0)
	high, _ := bits.Add64(uint64(t.hi), uint64(hi), carry)
	*t = intTotal{lo, int64(high), t.count + count}
}

type intSum struct{ mean bool }

// fewGroups is the most for which a batch is summed apart, and then added to each.
const fewGroups = 64

// addFew sums a batch of numbers below 2^32 with one addition each, with their count in the top bits.
func addFew(totals []intTotal, groups []uint32, words []int64) bool {
	const countShift = 48
	var sums [fewGroups][4]uint64 // so that an addition seldom waits for the one before
	var all int64
	add := func(lane int, group uint32, word int64) {
		sums[group%fewGroups][lane] += uint64(word) + 1<<countShift
		all |= word
	}
	i := 0
	for words = words[:len(groups)]; i+4 <= len(groups); i += 4 {
		g, w := (*[4]uint32)(groups[i:i+4]), (*[4]int64)(words[i:i+4])
		add(0, g[0], w[0])
		add(1, g[1], w[1])
		add(2, g[2], w[2])
		add(3, g[3], w[3])
	}
	for ; i < len(groups); i++ {
		add(0, groups[i], words[i])
	}
	if all>>32 != 0 || len(groups) >= 1<<(64-countShift) {
		return false
	}
	for group := range totals {
		sum := sums[group][0] + sums[group][1] + sums[group][2] + sums[group][3]
		totals[group].add(sum&(1<<countShift-1), 0, int64(sum>>countShift))
	}
	return true
}

func (intSum) add(totals []intTotal, groups []uint32, v *batch.Vector) {
	if len(totals) <= fewGroups && len(groups) > 0 && v.Words[0]>>32 == 0 && addFew(totals, groups, v.Words) {
		return
	}
	for i, word := range v.Words[:len(groups)] {
		totals[groups[i]].add(uint64(word), word>>63, 1)
	}
}

func (intSum) encode(dst []byte, t *intTotal) []byte {
	return binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(dst, int64(t.lo)), t.hi), t.count)
}

func (intSum) merge(t *intTotal, src []byte) ([]byte, error) {
	lo, src := batch.Varint(src)
	hi, src := batch.Varint(src)
	count, src := batch.Varint(src)
	t.add(uint64(lo), hi, count)
	return src, nil
}

func (s intSum) finish(out *batch.Vector, t *intTotal) error {
	switch excess := t.hi - int64(t.lo)>>63; {
	case t.count == 0:
		out.AppendNull()
	case s.mean:
		out.AppendFloat((float64(excess)*(1<<64) + float64(int64(t.lo))) / float64(t.count))
	case excess != 0:
		return errors.New("the sum overflows an int: declare the column decimal")
	default:
		out.AppendWord(int64(t.lo))
	}
	return nil
}

type floatTotal struct {
	sum float64
	// infinities counts the terms that were infinite, which tells an infinite sum from an overflow.
	count, infinities int64
}

type floatSum struct{ mean bool }

func (floatSum) add(totals []floatTotal, groups []uint32, v *batch.Vector) {
	for i, f := range v.Floats()[:len(groups)] {
		t := &totals[groups[i]]
		t.sum, t.count = t.sum+f, t.count+1
		if math.IsInf(f, 0) {
			t.infinities++
		}
	}
}

func (floatSum) encode(dst []byte, t *floatTotal) []byte {
	return encodeInts(encodeFloat(dst, t.sum), t.count, t.infinities)
}

func (floatSum) merge(t *floatTotal, src []byte) ([]byte, error) {
	sum, src := decodeFloat(src)
	count, src := batch.Varint(src)
	infinities, src := batch.Varint(src)
	*t = floatTotal{t.sum + sum, t.count + count, t.infinities + infinities}
	return src, nil
}

func (s floatSum) finish(out *batch.Vector, t *floatTotal) error {
	switch {
	case t.count == 0:
		out.AppendNull()
	case math.IsInf(t.sum, 0) && t.infinities == 0:
		return errOverflow
	case s.mean:
		out.AppendFloat(t.sum / float64(t.count))
	default:
		out.AppendFloat(t.sum)
	}
	return nil
}

type decimalTotal struct {
	sum   decimal.Sum
	count int64
}

type decimalSum struct{ mean bool }

func (decimalSum) add(totals []decimalTotal, groups []uint32, v *batch.Vector) {
	for i, group := range groups {
		totals[group].sum.Add(v.Decimals[i])
		totals[group].count++
	}
}

func (decimalSum) encode(dst []byte, t *decimalTotal) []byte {
	terms := t.sum.Terms(make([]decimal.Decimal, 0, 1))
	dst = encodeInts(dst, t.count, int64(len(terms)))
	for _, term := range terms {
		dst = decimal.Encode(dst, term)
	}
	return dst
}

func (decimalSum) merge(t *decimalTotal, src []byte) ([]byte, error) {
	count, src := batch.Varint(src)
	terms, src := batch.Varint(src)
	t.count += count
	for range terms {
		var term decimal.Decimal
		term, src = decimal.Decode(src)
		t.sum.Add(term)
	}
	return src, nil
}

func (s decimalSum) finish(out *batch.Vector, t *decimalTotal) error {
	switch total, err := t.sum.Total(); {
	case err != nil:
		return err
	case t.count == 0:
		out.AppendNull()
	case s.mean:
		out.AppendFloat(total.Float64() / float64(t.count))
	default:
		out.AppendDecimal(total)
	}
	return nil
}
