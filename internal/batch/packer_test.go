package batch

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/howdah-hadoop/howdah/internal/decimal"
)

func randomColumn(t *testing.T, random *rand.Rand, rows int) *Vector {
	t.Helper()
	v, nulls := NewVector([]Kind{Text, Text, Int, Float, Decimal}[random.IntN(5)].Type()), random.IntN(2) == 0
	for range rows {
		word := random.Int64() >> random.IntN(64) * int64(1-2*random.IntN(2))
		switch kind := v.Type.Kind; {
		case nulls && random.IntN(4) == 0:
			v.AppendNull()
		case kind == Text:
			text := bytes.Repeat([]byte{"a\x00"[Bit(random.IntN(20) == 0)]}, random.IntN(1<<random.IntN(8)))
			if len(text) > 0 {
				text[random.IntN(len(text))] = []byte{0, 1, 2, 3, 0xfe, 0xff, 'b', 'c', 'd', 'e'}[random.IntN(10)]
			}
			v.AppendBytes(text)
		case kind == Float:
			v.AppendFloat([]float64{float64(word) / 7, math.Inf(-1)}[Bit(word == 1)] + 0.5)
		case kind == Decimal:
			d, err := decimal.Parse([]byte([]string{"0", "1.5", "-12", "-0.99999999999999999999999999999999999999"}[word&3]))
			if err != nil {
				t.Fatal(err)
			}
			v.AppendDecimal(d)
		default:
			v.AppendWord([]int64{word, math.MinInt64}[Bit(word == 1)])
		}
	}
	v.Data = slices.Clip(v.Data)
	return v
}

func TestPackedRecordsHaveTheKeysOfSingleRowsAndReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 14))
	var packer Packer
	var unpacker Unpacker
	for range 2000 {
		rows, columns := 1+random.IntN(30), make([]*Vector, 1+random.IntN(5))
		for i := range columns {
			columns[i] = randomColumn(t, random, rows)
		}
		split, order := random.IntN(len(columns)+1), random.Uint()
		keys, values, descends := columns[:split], columns[split:], func(i int) bool { return order>>i&1 == 1 }
		packer.Open(packer.Plan(rows, keys, values))
		for i, v := range keys {
			packer.AddKey(v, descends(i))
		}
		packer.EndKeys()
		for _, v := range values {
			packer.AddValue(v)
		}
		unpacker.Reset()
		for row := range rows {
			var key []byte
			for i, v := range keys {
				key = v.AppendKey(key, row, descends(i))
			}
			record, keyLength := packer.Record(row)
			if !bytes.Equal(record[:keyLength], key) {
				t.Fatalf("got the key %q, want %q", record[:keyLength], key)
			}
			unpacker.Add(record, keyLength)
		}
		back := make([]*Vector, len(columns))
		for i, v := range columns {
			if back[i] = NewVector(v.Type); i < split {
				unpacker.TakeKey(back[i], descends(i))
			} else {
				unpacker.TakeValue(back[i])
			}
		}
		for row := range rows {
			if got, want := EncodeRow(nil, back, row), EncodeRow(nil, columns, row); !bytes.Equal(got, want) {
				t.Fatalf("%q came back as %q", want, got)
			}
		}
	}
}

func TestLastKeysKeepOrderAndReadBack(t *testing.T) {
	values, back := NewVector(Text.Type()), NewVector(Text.Type())
	values.AppendNull()
	for _, text := range []string{"", "\x00", "\x00\x00", "\x00a", "\x01", "a", "a\x00", "a\x01", "\xff"} {
		values.AppendBytes([]byte(text))
	}
	var packer Packer
	var unpacker Unpacker
	packer.Open(packer.Plan(values.Len(), []*Vector{values}, nil))
	packer.AddLastKey(values)
	packer.EndKeys()
	var before []byte
	for i := range values.Len() {
		key, length := packer.Record(i)
		if i > 0 && bytes.Compare(before, key) >= 0 {
			t.Errorf("%q has the key %q, which is not after %q", values.Bytes(i), key, before)
		}
		unpacker.Add(key, length)
		before = key
	}
	unpacker.TakeLastKey(back)
	for i := range values.Len() {
		if back.IsNull(i) != values.IsNull(i) || !bytes.Equal(back.Bytes(i), values.Bytes(i)) {
			t.Errorf("%q came back as %q", values.Bytes(i), back.Bytes(i))
		}
	}
}
