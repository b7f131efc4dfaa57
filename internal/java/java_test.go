package java

import (
	"math"
	"testing"
)

func TestFloats(t *testing.T) {
	for want, x := range map[string]float64{
		"0.0": 0, "23.0": 23, "0.001": 1e-3, "9.0E-4": 9e-4, "9999999.5": 9999999.5, "-1.25E10": -1.25e10, "-Infinity": math.Inf(-1), "NaN": math.NaN(),
	} {
		if got := string(AppendFloat(nil, x, 64)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestVints(t *testing.T) {
	for encoded, n := range map[string]int64{
		"\x00": 0, "\x7f": 127, "\x8f\x80": 128, "\x8e\x01\x00": 256, "\x88\x7f\xff\xff\xff\xff\xff\xff\xff": math.MaxInt64,
		"\x90": -112, "\x87\x70": -113,
	} {
		if got, size := Vint([]byte(encoded + "rest")); got != n || size != len(encoded) {
			t.Errorf("%q is read as %d in %d bytes, want %d", encoded, got, size, n)
		}
		if _, size := Vint([]byte(encoded[:len(encoded)-1])); size != 0 {
			t.Errorf("%q is read without its last byte", encoded)
		}
		if got := AppendVint(nil, n); n >= 0 && string(got) != encoded {
			t.Errorf("%d is written as %q, want %q", n, got, encoded)
		}
	}
}
