package simd

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func checkParseInts(t *testing.T, text string) {
	t.Helper()
	var spans []uint64
	var want []int64
	offset, fits := 0, true
	for field := range strings.SplitSeq(text, ",") {
		spans = append(spans, uint64(offset)<<LengthBits|uint64(len(field)))
		value, err := strconv.ParseUint(field, 10, 64)
		if fits = fits && err == nil && len(field) <= 8 && offset+8 <= len(text); fits {
			want = append(want, int64(value))
		}
		offset += len(field) + 1
	}
	data := slices.Clip([]byte(text))
	for name, parse := range map[string]func([]int64, []uint64, []byte) int{"native": ParseInts[uint64], "portable": parseIntsPortable} {
		values := make([]int64, len(spans))
		if got := values[:parse(values, spans, data)]; !slices.Equal(got, want) {
			t.Fatalf("%s kernel on %q:\ngot  %v\nwant %v", name, text, got, want)
		}
	}
}

func TestParseIntsStopsAtTheFirstOtherValue(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		var text []byte
		for range random.IntN(30) {
			for range 1 + random.IntN(8) {
				text = append(text, byte('0'+random.IntN(10)))
			}
			text = append(text, ',')
		}
		if len(text) > 0 && random.IntN(4) > 0 {
			text[random.IntN(len(text))] = []byte{',', '0', '/', ':', '-', byte(random.IntN(256))}[random.IntN(6)]
		}
		checkParseInts(t, string(text))
	}
}

func FuzzParseInts(f *testing.F) {
	f.Add("1,22,333,4444,99999999,007,123456789,,x,padding!")
	f.Fuzz(checkParseInts)
}
