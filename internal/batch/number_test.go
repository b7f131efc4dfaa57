package batch

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// checkNumber compares the quick ways with strconv's. They need room after the value, so one copy has none.
func checkNumber(t *testing.T, spelling string) {
	t.Helper()
	for _, kind := range []Kind{Int, Float} {
		var results [2]string
		for i, after := range []string{"", strings.Repeat("7.", 12)} {
			data := []byte(spelling + after)
			text := &Vector{Type: Text.Type(), Spans: []Span{NewSpan(0, len(spelling))}, Data: data[:len(data):len(data)]}
			v := NewVector(kind.Type())
			faults := v.Parse(text, nil)
			results[i] = strconv.Itoa(len(faults)) + " faults, " + string(v.AppendText(nil, 0))
		}
		if results[0] != results[1] {
			t.Fatalf("%q as %v gives %s, and should give %s", spelling, kind, results[1], results[0])
		}
	}
}

func TestNumbersAreReadAsStrconvReadsThem(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 30_000 {
		spelling := []byte("-")[:random.IntN(2)]
		for range random.IntN(19) {
			spelling = append(spelling, "0123456789990"[random.IntN(13)])
		}
		for range min(random.IntN(3), len(spelling)) {
			spelling[random.IntN(len(spelling))] = "....-e /:\xff"[random.IntN(10)]
		}
		checkNumber(t, string(spelling))
	}
}

func FuzzNumbers(f *testing.F) {
	for _, seed := range []string{"-0", "-0.0", "99999999.99999999", "9007199254740993", "12.", ".5", "-"} {
		f.Add(seed)
	}
	f.Fuzz(checkNumber)
}

func TestIntsArePrintedAsStrconvPrintsThem(t *testing.T) {
	random, v := rand.New(rand.NewPCG(7, 8)), NewVector(Int.Type())
	v.Words = []int64{0, 9, 10, 9999, 10000, 99999999, 100000000, -1, math.MinInt64, math.MaxInt64}
	for range 50_000 {
		v.AppendWord(int64(random.Uint64()) >> random.IntN(64))
	}
	v.AppendNull()
	var text Vector
	v.Print(&text)
	for i, word := range v.Words {
		if got := string(text.Bytes(i)); v.IsNull(i) && got != "" || !v.IsNull(i) && got != strconv.FormatInt(word, 10) {
			t.Fatalf("%d is printed as %q", word, got)
		}
	}
}

func TestAColumnPrintsAsItsRowsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(15, 16))
	var text Vector
	for range 4000 {
		v, digits := NewVector([]Kind{Int, Float}[random.IntN(2)].Type()), 1+random.IntN(18)
		for range random.IntN(40) {
			power := int64(math.Pow10(random.IntN(digits + 1)))
			n := []int64{random.Int64N(power), power, power - 1}[random.IntN(3)]
			if digits%2 == 1 && random.IntN(2) == 0 {
				n = -n
			}
			switch f := float64(n) / math.Pow10(random.IntN(10)); {
			case random.IntN(50) == 0:
				v.AppendNull()
			case random.IntN(50) == 0:
				v.AppendWord([]int64{math.MinInt64, math.MaxInt64, 0x7ff << 52, 1}[random.IntN(4)]) // as floats -0, NaN, Inf
			case v.Type.Kind == Int:
				v.AppendWord(n)
			default:
				v.AppendFloat(math.Nextafter(f, f*float64(1+Bit(random.IntN(8) == 0))))
			}
		}
		v.Print(&text)
		for i := range v.Len() {
			if want := v.AppendText(nil, i); string(text.Bytes(i)) != string(want) || text.Len() != v.Len() {
				t.Fatalf("%s is printed as %q", want, text.Bytes(i))
			}
		}
	}
}
