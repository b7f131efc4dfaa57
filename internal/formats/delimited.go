package formats

import (
	"bytes"
	"math"
	"slices"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/lines"
	"github.com/howdah-hadoop/howdah/internal/mem"
	"github.com/howdah-hadoop/howdah/internal/simd"
)

// delimited is the dialect of TSV and CSV. A row's number is the index of the mark at which it starts, so field f
// of row r runs from marks[r+f] to just before marks[r+f+1].
type delimited struct {
	base     Spec
	declared batch.Schema

	layout layout // of the file being read
	cut    int64  // where a split of CSV must end outside quotes
	scout  *lines.Reader

	index     simd.Index
	data      []byte
	hasQuotes bool
	byParity  bool          // BuildQuoted made the index
	malformed []batch.Fault // rows, by number, whose quotes are wrong
	rowEnds   []uint32      // of ragged rows, by number

	fields, tidied batch.Vector
	parser         parser
	hive           hiveValues
}

func (d *delimited) findRows(c *chunk, rows []uint32) ([]uint32, int, error) {
	if err := d.indexChunk(c); err != nil {
		return nil, 0, err
	}
	marks, ends, width := d.index.Marks, d.index.Ends, uint32(d.layout.width)
	rows = slices.Grow(rows, len(ends))
	lineCount, blankSize := len(ends), d.longestBlank()
	var row uint32
	for _, end := range ends {
		size := marks[end] - marks[row]
		switch {
		case end-row == width && size > blankSize:
			rows = append(rows, row)
		case size == 1 && d.isGap(row):
			lineCount--
		default:
			fits, err := d.checkRow(c, row, end)
			if err != nil {
				return nil, 0, err
			}
			if fits {
				rows = append(rows, row)
			}
		}
		row = end
	}
	if d.hasQuotes && c.Line > 0 {
		lineCount = lines.Count(c.Data)
	}
	return rows, lineCount, nil
}

// longestBlank is the size above which a line with the right number of fields needs no closer look.
func (d *delimited) longestBlank() uint32 {
	width := uint32(d.layout.width)
	switch {
	case len(d.malformed) > 0, d.layout.spec.Ragged, d.layout.spec.Trim, !d.canBeSpaces() && width == 1:
		return math.MaxUint32
	case d.hasQuotes:
		return width * uint32(len(`"",`))
	}
	return width
}

// isGap reports whether a line is only what lies between the two bytes of a CRLF.
func (d *delimited) isGap(row uint32) bool {
	start := d.index.Marks[row]
	return row > 0 && d.data[start] == '\n' && d.data[start-1] == '\r'
}

// indexChunk finds the chunk's fields.
func (d *delimited) indexChunk(c *chunk) error {
	spec := &d.layout.spec
	d.data, d.hasQuotes, d.malformed = c.Data, spec.quoted() && bytes.IndexByte(c.Data, quote) >= 0, d.malformed[:0]
	switch {
	case d.hasQuotes:
		return d.indexQuoted(c)
	case spec.SpaceRuns:
		d.index.Build(c.Data, ' ', '\t')
		d.keepSeparators(func(start, at uint32) bool {
			return bytes.IndexByte([]byte(" \t\r\n"), c.Data[at+1]) < 0 && len(bytes.Trim(c.Data[start:at], " \t")) > 0
		})
	default:
		d.index.Build(c.Data, spec.Separator, spec.Separator)
		if spec.isHive() && spec.Escape != 0 {
			d.keepSeparators(func(start, at uint32) bool { return !isEscaped(c.Data[start:at], spec.Escape) })
		}
	}
	return nil
}

// keepSeparators drops from the index those that do not end the field that they follow.
func (d *delimited) keepSeparators(endsField func(start, at uint32) bool) {
	marks, ends := d.index.Marks[:1], d.index.Ends[:0]
	for _, mark := range d.index.Marks[1:] {
		if lines.IsEnd(d.data[mark-1]) {
			marks, ends = append(marks, mark), append(ends, uint32(len(marks)))
		} else if endsField(marks[len(marks)-1], mark-1) {
			marks = append(marks, mark)
		}
	}
	d.index.Marks, d.index.Ends = marks, ends
}

// checkRow decides about a line that is not plainly a row.
func (d *delimited) checkRow(c *chunk, row, end uint32) (fits bool, err error) {
	if d.isBlank(row, end) {
		return false, nil
	}
	reason := d.quoteFault(row)
	if reason == nil {
		if d.layout.spec.Ragged {
			d.rowEnds = mem.Resize(d.rowEnds, len(d.index.Marks))
			d.rowEnds[row] = end
			return true, nil
		}
		if d.fits(row, end) {
			return true, nil
		}
		if d.layout.spec.SkipsOtherWidths {
			if c.tally.OtherWidths++; c.tally.Misfit == nil {
				c.tally.Misfit = c.Blame(d.line(row, end), d.widthError(c, row, end))
			}
			return false, nil
		}
		reason = d.widthError(c, row, end)
	}
	return false, c.reject(c.Blame(d.line(row, end), reason))
}

// isBlank reports whether a line has nothing but separators. Spaces are nothing too, unless they could be a row.
// In Hive text, where an empty field is a value, only a line with no bytes can be blank.
func (d *delimited) isBlank(row, end uint32) bool {
	switch spec := &d.layout.spec; {
	case spec.isHive():
		return d.line(row, end).Len() == 0 && d.layout.width != 1 && !spec.Ragged
	case end-row == 1 && !d.canBeSpaces() && len(bytes.TrimSpace(d.field(row))) == 0:
		return true
	}
	return d.areEmpty(row, end)
}

// canBeSpaces reports whether a line of spaces is a value.
func (d *delimited) canBeSpaces() bool {
	return d.layout.width == 1 && d.declared[0].Type.Kind == batch.Text && !d.layout.spec.SpaceRuns
}

func (d *delimited) areEmpty(first, end uint32) bool {
	for mark := first; mark < end; mark++ {
		field := d.field(mark)
		if d.layout.spec.Trim {
			field = bytes.TrimSpace(field)
		}
		if len(field) > 0 && (!d.hasQuotes && !d.layout.spec.Trim || string(field) != `""`) {
			return false
		}
	}
	return true
}

// fits reports whether a line has all the columns, and only empty fields after them.
func (d *delimited) fits(row, end uint32) bool {
	last := row + uint32(d.layout.width)
	return last <= end && d.areEmpty(last, end)
}

func (d *delimited) field(mark uint32) []byte { return d.line(mark, mark+1).In(d.data) }

func (d *delimited) line(row, end uint32) batch.Span {
	return between(d.index.Marks[row], d.index.Marks[end])
}

// between is the span from one mark to the delimiter before another.
func between(start, next uint32) batch.Span { return batch.NewSpan(int(start), int(next-start-1)) }

func (d *delimited) lines(rows []uint32, spans []batch.Span) {
	marks, width := d.index.Marks, uint32(d.layout.width)
	if d.layout.spec.Ragged {
		for i, row := range rows {
			spans[i] = d.line(row, d.rowEnds[row])
		}
		return
	}
	for i, row := range rows {
		spans[i] = between(marks[row], marks[row+width])
	}
}

func (d *delimited) column(_ *chunk, index int, rows []uint32, into *batch.Vector, faults []batch.Fault) []batch.Fault {
	spec := &d.layout.spec
	if into.Type.Kind == batch.Text && !into.Type.Binary && !spec.tidies() && spec.Escape == 0 {
		d.findFields(into, d.layout.fields[index], rows, true)
		return faults
	}
	d.findFields(&d.fields, d.layout.fields[index], rows, into.Type.Kind.InBytes() || spec.isHive())
	return d.decodeFields(into, &d.fields, faults)
}

// findFields sets text to one field of each row. Numbers need no nulls marked, as their parser knows them.
func (d *delimited) findFields(text *batch.Vector, field int, rows []uint32, needsNulls bool) {
	text.Resize(len(rows))
	text.Borrow(d.data)
	var mayBeNull bool
	unquotes := d.hasQuotes && !d.layout.spec.Trim // or trimming will
	switch {
	case d.layout.spec.Ragged:
		d.raggedSpans(text, uint32(field), rows)
		mayBeNull = true
	case unquotes && d.byParity:
		if d.findSimplyQuoted(text, field, rows) {
			return
		}
		fallthrough
	default:
		mayBeNull = simd.FieldSpans(text.Spans, d.index.Marks[field:], rows)
	}
	switch {
	case mayBeNull && needsNulls && d.layout.spec.isHive():
		markHiveNulls(text)
	case mayBeNull && needsNulls:
		markNulls(text)
	}
	if unquotes {
		unquote(text)
	}
}

func (d *delimited) decodeFields(into, text *batch.Vector, faults []batch.Fault) []batch.Fault {
	spec := &d.layout.spec
	if spec.tidies() {
		spec.tidy(&d.tidied, text)
		text = &d.tidied
	}
	switch {
	case spec.isHive() && (into.Type.Kind.InBytes() || spec.Ragged || spec.Escape != 0):
		d.hive.spec = spec
		return d.hive.column(into, text, faults)
	case into.Type.Kind == batch.Text:
		into.Reset()
		into.AppendAll(text)
		return faults
	}
	return d.parser.parse(&spec.Reading, into, text, faults)
}

// raggedSpans is simd.FieldSpans for rows that may end before the field, which is then null.
func (d *delimited) raggedSpans(text *batch.Vector, field uint32, rows []uint32) {
	for i, row := range rows {
		if row+field < d.rowEnds[row] {
			text.Spans[i] = d.line(row+field, row+field+1)
		} else {
			text.SetNull(i)
		}
	}
}

func markNulls(text *batch.Vector) {
	data := text.Data
	for i, span := range text.Spans {
		// Both bytes are looked at whatever the length, which varies too much to branch on. A field has a delimiter after it.
		offset, length := span.Offset(), span.Len()
		escape := batch.Bit(length == len(batch.NullText)) & batch.Bit(data[offset] == batch.NullText[0])
		if batch.Bit(length == 0)|escape != 0 && (length == 0 || data[offset+1] == batch.NullText[1]) {
			text.SetNull(i)
		}
	}
}

func markHiveNulls(text *batch.Vector) {
	for i := range text.Spans {
		if string(text.Bytes(i)) == batch.NullText {
			text.SetNull(i)
		}
	}
}
