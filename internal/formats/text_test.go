package formats

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/howdah-hadoop/howdah/internal/lines"
)

const mark = "\xef\xbb\xbf"

var (
	plainLines = Spec{Kind: Lines}
	pair       = tsv("id:int", "name")
	headed     = Override{Header: true}
)

func TestTextValues(t *testing.T) {
	checkText(t,
		gives("text is bytes", tsv("k", "v"), "007\tcaf\xe9\n 7 \ta\x00b\n", "007|caf\xe9", " 7 |a\x00b"),
		gives("nulls", tsv("a", "b:int"), "\t1\n\\N\t\\N\nNULL\t\n\\n\t2\n", "∅|1", "∅|∅", "NULL|∅", `\n|2`),
		gives("ints", tsv("n:int"), "007\n -5 \n+3\n4.0\n9223372036854775807\n", "7", "-5", "3", "4", "9223372036854775807"),
		gives("floats and decimals", tsv("f:float", "d:decimal(5,2)"), "1e3\t1.5\n-.5\t-2\n", "1000|1.50", "-0.5|-2.00"),
		gives("38 digits", tsv("d:decimal"), strings.Repeat("9", 38), strings.Repeat("9", 38)),
		gives("bools", tsv("b:bool"), "1\nTRUE\nno\nf\n", "true", "true", "false", "false"),
		gives("dates", tsv("d:date"), "2024-02-29\n2024/2/29\n29-Feb-2024\nFeb 29, 2024\n", slices.Repeat([]string{"2024-02-29"}, 4)...),
		gives("timestamps", tsv("t:timestamp"), "9999-12-31 23:59:59.999999\n2024-01-01T01:00:00+02:00\n",
			"9999-12-31 23:59:59.999999", "2023-12-31 23:00:00"),
		fails("an int overflows", pair, "9223372036854775808\ta\n", "line 1", "column id", "overflows"),
		fails("a decimal overflows", tsv("d:decimal"), strings.Repeat("9", 39), "overflows"),
		fails("a digit would be lost", tsv("d:decimal(5,2)"), "1.234\n", "does not fit"),
		fails("no such day", tsv("d:date"), "2023-02-29\n", "is not a date"),
		gives("TSV has no quoting", tsv("a", "b"), "\"x\t\"y\"\n", `"x|"y"`),
	)
}

func TestTextLines(t *testing.T) {
	checkText(t,
		gives("CRLF", plainLines, "ab\r\ncd\r\ne\r\n", "ab|0|file", "cd|4|file", "e|8|file"),
		gives("every end", plainLines, "a\r\nb\rc\n\nd", "a|0", "b|3", "c|5", "|7", "d|8").wanting("line", "offset"),
		gives("one mark", plainLines, mark+"one\n"+mark+"two\n", "one|0", mark+"two|7").wanting("line", "offset"),
		gives("only a mark", plainLines, mark),
		gives("skipped lines", plainLines.saved(Reading{SkipLines: 2}).using(headed), mark+"a\r\n\nb\nc\nd", "c", "d").wanting("line"),
		gives("all lines skipped", plainLines.saved(Reading{SkipLines: 9}), "a\nb\n"),
		gives("rows with every end", pair, mark+"1\ta\r\n2\tb\r3\tc\n4\td", "1|a", "2|b", "3|c", "4|d"),
		gives("blank lines", pair, "\n\r\n1\ta\n\t\n  \n\t\t\t\n2\tb\n\n", "1|a", "2|b"),
		gives("no rows", pair, "\n\t\n"),
		gives("spaces are a value of one text column", tsv("a"), " \n\nb\n", " ", "b"),
		gives("trailing separators", pair, "1\ta\t\t\n2\tb\t\n", "1|a", "2|b"),
		gives("text that starts like a SequenceFile", tsv("a"), "SEQUEL\nb\n", "SEQUEL", "b"),
		gives("text that starts like Avro", tsv("a"), "Object\n", "Object"),
		gives("text that starts like ORC", tsv("a"), "ORCHID\n", "ORCHID"),
	)
}

func TestLongLines(t *testing.T) {
	long := strings.Repeat("x", 70_000)
	for _, spec := range []Spec{tsv("a"), csvOf("a"), hive("a")} {
		for _, split := range []int{0, 9999} {
			if rows, err := (textScan{spec: spec, split: split, chunk: 512}).read("a1\n" + long + "\nb"); err != nil || !slices.Equal(rows, []string{"a1", long, "b"}) {
				t.Errorf("%v in splits of %d: %d rows, %v", spec, split, len(rows), err)
			}
		}
	}
	if testing.Short() {
		return
	}
	if _, err := (textScan{spec: plainLines}).read(strings.Repeat("x", lines.MaxLength+5)); err == nil || !strings.Contains(err.Error(), "limit of 64 MiB") {
		t.Errorf("a line past the limit: %v", err)
	}
}

func TestTextHeaders(t *testing.T) {
	user := tsv("user_id:int", "name")
	bound := func(b Binding) Spec { return user.saved(Reading{Binding: b}) }
	checkText(t,
		gives("the declared names", user, mark+"User ID\tNAME\r\n1\ta\r\n", "1|a"),
		gives("in any order, among others", user, "name\tage\tuser-id\na\t9\t1\n", "1|a"),
		gives("in quotes", user, "\"name\"\t\"user_id\"\na\t1\n", "1|a"),
		gives("alone", user, "user_id\tname"),
		gives("only the first", tsv("a", "b"), "a\tb\na\tb\n", "a|b"),
		gives("under a title", user, "Users\n\nuser_id\tname\n1\ta\n", "1|a"),
		gives("exact spellings first", tsv("id", "ID"), "ID\tid\n1\t2\n", "2|1"),
		fails("a word for a number", user, "number\twho\n1\ta\n", "line 1", "user_id", "--header").wanting("name").trapping(),
		fails("most of the names", tsv("a", "b", "c"), "a\tb\tx\n1\t2\t3\n", "likely header", "--header"),
		gives("other names, said to be a header", user.using(headed), "number\twho\n1\ta\n", "1|a"),
		fails("a name in another place", user.using(headed), "name\tnumber\na\t1\n", "(name, number)", "(user_id, name)", "--bind user_id=NAME"),
		fails("more names", user.using(headed), "x\ty\tz\n1\ta\tb\n", "(x, y, z)", "(user_id, name)", "--bind position"),
		gives("an alias", bound(Binding{Aliases: []Alias{{"user_id", "number"}}}), "name\tNumber\na\t1\n", "1|a"),
		gives("aliases that swap", tsv("a", "b").saved(Reading{Binding: Binding{Aliases: []Alias{{"a", "b"}, {"b", "a"}}}}), "a\tb\n1\t2\n", "2|1"),
		gives("a number", bound(Binding{Aliases: []Alias{{"user_id", "3"}}}).using(headed), "name\tx\ty\na\t1\t2\n", "2|a"),
		gives("a number with no header", bound(Binding{Aliases: []Alias{{"user_id", "3"}, {"name", "1"}}}), "a\t1\t2\nb\t3\t4\n", "2|a", "4|b"),
		fails("an alias that is not there", bound(Binding{Aliases: []Alias{{"user_id", "nr"}}}).using(headed), "user_id\tname\n1\ta\n", "none is nr"),
		gives("by position", bound(Binding{ByPosition: true}).using(headed), "name\ty\tz\n1\ta\tb\n", "1|a"),
		gives("the file's own", tsv().using(headed), "Report\n\nx\ty\n1\t2\n", "2").wanting("y"),
		gives("none", tsv(), "x\ty\n1\t2\n", "y", "2").wanting("c2"),
		fails("a name twice", tsv().using(headed), "x\tx\n1\t2\n", `"x" twice`),
	)
	later := textScan{spec: tsv().using(headed)}
	later.declared, _ = tsv("x", "y").Schema()
	checkText(t,
		textCase{about: "a later file in another order", textScan: later, text: "Y\tx\n2\t1\n", rows: []string{"1|2"}},
		textCase{about: "a later file with more", textScan: later, text: "x\ty\tz\n1\t2\t3\n", fails: []string{"(x, y, z)", "(x, y)"}},
	)
}

func TestBadTextRows(t *testing.T) {
	four := tsv("a", "b", "c", "d")
	skipping := pair
	skipping.SkipsOtherWidths = true
	checkText(t,
		fails("commas", four, "1,2,3,4\n", "file, line 1", "no tab in this line, but 3 commas: try --delimiter ,"),
		fails("semicolons", csvOf("a", "b"), "1;2\n", "--delimiter ';'"),
		fails("runs of spaces", four, "1   2  3 4\n", "--delimiter spaces"),
		fails("too few", four, "1\t2\t3\t4\r\n\r\n1\t2\t3\r\n", "line 3", "column d is missing", "--ragged"),
		fails("too many", pair, "1\ta\n2\tb\tc\n", "line 2", "3 fields where a row has 2"),
		fails("a title", pair, "Users\n\n1\ta\n", "line 1", "--skip-lines 2"),
		fails("a padded title", tsv("a", "b"), "Users\t\n\t\n1\ta\n", "likely title", "--skip-lines 2"),
		fails("not a number", pair, "1\ta\n2x\tb\n", "line 2", "column id", `"2x"`),
		fails("NULL", pair, "1\ta\nNULL\tb\n", "--null"),
		fails("a quoted number", pair, "\"1\"\ta\n", "--trim"),
		fails("a decimal comma", tsv("f:float"), "1,5\n", "--decimal-mark"),
		fails("day or month", tsv("d:date"), "01/02/2024\n", "--date-layout"),
		fails("one column or several", tsv(), "a,b\nc,d\n", "--delimiter ,"),
		gives("an unread column is not parsed", pair, "1\ta\n2x\tb\n", "a", "b").wanting("name"),
		fails("but it is counted", pair, "1\ta\n2\n", "line 2").wanting("id"),
		gives("trapped", pair, "1\ta\n2x\tb\n3\n4\td\n", "1|a", "4|d", "!2x\tb", "!3").trapping(),
		gives("other widths skipped", skipping, "1\ta\n3\n4\td\te\n", "1|a"),
	)
	if _, err := (textScan{spec: pair, split: 4}).read("1\ta\n2\tb\n3\n"); err == nil || !strings.Contains(err.Error(), "at byte 8") {
		t.Errorf("a later split has no line numbers, and should give the offset: %v", err)
	}
}

func TestUntidyText(t *testing.T) {
	wide := func(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
		encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
		return encoded
	}
	spaces := Override{Separator: new(byte(' ')), SpaceRuns: true}
	comma, point := tsv("n:decimal").saved(Reading{DecimalMark: ','}), tsv("n:decimal").saved(Reading{DecimalMark: '.'})
	checkText(t,
		gives("Excel's Unicode text", pair, wide(unicode.LittleEndian, unicode.UseBOM, "id\tname\r\n1\tVäxjö\r\n2\t𝄞\r\n"), "1|Växjö", "2|𝄞"),
		gives("big-endian CSV", csvOf("a", "b"), wide(unicode.BigEndian, unicode.UseBOM, "1,\"x\ny\"\n2,z"), "1|x\ny", "2|z"),
		gives("UTF-16 lines", plainLines, wide(unicode.LittleEndian, unicode.UseBOM, "ab\ncd\n"), "ab", "cd").wanting("line"),
		fails("UTF-16 with no mark", pair, wide(unicode.LittleEndian, unicode.IgnoreBOM, "1\tann\n"), "--encoding utf-16le"),
		gives("and its flag", pair.saved(Reading{Encoding: "utf-16le"}), wide(unicode.LittleEndian, unicode.IgnoreBOM, "1\tann\n"), "1|ann"),
		fails("UTF-32", pair, "\xff\xfe\x00\x001\x00\x00\x00", "UTF-32"),
		gives("Windows", pair.saved(Reading{Encoding: "latin1"}), "1\tcaf\xe9 \x80\n", "1|café €"),
		gives("a mark overrules the flag", pair.saved(Reading{Encoding: "latin1"}), mark+"1\tcafé\n", "1|café"),
		fails("no such encoding", pair.saved(Reading{Encoding: "klingon"}), "1\ta\n", "klingon"),
		gives("skipped lines", pair.saved(Reading{SkipLines: 2}), "9\tz\r\n\r\nname\tid\r\na\t1\r\n", "1|a"),
		gives("skipped lines need no closing quote", csvOf("a").saved(Reading{SkipLines: 1}), "\"title\n1\n\"2\"\n", "1", "2"),
		fails("skipped lines count", pair.saved(Reading{SkipLines: 2}), "x\ny\n1\ta\n2\n", "line 4"),
		gives("more nulls", pair.saved(Reading{Nulls: []string{"NULL", "-"}}), "NULL\t-\n1\tnull\n", "∅|∅", "1|null"),
		gives("trimmed", pair.saved(Reading{Trim: true}), " \"1\" \t a\u00a0\n \t \n'2'\t\"b \"\"c\"\"\"\n3\t \\N \n4\t\"d\" \"e\"\n5\t \n",
			"1|a", `2|b "c"`, "3|∅", `4|"d" "e"`, "5|∅"),
		gives("runs of spaces", pair.using(spaces), "  id   name\n  1 \t a  \n   \n22 \\N\n", "1|a", "22|∅"),
		gives("a decimal comma", comma, "1,5\n-1.234.567,80\n1\u00a0234\n\n,5\n", "1.5", "-1234567.80", "1234", "0.5"),
		gives("thousands", point, "1,234.5\n12,34,567\n1'000\n1.234\n", "1234.5", "1234567", "1000", "1.234"),
		gives("the other mark", comma, "1.5\n0.123\n1234.567\n1,234.5\n", "!0.123", "!1,234.5", "!1.5", "!1234.567").trapping(),
		gives("date layouts", tsv("d:date", "t:timestamp").saved(Reading{DateLayouts: []string{"2/1/2006", "2/1/06 15:04"}}),
			"01/02/2024\t1/2/24 9:30\n2024-03-04\t\n", "2024-02-01|2024-02-01 09:30:00", "2024-03-04|∅"),
		fails("no layout", pair.saved(Reading{DateLayouts: []string{"dd/MM/yyyy"}}), "1\ta\n", "2/1/2006"),
		gives("ragged", csvOf("a:int", "b").saved(Reading{Ragged: true}), "1\n2,\"b\",c\n\n3,\"\"\"\"\n", "1|∅", "2|b", `3|"`),
	)
}

func TestAFilesOwnTextFormatWins(t *testing.T) {
	checkText(t,
		gives("CSV by name", pair, "1,\"a\tb\"\n", "1|a\tb").called("x.CSV"),
		gives("under a codec", pair, "1,a\n", "1|a").called("x.csv.gz"),
		gives("TSV by name", csvOf("a", "b"), "1\t\"a\n", `1|"a`).called("x.tsv"),
		gives("over Hive", hive("a", "b"), "1,\n", "1|∅").called("x.csv"),
		gives("Hive by its first line", pair, "1\x01\n2\x01a\tb\n", "1|", "2|a\tb").called("000000_0"),
		gives("with no declared columns", tsv(), "1\x01\\N\n", "1|∅"),
		gives("not where the tabs fit", pair, "1\ta\x01b\n", "1|a\x01b"),
		gives("the user wins over both", pair.using(Override{Separator: new(byte(';'))}), "1;a,b\n", "1|a,b").called("x.csv"),
		gives("also by a format's name", pair.using(Override{Format: "tsv"}), "1\ta,b\n", "1|a,b").called("x.csv"),
	)
}

// naiveLines cuts text at its line ends.
func naiveLines(text string) []string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, mark))
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// naiveRow shows the fields of a line of three columns: as a row, as a bad row, or not at all.
func naiveRow(line string, fields []string, isNull func(i int) bool) (row, bad []string) {
	if strings.Join(fields, "") == "" || len(fields) == 1 && strings.TrimSpace(line) == "" {
		return nil, nil
	}
	if len(fields) < 3 || strings.Join(fields[3:], "") != "" {
		return nil, []string{"!" + line}
	}
	for i := range fields {
		if isNull(i) {
			fields[i] = shownNull
		}
	}
	return []string{strings.Join(fields[:3], "|")}, nil
}

// isRefused reports whether text starts like a binary file or like UTF-16, with or without the line end that a reader adds.
func isRefused(text string) bool {
	return slices.ContainsFunc([]string{text, text + "\n"}, func(seen string) bool {
		return !strings.HasPrefix(seen, mark) && misleads([]byte(seen[:min(len(seen), signatureSize)]))
	})
}

func FuzzTSV(f *testing.F) {
	f.Add("a\tb\tc\r\n\t\t\n\\N\t\t\"\t\t\r1\t2\n \n1\t2\t3\t4", uint8(5), uint8(3))
	f.Fuzz(func(t *testing.T, text string, split, chunk uint8) {
		text = "1\t2\t3\n" + text // which is no header
		if isRefused(text) {
			return
		}
		var want, trapped []string
		for _, line := range naiveLines(text) {
			fields := strings.Split(line, "\t")
			row, bad := naiveRow(line, fields, func(i int) bool { return fields[i] == "" || fields[i] == `\N` })
			want, trapped = append(want, row...), append(trapped, bad...)
		}
		slices.Sort(trapped)
		got, err := textScan{spec: tsv("x", "y", "z"), split: int(split), chunk: 1 + int(chunk), traps: true}.read(text)
		if want = append(want, trapped...); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v\nwant %q", got, err, want)
		}
	})
}

func FuzzLines(f *testing.F) {
	f.Add(mark+"a\r\n\rb\n\nc", uint8(2), uint8(0), uint8(1))
	f.Fuzz(func(t *testing.T, text string, split, chunk, skip uint8) {
		if isRefused(text) {
			return
		}
		want := naiveLines(text)
		spec := plainLines.saved(Reading{SkipLines: int(skip % 4)})
		got, err := textScan{spec: spec, wanted: []string{"line"}, split: int(split), chunk: 1 + int(chunk)}.read(text)
		if want = want[min(spec.SkipLines, len(want)):]; err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v\nwant %q", got, err, want)
		}
	})
}

// FuzzHeads has no oracle for what is a title or a header. Whatever they are, splits must not change the rows.
func FuzzHeads(f *testing.F) {
	f.Add("Title\n\nb,a\n\"1\n\",2\n", uint8(3), uint16(1))
	f.Add("a \t b\n\\\x01 \x02\n", uint8(2), uint16(0x1fe))
	f.Fuzz(func(t *testing.T, text string, split uint8, options uint16) {
		on := func(bit int) bool { return options>>bit&1 == 1 }
		spec := []Spec{csvOf("a", "b:int"), tsv(), hive("a", "b:int"), tsv("a")}[options>>1&3]
		spec.Header, spec.Trim, spec.Ragged, spec.SkipLines = on(0), on(3), on(4), int(options>>5&1)
		if on(6) {
			spec.Escape = '\\'
		} else if on(7) {
			spec = spec.using(Override{Separator: new(byte(' ')), SpaceRuns: true})
		}
		want, wantErr := textScan{spec: spec, chunk: 4096, traps: true}.read(text)
		got, err := textScan{spec: spec, split: int(split), chunk: 16, traps: true}.read(text)
		if (err == nil) != (wantErr == nil) || err == nil && !slices.Equal(got, want) {
			t.Fatalf("got %q, %v\nwant %q, %v", got, err, want, wantErr)
		}
	})
}
