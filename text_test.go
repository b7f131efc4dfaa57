package howdah_test

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/howdah-hadoop/howdah"
	"github.com/howdah-hadoop/howdah/flow"
	"github.com/howdah-hadoop/howdah/format"
)

func TestFlagsForUntidyText(t *testing.T) {
	s := newShell(t, files{
		"sales": sales, "users": users,
		"titled":  "Our users\n\n" + strings.ReplaceAll(users, "\t", ";"),
		"quoted":  `"` + strings.NewReplacer("\t", "\"\t\"", "\n", "\"\n\"").Replace(strings.TrimSpace(users)) + `"`,
		"pandas":  strings.NewReplacer("1\t", "1.0\t", "2\t", "2.0\t", "3\t", "3.0\t").Replace(users),
		"renamed": "country\tid\temail\tlanguage\nUS\t1\ta\tEN\nGB\t2\tb\tEN\nFR\t3\tc\tFR\n",
		"german":  "caf\xe9  1.234,5  NA  29.02.2024\n",
	})
	s.fails("job locations titled sales -", 1, "titled, line 1", "--skip-lines")
	s.prints("job locations titled sales - --for users --skip-lines 2 --delimiter ';'", locations)
	s.fails("job locations users sales - --for people --trim", 2, "--for people")
	s.fails("job locations quoted sales out", 1, "--trim")
	s.prints("job locations quoted sales - --trim", locations)
	s.fails("job locations pandas sales out", 1, `"1.0"`)
	s.fails("job locations renamed sales - --for users --header", 1, "(country, id, email, language)", "(id, email, language, location)", "--bind location=NAME")
	s.prints("job locations renamed sales - --bind location=country", locations)
	s.prints("job convert german - --columns what,price:decimal,n:int,day:date --delimiter spaces --encoding latin1 "+
		"--decimal-mark , --null NA --date-layout 2.1.2006", "what\tprice\tn\tday\ncafé\t1234.5\t\t2024-02-29\n")
	for _, flag := range []string{"--encoding klingon", "--skip-lines -1", "--date-layout dd/MM/yyyy", "--decimal-mark x", "--bind id"} {
		s.fails("job locations users sales - "+flag, 2, strings.Fields(flag)[0])
	}
}

func TestOptionsForUntidyText(t *testing.T) {
	type row struct {
		What  string
		Price float64
		N     *int64
		Day   time.Time
	}
	s := newShell(t, files{"in": "A title\nday;was;price;n\n29.02.2024; 'caf\xe9' ;1,5;NA\n1.3.2024;tea;2\n"})
	got, err := howdah.Collect[row](t.Context(), func(f *flow.Flow) *flow.Pipe {
		return f.Read(s.dir+"/in", format.Delimited(';', "what", "price:float", "n:int", "day:date").
			SkipLines(1).Bind("what", "was").WithEncoding("windows-1252").Trimmed().WithNulls("NA").
			WithDecimalMark(',').WithDateLayouts("2.1.2006").AllowRagged().Unsplit())
	}, "--local")
	day := time.Date(2024, time.February, 29, 0, 0, 0, 0, time.UTC)
	if want := []row{{"café", 1.5, nil, day}, {"tea", 2, nil, day.AddDate(0, 0, 1)}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestColumnsByPositionAndEscapes(t *testing.T) {
	type row struct{ A, B string }
	s := newShell(t, files{"named": "b\ta\n1\t2\n", "escaped": "x\\|y|z\n"})
	for _, test := range []struct {
		file string
		as   format.Format
		want row
	}{
		{"named", format.TSV("a", "b").WithHeader(), row{"2", "1"}},
		{"named", format.TSV("a", "b").WithHeader().BindByPosition(), row{"1", "2"}},
		{"escaped", format.HiveDelimited('|', "a", "b").EscapedBy('\\'), row{"x|y", "z"}},
	} {
		got, err := howdah.Collect[row](t.Context(), func(f *flow.Flow) *flow.Pipe { return f.Read(s.dir+"/"+test.file, test.as) }, "--local")
		if err != nil || !slices.Equal(got, []row{test.want}) {
			t.Errorf("%s gives %v, %v, want %v", test.file, got, err, test.want)
		}
	}
}

func TestCompressedAndEmptyInputs(t *testing.T) {
	s := newShell(t, files{"users": users, "sales": sales, "in/empty.gz": "", "done/_SUCCESS": "", "x.xz": "\xfd7zXZ\x00\x00"})
	s.prints("gzip <sales >in/good.gz; head -c 12 in/good.gz >cut.gz; job locations users in -", locations)
	s.fails("job locations users cut.gz -", 1, "cut.gz", "truncated")
	s.prints("job locations users done -", "")
	s.fails("job wordcount x.xz -", 1, "xz")
	for _, codec := range []string{"gzip", "deflate", "zstd", "snappy", "lz4"} {
		s.prints("job convert sales out --overwrite --format hive --compress "+codec+" && job locations users out -", locations)
		s.ok("cp out/part-* nameless")
		s.fails("job wordcount nameless -", 1, "nameless", "is compressed with", "extension")
	}
	s.fails("printf 'BZh11AY&SY' | job wordcount - -", 1, "bzip2")
	s.prints("printf 'xڀ\\n' | job sort - -", "xڀ\n")
}

func TestOneCSVFileOnManyThreads(t *testing.T) {
	var text strings.Builder
	w := csv.NewWriter(&text)
	for i := range 60_000 {
		check(w.Write([]string{fmt.Sprint(i), "1,2,3\n4,\"5\",6\n7,8,9"[:1+i%19], strings.Repeat("x\n", i%30) + "."}))
	}
	w.Flush()
	s := newShell(t, files{"in.csv": text.String()})
	s.ok("job convert in.csv out.csv --threads 4 && cmp in.csv out.csv")
}

func TestTextSamples(t *testing.T) {
	s, hive, text := newShell(t, nil), sample(t, "hive"), sample(t, "hadoop-text")
	s.prints("job convert "+text+"/job-output -", "spain\t374\nsweden\t393\naustralia\t535\n")
	s.prints("job sort "+text+"/mixed-endings.txt -", "\n\nfive\nlast\none\nthree\ntwo\n")
	s.prints("job sort "+text+"/bom.txt -", "one\n\xef\xbb\xbftwo\n")
	s.prints("job convert "+text+"/not-utf8.txt -", "caf\xe9\tx\na\x00b\t\n")
	s.prints("job convert "+hive+"/escaped - --format jsonl --columns n:int,s --delimiter , --escape '\\'", strings.Join([]string{
		`{"n":1,"s":"a,b"}`, `{"n":2,"s":"back\\slash"}`, `{"n":3,"s":"\\N"}`, `{"n":4,"s":null}`, `{"n":5,"s":"two\nlines\r"}`, `{"n":6,"s":""}`, "",
	}, "\n"))
	ragged := "job convert " + hive + "/ragged - --format csv --columns a:int,b,c:int,d:bool"
	s.prints(ragged+" --ragged", "a,b,c,d\n1,a,2,true\n,,,true\n3,,,\n4,b,5,false\n\\N,,,\n, c,1,\n")
	s.fails(ragged, 1, "--ragged")
	const types = " --columns 'id:int,name,flag:boolean,ratio:double,price:decimal(12,2),big:decimal(24,4),day:date,ts:timestamp," +
		"tags:array<string>,attrs:map<string,int>,rec:struct<n:int,s:string>,raw:binary'"
	want := s.ok("job convert " + sample(t, "parquet/spark-types") + " - --format jsonl").stdout
	s.prints("job convert "+hive+"/types - --format jsonl"+types, want)
	s.prints("job convert "+hive+"/types out --format hive"+types+" && job convert out - --format jsonl"+types, want)
}

func TestPartsAreReadBackInTheirFormat(t *testing.T) {
	const rows = `{"a":"x,\"y\""}` + "\n" + `{"a":"p\tq"}` + "\n"
	s := newShell(t, files{"in.jsonl": rows})
	for _, name := range []string{"csv", "hive"} {
		s.prints(fmt.Sprintf("job convert in.jsonl %s --format %[1]s --compress gzip && ls %[1]s | grep part", name), "part-00000."+name+".gz\n")
		s.prints("job convert "+name+" - --columns a --format jsonl", rows)
	}
}

func TestFlagsThatNameColumnsMustApply(t *testing.T) {
	s := newShell(t, files{"users": users, "sales": sales, "pair": "1\t2\n"})
	s.fails("job locations users sales - --columns a,b", 2, "--columns", "declares its own", "email", "--bind")
	s.fails("job sort pair - --columns a,b", 2, "--columns")
	s.fails("job locations users sales - --bind place=4", 2, "--bind place=4", "location")
	s.fails("job locations users sales - --for transactions --bind location=4", 2, "--bind location=4", "product_id")
	s.fails("job convert pair - --bind a=c1", 2, "--bind a=c1", "(c1, c2)")
	s.prints("job convert pair - --columns a,b --for input --columns x,y", "x\ty\n1\t2\n")
}

func TestCSVWithAnySeparatorHasQuotes(t *testing.T) {
	const rows = `{"a":"x|\t\"y\"","b":"1\n2"}` + "\n"
	s := newShell(t, files{"tab": "a\tb\n\"x|\t\"\"y\"\"\"\t\"1\n2\"\n", "pipe": "a|b\n\"x|\t\"\"y\"\"\"|\"1\n2\"\n"})
	for file, flag := range map[string]string{"tab": "tab", "pipe": "'|'"} {
		s.fails("job convert "+file+" out --header --delimiter "+flag, 1, "try --input-format csv --delimiter "+flag)
		s.prints("job convert "+file+" - --header --format jsonl --input-format csv --delimiter "+flag, rows)
	}
}

func TestARowIsNotTakenForAHeaderUnderATitle(t *testing.T) {
	s := newShell(t, files{"unclear.csv": "name,,\n1,2,3\n4,5,6\n", "titled.csv": "Sales,,\n,,\nland,2023,2024\nse,5,6\n"})
	s.fails("job convert unclear.csv - --header", 1, "unclear.csv, line 2", "--skip-lines 1")
	s.prints("job convert titled.csv - --header", "land\t2023\t2024\nse\t5\t6\n")
}

func TestBytesOutsideTheEncodingFail(t *testing.T) {
	good := strings.Repeat("\x82\xa0\n", 9000)
	s := newShell(t, files{"good": good, "bad": good + "a\x81\xff\n"})
	s.prints("job convert good - --encoding shift_jis", strings.Repeat("あ\n", 9000))
	s.fails("job convert bad out --encoding shift_jis", 1, "bad", "line 9001", "shift_jis", "--encoding")
}
