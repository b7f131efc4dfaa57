package batch

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"testing"
)

func TestKeysKeepOrderAndReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	texts, ints := NewVector(Text.Type()), NewVector(Int.Type())
	for range 20_000 {
		text := bytes.Repeat([]byte("a"), random.IntN(20))
		for range min(random.IntN(3), len(text)) {
			text[random.IntN(len(text))] = "\x00\x01\x02\x03\x80\xff"[random.IntN(6)]
		}
		texts.AppendBytes(text)
		ints.AppendWord(int64(random.Uint64()) >> random.IntN(64))
	}
	for i := 1; i < texts.Len(); i++ {
		descending := i%2 == 0
		for v, order := range map[*Vector]int{
			texts: bytes.Compare(texts.Bytes(i-1), texts.Bytes(i)), ints: cmp.Compare(ints.Words[i-1], ints.Words[i]),
		} {
			key, back := v.AppendKey(make([]byte, 0, 32*random.IntN(2)), i, descending), NewVector(v.Type)
			if got := bytes.Compare(v.AppendKey(nil, i-1, descending), key); got != order*(1-2*Bit(descending)) {
				t.Fatalf("%q and %q: the keys compare as %d", v.AppendText(nil, i-1), v.AppendText(nil, i), got)
			}
			if rest := back.DecodeKey(key, descending); len(rest) > 0 || !bytes.Equal(back.AppendText(nil, 0), v.AppendText(nil, i)) {
				t.Fatalf("%q came back as %q", v.AppendText(nil, i), back.AppendText(nil, 0))
			}
		}
	}
}
