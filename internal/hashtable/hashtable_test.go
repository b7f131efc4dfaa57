package hashtable

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/howdah-hadoop/howdah/internal/batch"
)

// randomColumn favours the values that lie on the borders between short, eight-byte and long keys.
func randomColumn(random *rand.Rand, kind batch.Kind, rows int) *batch.Vector {
	v := batch.NewVector(kind.Type())
	for range rows {
		switch {
		case random.IntN(20) == 0:
			v.AppendNull()
		case kind == batch.Int:
			v.AppendWord([]int64{0, math.MinInt64, math.MinInt64 + 9<<56, math.MaxInt64 - 50, -25}[random.IntN(5)] + random.Int64N(50))
		default:
			text := make([]byte, random.IntN(11))
			for i := range text {
				text[i] = "\x00\x01\x08\x09a"[random.IntN(5)]
			}
			v.AppendBytes(text)
		}
	}
	return v
}

var keyShapes = [][]batch.Kind{{batch.Text}, {batch.Int}, {batch.Text, batch.Int}}

func randomKeys(random *rand.Rand, kinds []batch.Kind, rows int) (vectors []*batch.Vector) {
	for _, kind := range kinds {
		vectors = append(vectors, randomColumn(random, kind, rows))
	}
	return vectors
}

func TestNumberingAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, kinds := range keyShapes {
		numbering, want := NewNumbering(), map[string]uint32{}
		for range 100 {
			vectors := randomKeys(random, kinds, batch.Rows)
			for i, id := range numbering.Number(vectors, batch.Rows) {
				key := string(batch.EncodeRow(nil, vectors, i))
				if want[key] == 0 {
					want[key] = uint32(len(want) + 1)
				}
				var decoded Keys
				decoded.Decode(numbering.Encode(nil, int(id)), 1)
				unpacked := randomKeys(random, kinds, 0)
				decoded.Unpack(unpacked, 0, 1, new(batch.Unpacker))
				if got := string(batch.EncodeRow(nil, unpacked, 0)); id != want[key] || got != key {
					t.Fatalf("%v: key %q has id %d and reads back as %q; want id %d", kinds, key, id, got, want[key])
				}
			}
		}
	}
}

func TestIndexFindsEveryRowOfAKey(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for _, kinds := range keyShapes {
		const rows = 3 * cachedSlots
		vectors, index, want := randomKeys(random, kinds, rows), NewIndex(), map[string][]uint32{}
		var keys Keys
		keys.Pack(vectors, rows)
		keys.SpreadNulls(vectors)
		index.Add(&keys)
		index.Build(3, nil)
		for i := range rows {
			if key := string(batch.EncodeRow(nil, vectors, i)); !keys.IsNull(i) {
				want[key] = append(want[key], uint32(i+1))
			}
		}
		probes := randomKeys(random, kinds, 300)
		keys.Pack(probes, 300)
		for i, row := range index.Find(&keys, &Search{}) {
			var got []uint32
			for ; row != 0; row = index.Next[row] {
				got = append(got, row)
			}
			slices.Sort(got)
			if key := string(batch.EncodeRow(nil, probes, i)); !slices.Equal(got, want[key]) {
				t.Fatalf("%v: key %q has rows %v, want %v", kinds, key, got, want[key])
			}
		}
	}
}

func TestLongKeysWithOneHashStayApart(t *testing.T) {
	v := batch.NewVector(batch.Text.Type())
	for _, key := range []string{"the first long key", "the second long key", "the first long key"} {
		v.AppendBytes([]byte(key))
	}
	var keys Keys
	keys.Pack([]*batch.Vector{v}, 3)
	keys.words[1] = keys.words[0]
	numbering := NewNumbering()
	for range 2 {
		if got := numbering.NumberKeys(&keys); !slices.Equal(got, []uint32{1, 2, 1}) {
			t.Fatalf("ids are %v", got)
		}
	}
}
