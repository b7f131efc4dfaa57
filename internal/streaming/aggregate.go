package streaming

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/howdah-hadoop/howdah/internal/java"
)

// aggregator folds the values of one key, which arrive sorted.
type aggregator interface {
	add(value []byte) error
	report(b []byte) []byte
}

// aggregate is Hadoop's reducer of that name: it turns the records of each key "Type:id" into one for id.
func aggregate(records func(emit) error, use emit) error {
	var current aggregator
	var key, id, report []byte
	finish := func() error {
		if current == nil {
			return nil
		}
		if sum, ok := current.(*longSum); ok && sum.wraps != 0 {
			return fmt.Errorf("aggregate: the sum for %.80q does not fit in 64 bits", key)
		}
		report = current.report(report[:0])
		return use(id, report)
	}
	err := records(func(next, value []byte) error {
		if current == nil || !bytes.Equal(key, next) {
			if err := finish(); err != nil {
				return err
			}
			key = append(key[:0], next...)
			kind, rest, found := bytes.Cut(key, []byte(":"))
			if id, current = rest, newAggregator(kind); current == nil || !found {
				return fmt.Errorf("aggregate: the key %.80q does not start with one of LongValueSum:, DoubleValueSum:, LongValueMax:, "+
					"LongValueMin:, StringValueMax:, StringValueMin:, UniqValueCount: and ValueHistogram", key)
			}
		}
		if err := current.add(value); err != nil {
			return fmt.Errorf("aggregate: key %.80q, value %.80q: %w", key, value, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return finish()
}

func newAggregator(kind []byte) aggregator {
	is := func(name string) bool { return strings.EqualFold(string(kind), name) }
	switch {
	case is("LongValueSum"):
		return &longSum{}
	case is("LongValueMax"):
		return &longExtreme{value: math.MinInt64, greatest: true}
	case is("LongValueMin"):
		return &longExtreme{value: math.MaxInt64}
	case is("DoubleValueSum"):
		return new(doubleSum)
	case is("StringValueMax"):
		return &stringExtreme{sign: 1}
	case is("StringValueMin"):
		return &stringExtreme{sign: -1}
	case is("UniqValueCount"):
		return &uniqueCount{}
	case is("ValueHistogram"):
		return histogram{}
	}
	return nil
}

func parseLong(text []byte) (int64, error) {
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil {
		return 0, errors.New("not a 64-bit integer")
	}
	return n, nil
}

// longSum counts the times that it has wrapped around, since later values may bring it back in range.
type longSum struct{ sum, wraps int64 }

func (a *longSum) add(value []byte) error {
	n, err := parseLong(value)
	if sum := a.sum + n; n > 0 && sum < a.sum {
		a.wraps++
	} else if n < 0 && sum > a.sum {
		a.wraps--
	}
	a.sum += n
	return err
}

func (a *longSum) report(b []byte) []byte { return strconv.AppendInt(b, a.sum, 10) }

type longExtreme struct {
	value    int64
	greatest bool
}

func (a *longExtreme) add(value []byte) error {
	n, err := parseLong(value)
	if n > a.value == a.greatest {
		a.value = n
	}
	return err
}

func (a *longExtreme) report(b []byte) []byte { return strconv.AppendInt(b, a.value, 10) }

type doubleSum float64

func (a *doubleSum) add(value []byte) error {
	x, err := strconv.ParseFloat(string(bytes.TrimSpace(value)), 64)
	if errors.Is(err, strconv.ErrSyntax) { // out of range is an infinity, as in Java
		return errors.New("not a number")
	}
	*a += doubleSum(x)
	return nil
}

func (a *doubleSum) report(b []byte) []byte { return java.AppendFloat(b, float64(*a), 64) }

// stringExtreme compares as Java's strings do, by UTF-16 units.
type stringExtreme struct {
	sign  int
	seen  bool
	value []byte
	units []uint16
}

func (a *stringExtreme) add(value []byte) error {
	if units := utf16.Encode(bytes.Runes(value)); !a.seen || slices.Compare(units, a.units) == a.sign {
		a.seen, a.value, a.units = true, append(a.value[:0], value...), append(a.units[:0], units...)
	}
	return nil
}

func (a *stringExtreme) report(b []byte) []byte { return append(b, a.value...) }

type uniqueCount struct {
	count int64
	last  []byte
}

func (a *uniqueCount) add(value []byte) error {
	if a.count == 0 || !bytes.Equal(value, a.last) {
		a.count, a.last = a.count+1, append(a.last[:0], value...)
	}
	return nil
}

func (a *uniqueCount) report(b []byte) []byte { return strconv.AppendInt(b, a.count, 10) }

// histogram counts each value. A value may end in a tab and its own count.
type histogram map[string]int64

func (h histogram) add(value []byte) (err error) {
	n := int64(1)
	if tab := bytes.LastIndexByte(value, '\t'); tab >= 0 {
		n, err = parseLong(value[tab+1:])
		value = value[:tab]
	}
	h[string(value)] += n
	return err
}

// report is the number of values, then the least, median, greatest and mean count, and the standard deviation.
func (h histogram) report(b []byte) []byte {
	counts := slices.Sorted(maps.Values(h))
	var total int64
	for _, n := range counts {
		total += n
	}
	mean, squares := float64(total)/float64(len(counts)), 0.0
	for _, n := range counts {
		squares += float64((float64(n) - mean) * (float64(n) - mean)) // the conversion forbids a fused multiply-add
	}
	b = fmt.Appendf(b, "%d\t%d\t%d\t%d\t", len(counts), counts[0], counts[len(counts)/2], counts[len(counts)-1])
	return java.AppendFloat(append(java.AppendFloat(b, mean, 64), '\t'), math.Sqrt(squares/float64(len(counts))), 64)
}
