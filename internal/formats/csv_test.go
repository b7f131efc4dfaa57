package formats

import (
	"encoding/csv"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestCSV(t *testing.T) {
	two := csvOf("a", "b")
	checkText(t,
		gives("quotes", two, "\"x,y\",\"say \"\"hi\"\"\"\n\"\"\"\",z\n", `x,y|say "hi"`, `"|z`),
		gives("line breaks", two, mark+"\"1\n\n2\",\"\r\n\"\r\n\"\r\",\"a,b\nc,d\n\"", "1\n\n2|\r\n", "\r|a,b\nc,d\n"),
		gives("nulls", two, "1,\n2,\"\"\n3,\\N\n4,\"\\N\"\n", "1|∅", "2|∅", "3|∅", `4|\N`),
		gives("nulls beside a doubled quote", two, "1,\n2,\"\"\n3,\\N\n4,\"\\N\"\n5,\"\"\"\"\n", "1|∅", "2|∅", "3|∅", `4|\N`, `5|"`),
		gives("quoted numbers", csvOf("a:int", "b:float"), "\"1\",\" 2.5\"\n\"\",3\n", "1|2.5", "∅|3"),
		gives("empty cells in quotes", two, "\"\",\"\"\n1,2,\"\"\n", "1|2"),
		gives("a quote within a field", two, "5\" disk,\"a\nb\"\n7\",c\n", "5\" disk|a\nb", `7"|c`),
		gives("values that are only delimiters", two, strings.Repeat("\"\n\",\",\"\n", 6), slices.Repeat([]string{"\n|,"}, 6)...),
		gives("a header with a line break", two, "\"b\n\",\"a\"\n1,2\n", "2|1"),
		gives("semicolons", Spec{Separator: ';'}, "\"a;b\";1,5\n", "a;b|1,5"),
		fails("text after a quote", two, "\"1\n\",2\n\"a\"b,c\n", "line 3", "written twice"),
		gives("which can be trapped", two, "1,2\n\"a\nb\"c,d\n\"3\",4\n", "1|2", "3|4", "!\"a\nb\"c,d").trapping(),
		fails("a space before a quote", two, "1, \"a,b\"\n", "--trim"),
		fails("a space after one", two, "\"a\" ,b\n", "--trim"),
		gives("padded quotes", two.saved(Reading{Trim: true}), " \"b\" , \"a\"\n1, \"x,\n\"\"y\"\"\" \n\"\", 2\n", "x,\n\"y\"|1", "2|∅"),
		fails("another separator after a quote", two, "\"a\";\"b\"\n", "--delimiter ';'"),
		fails("never closed", two, "1,2\n3,\"x\n4,5\n", "line 2", "never closed").trapping(),
		fails("line numbers count breaks in quotes", two, "\"1\r\n\r\n\",2\r\n3\r\n", "line 4"),
	)
}

func TestLongQuotedValuesAreNeverWronglySplit(t *testing.T) {
	rows := strings.Repeat("1,2\n", 10_000)
	read := func(spec Spec, value string) error {
		got, err := textScan{spec: spec, split: 30_001}.read(rows + "3,\"" + value + "\"\n" + rows)
		if err == nil && (len(got) != 20_001 || got[10_000] != "3|"+value) {
			t.Errorf("a value of %q...: %d rows", value[:20], len(got))
		}
		return err
	}
	two, table := csvOf("a", "b"), strings.Repeat("7,8\n", 50_000)
	for _, value := range []string{strings.Repeat("some prose\n", 20_000), strings.Repeat("7,8\n", 15_000), strings.Repeat("\n", 200_000)} {
		if err := read(two, value); err != nil {
			t.Errorf("a value of %q...: %v", value[:20], err)
		}
	}
	if err := read(two, table); err == nil || !strings.Contains(err.Error(), "--whole-files") {
		t.Errorf("a long table within quotes: %v", err)
	}
	if err := read(two.saved(Reading{WholeFiles: true}), table); err != nil {
		t.Error(err)
	}
}

func TestManyBadRowsDoNotMisleadTheCuts(t *testing.T) {
	text := "1,2\n" + strings.Repeat(strings.Repeat("a torn row\n", 9000)+"\"x\",\"y\"\n", 3)
	if got, err := (textScan{spec: csvOf("a", "b"), split: 20_011, traps: true}).read(text); err != nil || len(got) != 27_004 {
		t.Errorf("%d rows, %v", len(got), err)
	}
}

// checkCSV compares with encoding/csv where that accepts the text, and always compares splits with the whole.
func checkCSV(t *testing.T, text string, split, chunk uint8) {
	t.Helper()
	text = "1,2,3\n" + text // which is no header
	spec := csvOf("x", "y", "z")
	whole, wholeErr := textScan{spec: spec, chunk: 4096, traps: true}.read(text)
	got, err := textScan{spec: spec, split: int(split), chunk: 1 + int(chunk), traps: true}.read(text)
	if (err == nil) != (wholeErr == nil) || err == nil && !slices.Equal(got, whole) {
		t.Fatalf("%q in splits of %d: got %q, %v\nwant %q, %v", text, split, got, err, whole, wholeErr)
	}
	if strings.Contains(text, "\r") || strings.Contains(text, `"\N"`) {
		return // encoding/csv has no lone CR, drops one in quotes, and does not say what was quoted
	}
	if isRefused(text) {
		return
	}
	oracle := csv.NewReader(strings.NewReader(text))
	oracle.FieldsPerRecord = -1
	var want, trapped []string
	for start := int64(0); ; start = oracle.InputOffset() {
		fields, oracleErr := oracle.Read()
		if errors.Is(oracleErr, io.EOF) {
			break
		} else if oracleErr != nil {
			return
		}
		line := strings.Trim(text[start:oracle.InputOffset()], "\n")
		row, bad := naiveRow(line, fields, func(i int) bool { return fields[i] == "" || fields[i] == `\N` })
		want, trapped = append(want, row...), append(trapped, bad...)
	}
	slices.Sort(trapped)
	if want = append(want, trapped...); err != nil || !slices.Equal(got, want) {
		t.Fatalf("%q: got %q, %v\nwant %q", text, got, err, want)
	}
}

func TestRandomCSV(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	fields := []string{"", "a", "bc", `\N`, `""`, `"d"`, `","`, "\"\n\"", `""""`, "\"e,f,g\nh,i,j\"", `"` + strings.Repeat("k", 60) + `""l"`}
	for n := range 600 {
		var text []byte
		for i := range 3 * random.IntN(20) {
			text = append(append(text, fields[random.IntN(len(fields))]...), ",,\n"[i%3])
		}
		for range n % 3 * min(len(text), 1) {
			text[random.IntN(len(text))] = "\",\n\rx"[random.IntN(5)]
		}
		checkCSV(t, string(text), uint8(random.IntN(120)), uint8(random.IntN(256)))
	}
}

func FuzzCSV(f *testing.F) {
	f.Add("\"a,\nb\",\"\"\"\",\\N\n,,\n\"\",1\n4,5,6,\"\"", uint8(5), uint8(200))
	f.Fuzz(checkCSV)
}
