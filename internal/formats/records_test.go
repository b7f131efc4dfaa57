package formats

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/decimal"
	"github.com/howdah-hadoop/howdah/internal/expr"
	"github.com/howdah-hadoop/howdah/internal/lines"
)

var typedFormats = []Spec{
	packed(Parquet, ""), packed(Parquet, "gzip"), packed(Parquet, "zstd"), packed(Parquet, "lz4"),
	packed(Avro, ""), packed(Avro, "snappy"), packed(Avro, "zstd"),
}

func sequenceFiles() []Spec {
	specs := []Spec{packed(SequenceFile, "")}
	for _, codec := range []string{"deflate", "gzip", "snappy", "lz4", "zstd"} {
		specs = append(specs, packed(SequenceFile, codec), Spec{Kind: SequenceFile, Packing: Packing{Codec: codec, CompressesValues: true}})
	}
	return specs
}

func TestRowGroupsFitTheirRoom(t *testing.T) {
	schema := schemaOf("n:int")
	b := batch.New(schema)
	for ; b.Len < 1<<18; b.Len++ {
		b.Vectors[0].AppendWord(int64(b.Len))
	}
	for room, holdsBack := range map[int64]bool{2 << 20: false, 1 << 30: true} {
		spec, taken := Spec{Kind: Parquet}.Within(room)
		if written, _ := NewEncoder(spec, schema).Append(nil, b, nil); taken > room || (len(written) == 0) != holdsBack {
			t.Errorf("in %d bytes, it takes %d and writes %d of 2 MiB", room, taken, len(written))
		}
	}
}

func TestEveryTypeComesBackAtAnySplit(t *testing.T) {
	schema := schemaOf(everyType)
	batches := randomBatches(schema, 2500)
	want := shownBatches(batches)
	for _, spec := range append(typedFormats, Spec{Kind: JSONLines}) {
		file, scan := fileOf(t, spec, schema, batches, 2), textScan{}
		if spec.Kind == JSONLines {
			scan.spec.Columns = batch.SplitTypes(everyType)
		} else if own := orPanic(Infer(Spec{}, "file", strings.NewReader(file))); own.String() != schema.String() {
			t.Errorf("%v has the columns %v", spec, own)
		}
		for _, scan.split = range []int{len(file) - 1, len(file)/7 + 1} {
			sameRows(t, fmt.Sprint(spec, " ", spec.Codec), orPanic(scan.read(file)), want)
		}
	}
}

func TestParquetPagesAndDictionariesFillUp(t *testing.T) {
	schema := schemaOf("n:int,name,few,flag:bool,tags:list<text>")
	batches := randomBatches(schema, 45_000)
	file := fileOf(t, packed(Parquet, ""), schema, batches, 1000)
	sameRows(t, "one row group", orPanic(textScan{split: len(file) / 2}.read(file)), shownBatches(batches))
}

func TestSequenceFilesComeBackAtAnySplit(t *testing.T) {
	schema := schemaOf("key:int,value")
	batches := randomBatches(schema, 2000)[2:3]
	for i := range batches[0].Len {
		batches[0].Vectors[0].Words[i] *= -3
	}
	batches[0].Vectors[1].Nulls = nil
	batches = slices.Repeat(batches, 9)
	for _, spec := range sequenceFiles() {
		written := batches
		if spec.CompressesValues && spec.Codec != "snappy" { // which take long to start a stream
			written = batches[:1]
		}
		file := fileOf(t, spec, schema, written, 2)
		for _, split := range []int{0, len(file) / 23} {
			sameRows(t, fmt.Sprint(spec.Packing), orPanic(textScan{split: split}.read(file)), shownBatches(written))
		}
	}
}

func TestEveryBoundaryGivesEachRowOnceWithItsPosition(t *testing.T) {
	schema := schemaOf("key:int")
	one := batch.New(schema)
	for one.Len < 300 { // which compress to fewer bytes than rows
		one.Vectors[0].AppendWord(7)
		one.Len++
	}
	for _, spec := range []Spec{packed(Parquet, "zstd"), packed(Avro, ""), packed(SequenceFile, "deflate")} {
		file := fileOf(t, spec, schema, []*batch.Batch{one, one, one}, 1)
		decoder := NewDecoder(Request{Declared: orPanic(Infer(Spec{}, "", strings.NewReader(file))), Wanted: schemaOf("position:int")})
		var whole []int64
		for cut := len(file); cut > 0; cut-- {
			var positions []int64
			for _, in := range []Input{{End: int64(cut)}, {Start: int64(cut), End: lines.ToEnd}} {
				in.Reader = strings.NewReader(file)
				orPanic(decoder.Decode(in, func(b *batch.Batch) error {
					positions = append(positions, b.Vectors[0].Words...)
					return nil
				}))
			}
			if whole == nil {
				whole = slices.Compact(slices.Sorted(slices.Values(positions)))
			}
			if len(whole) != 900 || !slices.Equal(positions, whole) {
				t.Fatalf("%v cut at %d: %d rows, of which %d have positions of their own", spec, cut, len(positions), len(whole))
			}
		}
	}
}

func TestFormatsAreKnownByTheirContents(t *testing.T) {
	pair := func(spec Spec) string { return converted(t, spec, "key,value:int", `{"key":"a","value":1}`) }
	cases := []textCase{
		gives("SEQ", tsv("a", "b"), "SEQ\tid\n", "SEQ|id"),
		gives("Obj", tsv("a"), "Object\n", "Object"),
		gives("Obj in Hive text", hive("a", "b"), "Obj\x01two\n", "Obj|two"),
		gives("SEQ in Hive text", hive("a", "b"), "SEQ\x01two\n", "SEQ|two"),
		gives("ORC in Hive text", hive("a", "b"), "ORCHARD\x01a\x02b\n", "ORCHARD|a\x02b"),
		gives("PAR1", tsv("a"), "PAR1\nPAR1", "PAR1", "PAR1"),
		gives("JSON with no name", tsv("a", "b"), `{"b":1,"a":2}`+"\n", "2|1"),
		gives("JSON in a first column", tsv("a", "b"), `{"b":1}`+"\t\n", `{"b":1}|∅`),
		gives("JSON as the only column", tsv("a"), `{"b":1}`+"\n", `{"b":1}`),
		gives("JSON as lines", Spec{Kind: Lines}, `{"b":1}`, `{"b":1}`).called("x.jsonl").wanting("line"),
		gives("CSV for a job that expects Parquet", Spec{Kind: Parquet, Columns: []string{"a", "b"}}, "1,2\n", "1|2").called("x.csv"),
		gives("a SequenceFile as lines", Spec{Kind: Lines}, pair(packed(SequenceFile, "")), "a\t1").wanting("line"),
		fails("ORC", tsv("a"), "ORC\x11\x00\x00", "file: this is an ORC file"),
		fails("text called Parquet", tsv("a"), "a\n", "x.parquet: it should be a Parquet file").called("x.parquet"),
		fails("Parquet in a pipe", tsv("key"), pair(packed(Parquet, ""))[:6], "cannot come through a pipe"),
		fails("other names", tsv("word", "n"), pair(packed(Avro, "")), "(key, value)", "(word, n)", "--bind"),
		fails("another class", tsv("a"), "SEQ\x06\x09my.Record", `"my.Record" cannot be read`),
	}
	checkText(t, cases...)
	for _, kind := range []Kind{Parquet, Avro, SequenceFile} {
		file := pair(packed(kind, ""))
		scan := textScan{spec: csvOf("VALUE", "key"), name: "x.csv", split: len(file) - 1}
		sameRows(t, "by name, in any order", orPanic(scan.read(file)), []string{"1|a"})
		scan.spec = csvOf("word", "n:float").saved(Reading{Binding: Binding{ByPosition: true}})
		sameRows(t, "by position", orPanic(scan.read(file)), []string{"a|1"})
	}
}

func TestDeclaredTypesWinOverAFilesOwn(t *testing.T) {
	const rows = `{"n":7,"s":"08","d":1.50,"l":[1,null],"r":{"a":1,"b":"x"}}` + "\n{}\n" + `{"n":300,"s":"x","d":1.55}`
	for _, kind := range []Kind{Parquet, Avro} {
		file := converted(t, packed(kind, ""), "n:int,s,d:decimal(5,2),l:list<int>,r:struct<a:int,b:text>", rows)
		read := func(columns string) ([]string, error) {
			return textScan{spec: tsv(batch.SplitTypes(columns)...), split: len(file) - 1}.read(file)
		}
		sameRows(t, "as text", orPanic(read("n,d,l,r")), []string{`7|1.50|[1,null]|{"a":1,"b":"x"}`, "∅|∅|∅|∅", "300|1.55|∅|∅"})
		sameRows(t, "as others", orPanic(read("n:decimal(5,1),d:float,l:list<text>,r:struct<B:text>")),
			[]string{`7.0|1.5|["1",null]|{"B":"x"}`, "∅|∅|∅|∅", "300.0|1.55|∅|∅"})
		for columns, want := range map[string]string{"s:int": `column s: "x" is not a number`, "d:decimal(5,1)": "1.55 does not fit", "n:decimal(2,0)": "300 does not fit"} {
			_, err := read(columns)
			if bad, ok := errors.AsType[*batch.BadRow](err); !ok || bad.File != "file" || bad.Record != 3 || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %v", columns, err)
			}
		}
		sameRows(t, "trapped", orPanic(textScan{spec: tsv("s:int", "n"), split: len(file) - 1, traps: true}.read(file)), []string{"8|7", "∅|∅", "!s=x n=300"})
	}
}

func TestAConvertedColumnKeepsNoNullsOfAnEarlierBatch(t *testing.T) {
	rows := "{}\n" + strings.Repeat(`{"n":7}`+"\n", 2*batch.Rows)
	want := append([]string{"∅"}, slices.Repeat([]string{"7"}, 2*batch.Rows)...)
	for _, kind := range []Kind{Parquet, Avro} {
		file := converted(t, packed(kind, ""), "n:int", rows)
		sameRows(t, "an int as text", orPanic(textScan{spec: tsv("n"), split: len(file) - 1}.read(file)), want)
	}
}

func TestASequenceFileMayHoldLines(t *testing.T) {
	file := func(columns, json string) string { return converted(t, packed(SequenceFile, ""), columns, json) }
	checkText(t,
		gives("wide rows", tsv(), file("a,b:int,c", `{"a":"x","b":2}`), "x|2|∅"),
		gives("offsets for keys", tsv("a", "b", "c:int"), file("k:int,v", `{"k":9,"v":"x\ty\t3"}`), "x|y|3"),
		gives("text for keys", tsv("a", "b", "c:int"), file("k,v", `{"k":"x","v":"y\t3"}`), "x|y|3"),
		gives("Hive's", tsv("a", "b:list<int>"), file("k:binary,v", `{"k":"","v":"x\u00011\u00022"}`), "x|[1,2]"),
		gives("by name", tsv("value"), file("v", `{"v":"two\nlines"}`), "two\nlines"),
		fails("a line break", tsv(), file("v", `{"v":"two\nlines"}`), "file (its values)", "--columns key,value"),
		fails("keys that would be lost", tsv(), file("k:binary,v", `{"k":"AA==","v":"x"}`), "a key is not empty"))
}

func TestWhatAFormatCannotHoldIsABadRow(t *testing.T) {
	for _, c := range []struct {
		kinds        []Kind
		column, text string
		want         string
	}{
		{[]Kind{Parquet, Avro, JSONLines}, "s", "caf\xe9", "not UTF-8"},
		{[]Kind{Parquet, Avro, JSONLines}, "s:list<text>", "[\"caf\xe9\"]", "not UTF-8"},
		{[]Kind{Parquet, Avro}, "s:decimal", "0.1234567890123456789", "declare it decimal(p,s)"},
		{[]Kind{SequenceFile}, "s:int", "", "it is null"},
	} {
		schema, text := schemaOf(c.column), batch.NewVector(batch.Text.Type())
		text.AppendBytes([]byte(c.text))
		b := &batch.Batch{Len: 1, Vectors: []*batch.Vector{text}}
		if schema[0].Type.Kind != batch.Text {
			b.Vectors[0] = batch.NewVector(schema[0].Type)
			new(parser).parse(new(Reading), b.Vectors[0], text, nil)
		}
		for _, kind := range c.kinds {
			encoder := NewEncoder(packed(kind, ""), schema)
			data, faults := encoder.Append(nil, b, nil)
			if len(faults) != 1 || !strings.Contains(faults[0].Err.Error(), c.want) || len(orPanic(encoder.Flush(data))) > 0 {
				t.Errorf("%q in %v: %v", c.text, packed(kind, ""), faults)
			}
		}
	}
	for columns, spec := range map[string]Spec{"m:map<int,int>": packed(Avro, ""), "a b,a-b": packed(Avro, ""), "a": packed(Parquet, "deflate"), "b": packed(Avro, "lz4")} {
		if spec.CheckOutput(schemaOf(columns)) == nil {
			t.Errorf("%v takes %s with %q", spec, columns, spec.Codec)
		}
	}
}

func TestRowGroupsAreSkippedByTheirStatistics(t *testing.T) {
	const columns = "n:int,s,f:float,d:decimal(30,2),none:int"
	schema := schemaOf(columns)
	var groups []*batch.Batch
	for group := range 5 {
		b := batch.New(schema)
		for ; b.Len < 10; b.Len++ {
			n := int64(group*10 + b.Len - 20)
			b.Vectors[0].AppendWord(n)
			b.Vectors[1].AppendBytes([]byte(string(rune(100 + 50*group + b.Len))))
			b.Vectors[2].AppendFloat(float64(n))
			b.Vectors[3].AppendDecimal(decimal.FromUnscaled(100*n, 2))
			b.Vectors[4].AppendNull()
		}
		groups = append(groups, b)
	}
	groups[0].Vectors[2].Floats()[3] = math.NaN()
	file := fileOf(t, packed(Parquet, ""), schema, groups, 1)
	n := func(value int64) *expr.Expr { return expr.Word(batch.Int, value) }
	is := func(column string, f expr.Func, values ...*expr.Expr) *expr.Expr {
		return expr.Call(f, append([]*expr.Expr{expr.Column(column)}, values...)...)
	}
	for _, c := range []struct {
		condition  *expr.Expr
		rows, read int64
	}{
		{is("n", expr.Equal, n(-11)), 1, 10},
		{is("n", expr.Less, n(-10)), 10, 10},
		{is("n", expr.LessOrEqual, n(-10)), 11, 20},
		{is("n", expr.Greater, n(19)), 10, 10},
		{is("n", expr.GreaterOrEqual, n(19)), 11, 20},
		{expr.Call(expr.Less, n(19), expr.Column("n")), 10, 10},
		{is("n", expr.In, n(0), n(29), n(99)), 2, 20},
		{is("n", expr.NotEqual, n(0)), 49, 50},
		{expr.Call(expr.Or, is("n", expr.Equal, n(0)), is("s", expr.Equal, expr.Text("d"))), 2, 20},
		{expr.Call(expr.And, is("n", expr.Greater, n(0)), is("s", expr.Less, expr.Text("é"))), 9, 10},
		{is("d", expr.Less, n(-15)), 5, 10},
		{is("f", expr.Less, n(-5)), 14, 20},
		{is("f", expr.Greater, n(25)), 5, 50}, // with the NaN
		{is("none", expr.Equal, n(0)), 0, 0},
		{is("none", expr.IsNull), 50, 50},
	} {
		condition := orPanic(c.condition.Bind(schema))
		evaluator, rows := expr.NewEvaluator(condition, schema.Index), int64(0)
		tally := orPanic(NewDecoder(Request{
			Declared: schema, FilterColumns: schema, MayMatch: condition.MayBeTrue,
			Filter: func(b *batch.Batch) []uint32 {
				v, _ := evaluator.Evaluate(b)
				return expr.True(nil, v)
			},
		}).Decode(Input{Reader: strings.NewReader(file), End: lines.ToEnd}, func(b *batch.Batch) error {
			rows += int64(b.Len)
			return nil
		}))
		if rows != c.rows || tally.Rows != c.read {
			t.Errorf("%v: %d rows of %d read, not %d of %d", condition, rows, tally.Rows, c.rows, c.read)
		}
	}
}
