package formats

import (
	"github.com/howdah-hadoop/howdah/internal/batch"
)

// converter gives one of a file's columns the type that a job declares. Types that differ meet in text, so a
// value is what it would be if the file had been text, or a bad row if it would be one there.
type converter struct {
	from                               int // among the vectors that are read
	picked, text, tidied, result, view batch.Vector
	parser                             parser
}

// convert returns some rows of its column, which are in order.
func (c *converter) convert(spec *Spec, b *batch.Batch, rows []uint32, t batch.Type, faults []batch.Fault) (*batch.Vector, []batch.Fault) {
	v := b.Vectors[c.from]
	if len(rows) < b.Len {
		c.picked.Type = v.Type
		c.picked.Gather(v, rows)
		v = &c.picked
	}
	reading := &Reading{}
	if v.Type.Kind == batch.Text {
		if reading = &spec.Reading; spec.tidies() {
			spec.tidy(&c.tidied, v)
			v = &c.tidied
		}
	}
	if !keepsValues(v.Type, t) && v.Type.Kind != batch.Text {
		v = c.asText(v)
	}
	if keepsValues(v.Type, t) {
		c.view = *v
		c.view.Type = t
		return &c.view, faults
	}
	c.result.Type, c.parser.json.Inferred = t, len(spec.Columns) == 0
	if t.Kind == batch.Float && b.Vectors[c.from].Type.Kind.IsNumber() { // only a float drops digits without a word
		for i := range v.Spans {
			if err := c.parser.json.Check(t, v.Bytes(i)); err != nil {
				faults = append(faults, batch.Fault{Row: i, Err: err})
			}
		}
	}
	return &c.result, c.parser.parse(reading, &c.result, v, faults)
}

// keepsValues reports whether the values of one type are already those of another.
func keepsValues(from, to batch.Type) bool {
	if !from.Matches(to) || to.Precision > 0 && (from.Scale != to.Scale || from.Precision > to.Precision) {
		return false
	}
	for i, member := range from.Members {
		if !keepsValues(member.Type, to.Members[i].Type) {
			return false
		}
	}
	return true
}

func (c *converter) asText(v *batch.Vector) *batch.Vector {
	text := &c.text
	text.Reset()
	v.Print(text)
	for i, isNull := range v.Nulls {
		if isNull {
			text.SetNull(i)
		}
	}
	return text
}
