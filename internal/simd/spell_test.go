package simd

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestSpellIntsStopsAtTheFirstOtherValue(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	kernels := map[string]func([]uint64, []byte, []int64) int{
		"native":   SpellInts[uint64],
		"portable": func(spans []uint64, data []byte, values []int64) int { return spellPortable(spans, data, values, 0) },
	}
	for range 20000 {
		values := make([]int64, random.IntN(20))
		for i := range values {
			power := int64(math.Pow10(random.IntN(9)))
			values[i] = []int64{random.Int64N(power), power - 1, random.Int64N(1e8) / power * power}[random.IntN(3)]
		}
		want := random.IntN(len(values) + 1)
		if want < len(values) {
			values[want] = []int64{-1, 1e8, 1 << 32, math.MinInt64, math.MaxInt64}[random.IntN(5)]
		}
		for name, spell := range kernels {
			spans, data := make([]uint64, len(values)), make([]byte, 8*len(values))
			if got := spell(spans, data, values); got != want {
				t.Fatalf("%s kernel spelt %d of %v, want %d", name, got, values, want)
			}
			for i, span := range spans[:want] {
				if got := string(data[span>>LengthBits:][:span&(1<<LengthBits-1)]); got != strconv.FormatInt(values[i], 10) {
					t.Fatalf("%s kernel spelt %d as %q", name, values[i], got)
				}
			}
		}
	}
}
