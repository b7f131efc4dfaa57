package formats

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/howdah-hadoop/howdah/internal/batch"
)

// textRows makes rows of text columns, with shownNull for null.
func textRows(width int, values ...string) *batch.Batch {
	b := batch.New(make(batch.Schema, width))
	for i, value := range values {
		if value == shownNull {
			b.Vectors[i%width].AppendNull()
		} else {
			b.Vectors[i%width].AppendBytes([]byte(value))
		}
	}
	b.Len = len(values) / width
	return b
}

// writeText returns a whole file, and the rows that it could not hold.
func writeText(spec Spec, b *batch.Batch) (string, []batch.Fault, error) {
	e := NewEncoder(spec, orPanic(spec.Schema()))
	rows, faults := e.Append(nil, b, nil)
	start, err := e.Header()
	if len(start) == 0 && err == nil {
		start, err = e.Lead(bytes.NewReader(rows))
	}
	return string(start) + string(rows), faults, err
}

func TestWrittenText(t *testing.T) {
	escaped := hive("a", "b").using(Override{Escape: '\\'})
	for _, test := range []struct {
		spec          Spec
		a, b          string
		want, problem string
	}{
		{spec: tsv("a", "b"), a: shownNull, b: `"x"`, want: "\t\"x\"\n"},
		{spec: tsv("a", "b"), a: shownNull, b: shownNull, want: "\\N\t\n"},
		{spec: tsv("a", "b"), a: "1", b: "x\ty", problem: "column b"},
		{spec: tsv("a", "b"), a: "x\r", b: "1", problem: "line break"},
		{spec: tsv("a", "b"), a: `\N`, b: "1", problem: "as null"},
		{spec: tsv("a", "b"), a: "a", b: "B", problem: "as a header"},
		{spec: tsv("a", "b"), a: "\xff\xfe", b: "1", want: mark + "\xff\xfe\t1\n"},
		{spec: tsv("a", "b").using(headed), a: "a", b: "B", want: "a\tb\na\tB\n"},
		{spec: csvOf("a", "b,").using(headed), a: "x\n\"y\"", b: `\N`, want: "a,\"b,\"\n\"x\n\"\"y\"\"\",\"\\N\"\n"},
		{spec: hive("a", "b").using(headed), a: "", b: shownNull, want: "\x01\\N\n"},
		{spec: hive("a", "b"), a: "x\n", b: "1", problem: "without escapes"},
		{spec: hive("a", "b"), a: `\N`, b: "1", problem: "as null"},
		{spec: escaped, a: "x\x01\n", b: `\N`, want: "x\\\x01\\n\x01\\\\N\n"},
	} {
		got, faults, err := writeText(test.spec, textRows(2, test.a, test.b))
		if len(faults) > 0 && got == "" {
			err = faults[0].Err
		}
		if test.problem == "" && (err != nil || got != test.want) || test.problem != "" && (err == nil || !strings.Contains(err.Error(), test.problem)) {
			t.Errorf("%q, %q as %v: got %q, %v", test.a, test.b, test.spec, got, err)
		}
	}
}

func TestEveryRowWrittenIsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	pieces := []string{"x", "7", " ", "\t", ",", "\n", "\r", `"`, `\`, `\N`, "n", "\x01", "\x02", mark, "\xff\xfe", "\x00"}
	for n := range 800 {
		columns := []string{"a", "b", "c"}[:1+n%3]
		spec := []Spec{tsv(columns...), csvOf(columns...), hive(columns...), hive(columns...).using(Override{Escape: '\\'})}[n%4]
		values := make([]string, len(columns)*(1+random.IntN(4)))
		for i := range values {
			for range random.IntN(3) {
				values[i] += pieces[random.IntN(len(pieces))]
			}
			if values[i] == "" && (!spec.isHive() || random.IntN(2) == 0) {
				values[i] = shownNull
			}
		}
		b := textRows(len(columns), values...)
		file, faults, err := writeText(spec, b)
		want := shownRows(b)
		for _, fault := range slices.Backward(faults) {
			want = slices.Delete(want, fault.Row, fault.Row+1)
		}
		got, readErr := textScan{spec: spec, split: n % 7, chunk: 64}.read(file)
		if err != nil || readErr != nil || !slices.Equal(got, want) || len(faults) > 0 && (spec.quoted() || spec.Escape != 0) {
			t.Fatalf("%q as %v is %q (%v, %v), and read back %q (%v)", values, spec, file, faults, err, got, readErr)
		}
	}
}

func TestNestedText(t *testing.T) {
	nested := hive("l:list<int>", "m:map<text,list<text>>", "r:struct<n:int,s:text>")
	const text = "1;\\N,x:a~b;y:\\N,7;q\n,,\\N;\n\\N,\\N,\\N\n"
	rows := []string{`[1,null]|{"x":["a","b"],"y":null}|{"n":7,"s":"q"}`, `[]|{}|{"n":null,"s":""}`, "∅|∅|∅"}
	checkText(t,
		gives("Hive's separators", nested, visible(text), rows...),
		gives("a map's order", hive("m:map<text,int>"), visible("y:1;x:2;y:3\n"), `{"x":2,"y":1}`),
		fails("a bad member", nested, visible("x,,1;a\n"), "column l", `"x"`),
		fails("a missing member", nested, visible(",,1\n"), "column r", "--ragged"),
		gives("as Hive reads them", nested.saved(Reading{Ragged: true}), visible("x,k,1\n"), `[null]|{"k":null}|{"n":1,"s":null}`),
		gives("JSON in CSV", csvOf("n:int", "l:list<text>"), "1,\"[\"\"a\"\",null]\"\n2,\n3,\\N\n", `1|["a",null]`, "2|∅", "3|∅"),
		fails("no JSON", tsv("n:int", "l:list<int>"), "1\t[1]\n2\t[1,\n", "line 2", "column l"),
	)
	schema := orPanic(nested.Schema())
	decoder := NewDecoder(Request{Spec: nested, Declared: schema, Wanted: schema, ChunkSize: 4096})
	var written []byte
	_, err := decoder.Decode(Input{Reader: strings.NewReader(visible(text)), End: int64(len(text))}, func(b *batch.Batch) error {
		written, _ = NewEncoder(nested, schema).Append(written, b, nil)
		return nil
	})
	if err != nil || string(written) != visible(text) {
		t.Errorf("written back as %q, %v", written, err)
	}
}
