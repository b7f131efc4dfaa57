package streaming

import (
	"bytes"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/howdah-hadoop/howdah/internal/lines"
)

func TestSplitCommand(t *testing.T) {
	got := splitCommand(`awk  -F'\t' "{ print 'é' }"x ''`)
	if want := []string{"awk", "-F", `\t`, "{ print 'é' }", "x"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzLinesBecomeRecords(f *testing.F) {
	f.Add("a\tb\tc\r\n\r\n\n\rd\t", "\t", uint8(1), uint8(3))
	f.Add("\xef\xbb\xbfa::b:::c\n", "::", uint8(0), uint8(0))
	f.Fuzz(func(t *testing.T, text, separator string, extraFields, chunkSize uint8) {
		if separator == "" {
			return
		}
		keyFields := 1 + int(extraFields%3)
		var got, want []string
		for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
			fields := append(strings.SplitN(strings.TrimSuffix(line, "\n"), separator, keyFields+1), "")
			n := min(keyFields, len(fields)-1)
			want = append(want, strings.Join(fields[:n], separator), fields[n])
		}
		parser := &lineParser{reader: lines.NewReader(4 + int(chunkSize))}
		err := parser.parse(iotest.HalfReader(strings.NewReader(text)), lineFormat{[]byte(separator), keyFields}, func(key, value []byte) error {
			got = append(got, string(key), string(value))
			return nil
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	})
}

func FuzzNumbersOrderAsTheirValues(f *testing.F) {
	for _, pair := range [][2]string{{"-0.0", "x"}, {"9", "10"}, {"-1.5", "-1.50001"}, {".5", "0.49"}, {"007", "7e3"}, {strings.Repeat("9", 255), strings.Repeat("1", 300)}} {
		f.Add(pair[0], pair[1])
	}
	prefix := regexp.MustCompile(`^(-?)(\d*)(?:\.(\d*))?`)
	value := func(text string) *big.Rat {
		m := prefix.FindStringSubmatch(text)
		x, _ := new(big.Rat).SetString(m[1] + "0" + m[2] + "." + m[3] + "0")
		return x
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		x, y := appendNumber(nil, []byte(a)), appendNumber(nil, []byte(b))
		if got, want := bytes.Compare(x[:len(x)-1], y[:len(y)-1]), value(a).Cmp(value(b)); got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	})
}

func FuzzKeyFieldsSurviveBeingWritten(f *testing.F) {
	f.Add("-k 2.3n,4.1r -k1 -nr", "a.bb.ccc.d")
	f.Add("-r", "")
	f.Fuzz(func(t *testing.T, options, key string) {
		fields, _ := parseKeyFields(options)
		for _, field := range fields {
			again, err := parseKeyFields(field.String())
			if text, _ := field.of([]byte(key), []byte("..")); err != nil || !slices.Equal(again, []keyField{field}) || !strings.Contains(key, string(text)) {
				t.Errorf("%v became %v, %v, and chose %q", field, again, err, text)
			}
		}
	})
}
