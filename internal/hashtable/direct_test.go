package hashtable

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/howdah-hadoop/howdah/internal/batch"
)

// appendSerial adds a serial id. As text, every other one differs from the last only by a leading zero.
func appendSerial(v *batch.Vector, serial int) {
	if v.Type.Kind == batch.Int {
		v.AppendWord(int64(serial - 1000))
	} else {
		v.AppendBytes(fmt.Appendf(nil, "%.*s%d", serial%2, "0", serial/2))
	}
}

func TestNumberingEntersAndLeavesTheDirectArray(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	for _, kind := range []batch.Kind{batch.Int, batch.Text} {
		numbering, want, wasDirect := NewNumbering(), map[string]uint32{}, false
		for round := range 600 {
			v := batch.NewVector(kind.Type())
			for range batch.Rows - 1 {
				appendSerial(v, random.IntN(1+round*round))
			}
			if v.AppendNull(); round > 500 {
				v = randomColumn(random, kind, batch.Rows)
			}
			for i, id := range numbering.Number([]*batch.Vector{v}, batch.Rows) {
				key := string(batch.EncodeRow(nil, []*batch.Vector{v}, i))
				if want[key] == 0 {
					want[key] = uint32(len(want) + 1)
				}
				if id != want[key] {
					t.Fatalf("%v: key %q has id %d, want %d", kind, key, id, want[key])
				}
			}
			wasDirect = wasDirect || numbering.direct.ids != nil
		}
		if !wasDirect {
			t.Errorf("%v: the keys never went into a direct array", kind)
		}
	}
}

func TestIndexOfSerialIDsYieldsLabelsUnlessOneRepeats(t *testing.T) {
	const rows = 50_000
	for _, kind := range []batch.Kind{batch.Int, batch.Text} {
		for _, repeats := range []bool{false, true} {
			v, labels := batch.NewVector(kind.Type()), []uint32{0}
			for serial := range 2 * rows {
				appendSerial(v, serial)
			}
			var keys, probes Keys
			probes.Pack([]*batch.Vector{v}, 2*rows)
			keys.words = append(keys.words, probes.words[:rows]...)
			if repeats {
				keys.words = append(keys.words, keys.words[7])
			}
			for row := range keys.words {
				labels = append(labels, uint32(1+row%9))
			}
			index := NewIndex()
			index.Add(&keys)
			if labelled := index.Build(2, labels); labelled == repeats || index.direct.ids == nil {
				t.Fatalf("%v, repeats %v: labelled %v, direct %v", kind, repeats, labelled, index.direct.ids != nil)
			}
			for i, got := range index.Find(&probes, &Search{}) {
				want := uint32(0)
				if i < rows && repeats {
					want = uint32(i + 1)
				} else if i < rows {
					want = labels[i+1]
				}
				if got != want {
					t.Fatalf("%v, repeats %v: key %d gives %d, want %d", kind, repeats, i, got, want)
				}
			}
		}
	}
}

func TestShuffledIntsFromOneGoIntoADirectArrayAndOthersBesideIt(t *testing.T) {
	const count = 50_000
	numbering, v := NewNumbering(), batch.NewVector(batch.Int.Type())
	for _, n := range rand.New(rand.NewPCG(17, 18)).Perm(count) {
		v.AppendWord(int64(n + 1))
	}
	v.Words = append(v.Words, 0, -1, math.MinInt64, math.MaxInt64)
	for range 2 {
		for i, id := range numbering.Number([]*batch.Vector{v}, v.Len()) {
			if int(id) != i+1 {
				t.Fatalf("%d has the id %d, want %d", v.Words[i], id, i+1)
			}
		}
	}
	if numbering.direct.ids == nil {
		t.Error("the keys are not in a direct array")
	}
}
