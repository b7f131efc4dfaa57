package formats

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/howdah-hadoop/howdah/internal/batch"
)

// Encoder turns batches into a file's bytes. What several encoders make can be joined in any order.
type Encoder struct {
	spec    Spec
	schema  batch.Schema
	special [256]bool // the bytes that a value cannot hold as they are
	scratch []byte
	splicer splicer
	records *recordEncoder // unless the format is text of fields or lines
}

// CheckOutput reports whether the format can hold rows of the schema.
func (s Spec) CheckOutput(schema batch.Schema) error {
	if s.Kind == Lines && len(schema) > 1 {
		return fmt.Errorf("plain lines hold one column, not %v", schema)
	}
	if s.Kind.IsBinary() {
		return newRecordEncoder(s, schema).err
	}
	if s.SpaceRuns {
		return errors.New("text separated by runs of spaces can be read but not written")
	}
	if s.Kind == Delimited {
		return checkSeparator(s.Separator)
	}
	return nil
}

// NewEncoder returns an encoder for one goroutine.
func NewEncoder(spec Spec, schema batch.Schema) *Encoder {
	e := &Encoder{spec: spec, schema: schema}
	if spec.Kind.HasTypes() {
		e.records = newRecordEncoder(spec, schema)
	}
	e.special['\n'], e.special['\r'], e.special[quote] = true, true, spec.quoted()
	if spec.Kind == Delimited {
		e.special[spec.Separator] = true
	}
	return e
}

// Append appends the batch's rows. One that the format cannot hold is left out and added to faults. A binary
// format holds rows back until Flush.
func (e *Encoder) Append(dst []byte, b *batch.Batch, faults []batch.Fault) ([]byte, []batch.Fault) {
	if len(e.schema) == 0 && e.spec.Kind != Blocks && e.spec.Kind != Escaped {
		for row := range b.Len {
			faults = append(faults, batch.Fault{Row: row, Err: errors.New("the row has no column to write: name some with --columns")})
		}
		return dst, faults
	}
	switch e.spec.Kind {
	case JSONLines, Parquet, Avro, SequenceFile:
		return e.records.append(dst, b, faults)
	case Escaped:
		return appendEscapedRows(dst, b), faults
	case Blocks:
		e.scratch = e.scratch[:0]
		for row := range b.Len {
			e.scratch = batch.EncodeRow(e.scratch, b.Vectors, row)
		}
		return AppendFrame(dst, e.scratch), faults
	default:
	}
	appendRow := e.appendHiveRow
	if !e.spec.isHive() {
		// Few batches hold a special byte, so they are written as they are and then counted all at once.
		spliced, allFilled := e.splicer.append(dst, b, e.spec.Separator)
		if (allFilled || e.spec.Kind == Lines) && e.isPlain(spliced[len(dst):], b) {
			return spliced, faults
		}
		appendRow = e.appendRowWithCare
	}
	for row := range b.Len {
		var err error
		if dst, err = appendRow(dst, b, row); err != nil {
			faults = append(faults, batch.Fault{Row: row, Err: err})
		}
	}
	return dst, faults
}

// endRow turns the row's last separator into a line end. A row of separators alone would not be read back.
func (e *Encoder) endRow(dst []byte, start int) []byte {
	if len(dst)-start == len(e.schema) && e.spec.Kind == Delimited {
		dst = slices.Insert(dst, start, []byte(batch.NullText)...)
	}
	dst[len(dst)-1] = '\n'
	return dst
}

func (e *Encoder) isPlain(text []byte, b *batch.Batch) bool {
	return bytes.Count(text, []byte{'\n'}) == b.Len && bytes.IndexByte(text, '\r') < 0 &&
		(!e.guardsNullText() || !bytes.Contains(text, []byte(batch.NullText))) &&
		(!e.spec.quoted() || bytes.IndexByte(text, quote) < 0) &&
		(e.spec.Kind == Lines || bytes.Count(text, []byte{e.spec.Separator}) == b.Len*(len(b.Vectors)-1))
}

func (e *Encoder) guardsNullText() bool {
	return e.spec.Kind == Delimited && (!e.spec.AllowsNullText || e.spec.quoted())
}

func (e *Encoder) appendRowWithCare(dst []byte, b *batch.Batch, row int) ([]byte, error) {
	start := len(dst)
	for i, v := range b.Vectors {
		e.scratch = v.AppendText(e.scratch[:0], row)
		spellsNull := e.guardsNullText() && string(e.scratch) == batch.NullText
		switch at := slices.IndexFunc(e.scratch, func(c byte) bool { return e.special[c] }); {
		case at < 0 && !spellsNull:
			dst = append(dst, e.scratch...)
		case e.spec.quoted():
			dst = appendQuoted(dst, e.scratch)
		case spellsNull:
			return dst[:start], fmt.Errorf(`column %s: the text \N would be read back from %v as null: try --format csv`, e.schema[i].Name, e.spec)
		default:
			what := "line break"
			if e.scratch[at] == e.spec.Separator {
				what = separatorOf(e.spec.Separator).name
			}
			return dst[:start], fmt.Errorf("column %s: %s holds a %s, which %v cannot: try --format csv",
				e.schema[i].Name, batch.Quote(e.scratch), what, e.spec)
		}
		dst = append(dst, e.spec.Separator)
	}
	return e.endRow(dst, start), nil
}

func appendQuoted(dst, value []byte) []byte {
	dst = append(dst, quote)
	for _, c := range value {
		if dst = append(dst, c); c == quote {
			dst = append(dst, quote)
		}
	}
	return append(dst, quote)
}
