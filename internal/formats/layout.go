package formats

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/lines"
)

// layout is what a delimited file's head says about the rest.
type layout struct {
	spec   Spec
	width  int
	fields []int // the place in a row of each declared column
	// titleLines is how many lines stand above the first that could be a row, if the file has no header.
	titleLines int64
}

func (d *delimited) open(c *chunk) (line int64, err error) {
	if d.cut = lines.ToEnd; !c.isOpened() {
		if err := d.openFile(c); err != nil || !c.opening.known {
			return 0, err
		}
	}
	in := c.input
	if d.layout.spec.quoted() && !c.opening.transcoded && d.base.Splittable(c.File) && (in.Start > 0 || in.End != lines.ToEnd) {
		return d.enterQuoted(c)
	}
	return c.enter()
}

// openFile learns the layout, and leaves the reader at the first row. A file of blank lines stays unknown.
func (d *delimited) openFile(c *chunk) error {
	head, err := d.readHead(c)
	if len(head) == 0 {
		return err
	}
	skipped, err := d.learnLayout(c, head)
	if err != nil {
		return err
	}
	c.reader.Unread(len(c.Data) - skipped)
	c.advance(lines.Count(c.Data[:skipped]))
	c.opened()
	return nil
}

// blameLine returns nil if the reason is.
func (c *chunk) blameLine(line headLine, reason error) error {
	if reason == nil {
		return nil
	}
	return c.Blame(batch.NewSpan(line.start, len(line.text)), reason)
}

// linesAbove counts the file's lines before a place in a chunk whose line number is known.
func (c *chunk) linesAbove(at int) int64 { return c.Line - 1 + int64(lines.Count(c.Data[:at])) }

// isInferred reports whether the columns came from a file, and not from the job.
func (d *delimited) isInferred() bool { return len(d.base.Columns) == 0 }

// learnLayout places the declared columns, and returns how much of the chunk comes before the first row.
func (d *delimited) learnLayout(c *chunk, head []headLine) (skipped int, err error) {
	d.layout.fields = make([]int, len(d.declared))
	for i := range d.layout.fields {
		d.layout.fields[i] = i
	}
	if !d.layout.spec.Header && d.hasAlias(isNumber) {
		return head[0].start, c.blameLine(head[0], d.useNumbers(head[0]))
	}
	if !d.layout.spec.Header && d.layout.spec.isHive() {
		return head[0].start, nil
	}
	// A file that gives its own columns has a header only if the user says so: its rows might spell c1.
	if !d.isInferred() {
		if at := d.findDeclaredHeader(head); at >= 0 {
			return head[at].end, c.blameLine(head[at], d.useHeader(head[at]))
		}
	}
	if d.layout.spec.Header {
		at, err := d.findOtherHeader(c, head)
		return head[at].end, c.blameLine(head[at], cmp.Or(err, d.useHeader(head[at])))
	}
	below := head[countTitles(head, d.isTitle)]
	if below.start > head[0].start {
		d.layout.titleLines = c.linesAbove(below.start)
	}
	return head[0].start, cmp.Or(
		c.blameLine(head[0], d.refuseLikelyHeader(head[0])),
		c.blameLine(below, d.refuseLikelyHeader(below)),
		c.blameLine(head[0], d.refuseLikelyTitle(c, head)))
}

func (d *delimited) isTitle(line headLine) bool {
	return len(d.declared) > 1 && line.isLone() || len(line.fields) < len(d.declared)
}

// findDeclaredHeader returns the line that spells every declared name and has nothing like a row above it, or -1.
func (d *delimited) findDeclaredHeader(head []headLine) int {
	width := len(d.declared)
	for i, line := range head {
		if _, found := d.place(line); found == width {
			return i
		}
		if len(line.fields) >= width && len(line.trimmed()) <= width && !line.isSparse(width) && !line.isComment() {
			break
		}
	}
	return -1
}

// findOtherHeader returns the line that --header means, where none spells the declared names.
func (d *delimited) findOtherHeader(c *chunk, head []headLine) (int, error) {
	if d.isInferred() {
		return findOwnHeader(c, head)
	}
	at := countTitles(head, d.isTitle)
	if _, found := d.place(head[0]); at == 0 || found > 0 && !head[0].isLone() {
		return 0, nil
	}
	line := head[at]
	switch _, found := d.place(line); {
	case found > 0, !line.hasNumber() && (d.wordForValue(line) != nil || slices.ContainsFunc(head[at+1:], headLine.hasNumber)):
		return at, nil
	case line.hasNumber() && d.wordForValue(line) == nil:
		return at - 1, nil // a row, so that what stands above it is all the header there is
	}
	return at, fmt.Errorf("this line, under a title, could be the header or a row: try --skip-lines %d, or name the columns %v", c.linesAbove(line.start), d.declared)
}

// place returns the field that spells each declared name, or -1, and how many are spelt.
func (d *delimited) place(line headLine) (fields []int, found int) {
	return d.base.Binding.placeByName(d.declared, d.namesIn(line))
}

func (d *delimited) namesIn(header headLine) []string {
	names := slices.Clone(header.trimmed())
	for i, name := range names {
		if d.isInferred() {
			names[i] = ownName(name, i)
		} else {
			names[i] = string(appendBare(nil, []byte(name)))
		}
	}
	return names
}

// useHeader places the columns by name. A user who says that there is a header, though it has other names, has the
// columns in their declared order, unless the names or their number tell against it.
func (d *delimited) useHeader(header headLine) error {
	names := d.namesIn(header)
	fields, err := d.base.Bind(d.declared, names)
	if err == nil {
		d.layout.fields, d.layout.width = fields, len(names)
		return nil
	}
	if d.isInferred() || d.hasAlias(func(string) bool { return true }) || len(names) > len(d.declared) {
		return err
	}
	fields, _ = d.place(header)
	for i, field := range fields {
		if field >= 0 && field != i {
			return err
		}
	}
	return nil
}

func (d *delimited) hasAlias(counts func(name string) bool) bool {
	return slices.ContainsFunc(d.declared, func(column batch.Column) bool {
		names, aliased := d.base.Binding.aliasesOf(column.Name)
		return aliased && counts(names[0])
	})
}

func isNumber(name string) bool { return strings.Trim(name, "0123456789") == "" }

// useNumbers places the columns of a file with no header. Those that the user gave no number keep their own.
func (d *delimited) useNumbers(first headLine) (err error) {
	spec, names := d.base, make([]string, len(first.fields))
	for i := range names {
		names[i] = positionalName(i)
	}
	spec.Binding.ByPosition = true
	if d.layout.fields, err = spec.Bind(d.declared, names); err != nil {
		return err
	}
	d.layout.width = len(names)
	if _, found := (Binding{}).placeByName(d.declared, d.namesIn(first)); 2*found >= len(d.declared) {
		return errors.New(headerAdvice)
	}
	return nil
}

// headerAdvice names --for, since --header alone would take the first row from every input that has no header.
const headerAdvice = "this line is a likely header: if it is one, try --header, with --for INPUT before it if another input has none"

// refuseLikelyHeader stops a header with other names from being counted or trapped as a row.
func (d *delimited) refuseLikelyHeader(line headLine) error {
	ragged := d.base.Ragged
	if d.isInferred() || !ragged && (len(line.fields) < len(d.declared) || len(line.trimmed()) > len(d.declared)) {
		return nil // if it is a bad row, its own error says more
	}
	if err := d.wordForValue(line); err != nil {
		return fmt.Errorf("%w; %s", err, headerAdvice)
	}
	if _, found := d.place(line); 2*found > len(d.declared) {
		return fmt.Errorf("it spells %d of the names %v, so %s", found, d.declared, headerAdvice)
	}
	return nil
}

// wordForValue looks for a word where a number or a date belongs, even in a column that the job never reads.
func (d *delimited) wordForValue(line headLine) error {
	for i, column := range d.declared[:min(len(d.declared), len(line.fields))] {
		word := []byte(strings.TrimSpace(line.fields[i]))
		if column.Type.Kind == batch.Text || bytes.IndexFunc(bytes.TrimLeft(word, `"'#`), unicode.IsLetter) != 0 {
			continue
		}
		text := batch.NewVector(batch.Text.Type())
		text.AppendBytes(word)
		if faults := d.decodeFields(batch.NewVector(column.Type), text, nil); len(faults) > 0 {
			return fmt.Errorf("column %s: %w", column.Name, faults[0].Err)
		}
	}
	return nil
}

// refuseLikelyTitle stops a title that a spreadsheet has padded with separators from being counted as a row. Only the
// blank line under it tells it from a row that ends in nulls.
func (d *delimited) refuseLikelyTitle(c *chunk, head []headLine) error {
	first, n := head[0], countTitles(head, headLine.isLone)
	if n == 0 || head[n].start == head[n-1].end || len(first.fields) < max(len(d.declared), 2) ||
		!strings.ContainsFunc(first.text, unicode.IsLetter) || first.fields[0] == batch.NullText {
		return nil
	}
	return fmt.Errorf("%s stands alone above a blank line, so it is a likely title: try --skip-lines %d",
		batch.Quote([]byte(first.fields[0])), c.linesAbove(head[n].start))
}
