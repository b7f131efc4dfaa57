package formats

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/howdah-hadoop/howdah/internal/batch"
)

// separator has a name for messages and a spelling for a command line.
type separator struct {
	char       byte
	name, flag string
}

// separators are those that a file might have in place of the expected one.
var separators = []separator{
	{'\t', "tab", "tab"}, {',', "comma", ","}, {';', "semicolon", "';'"}, {'|', "pipe", "'|'"}, {1, `\001`, `'\001'`}, {' ', "space", "' '"},
}

func separatorOf(c byte) separator {
	for _, known := range separators {
		if known.char == c {
			return known
		}
	}
	quoted := fmt.Sprintf("%q", c)
	return separator{c, quoted, quoted}
}

// widthError says that a line has the wrong number of fields, and why that is likely to be.
func (d *delimited) widthError(c *chunk, row, end uint32) error {
	fields, width := int(end-row), d.layout.width
	names := d.declared.Names()
	if len(names) > 8 {
		names = append(names[:7], "...")
	}
	expected := fmt.Sprintf("%s where a row has %d (%s)", batch.Plural(fields, "field"), width, strings.Join(names, ", "))
	if fields > 1 && fields < width {
		for i, field := range d.layout.fields {
			if field == fields {
				expected += ", so column " + d.declared[i].Name + " is missing"
			}
		}
	}
	return fmt.Errorf("%s: %s", expected, d.widthCause(c, row, end))
}

func (d *delimited) widthCause(c *chunk, row, end uint32) string {
	fields, width, spec := int(end-row), d.layout.width, d.layout.spec
	line, ours := d.line(row, end).In(d.data), separatorOf(spec.Separator).name
	wantsQuotes := !spec.quoted() && !spec.SpaceRuns && quotesSpanFields(line, spec.Separator)
	for _, other := range separators {
		n := bytes.Count(line, []byte{other.char})
		if other.char == spec.Separator || width == 1 || n < max(width-1, 1) || other.char == ' ' && (fields > 1 || n != width-1) {
			continue
		}
		if fields == 1 {
			return fmt.Sprintf("no %s in this line, but %s: try --delimiter %s", ours, batch.Plural(n, other.name), other.flag)
		}
		if n == width-1 && !wantsQuotes {
			return fmt.Sprintf("this line has %s: try --delimiter %s", batch.Plural(n, other.name), other.flag)
		}
	}
	switch {
	case spec.isHive():
		return `if the table has escapes, try --escape '\'; to read the row as Hive does, with nulls for what is missing, try --ragged`
	case wantsQuotes:
		return "if values stand in quotes, try --input-format csv --delimiter " + separatorOf(spec.Separator).flag
	case fields == 1 && len(bytes.Fields(line)) == width:
		return fmt.Sprintf("no %s in this line, but runs of spaces: try --delimiter spaces", ours)
	case fields < width && c.Offset+int64(d.index.Marks[row]) == c.opening.start && d.layout.titleLines > 0:
		return fmt.Sprintf("if the file starts with a title, try --skip-lines %d", d.layout.titleLines)
	case fields == 1 && c.Offset+int64(d.index.Marks[row]) == c.opening.start:
		return fmt.Sprintf("no %s in this line: if it is a title or a comment, try --skip-lines", ours)
	case fields == 1 && bytes.Contains(line, []byte("  ")):
		return fmt.Sprintf("no %s in this line, but runs of spaces: if no value holds a space, try --delimiter spaces", ours)
	case fields == 1:
		return fmt.Sprintf("no %s in this line: it may be a title, a comment or part of a torn row, which --trap sets aside", ours)
	case fields < width:
		return "the row is cut short, or a value holds a line break: to read the missing fields as null, try --ragged"
	case d.isInferred() && !spec.Header && (width == 1 || fields > width+1):
		return "the first line sets the number of columns: if it is a title, try --skip-lines or --header"
	case spec.quoted() && bytes.Contains(line, []byte{spec.Separator, ' ', quote}):
		return "a space stands before an opening quote: try --trim"
	case spec.quoted():
		return fmt.Sprintf("a value that holds a %s must be in quotes", ours)
	}
	return fmt.Sprintf("a value holds a %s, or two rows have run together", ours)
}

// quotesSpanFields reports whether a field is only the start or the end of a value in quotes.
func quotesSpanFields(line []byte, separator byte) bool {
	for field := range bytes.SplitSeq(line, []byte{separator}) {
		if bytes.Count(field, []byte{quote})%2 == 1 && (field[0] == quote || field[len(field)-1] == quote) {
			return true
		}
	}
	return false
}
