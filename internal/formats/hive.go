package formats

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/howdah-hadoop/howdah/internal/batch"
)

// Hive text has no header and no quotes, and only \N is null. Fields are separated by \001 unless the table says
// otherwise, and the members of a nested value by the byte of hiveLevels at its depth. A map takes two levels.
const (
	HiveSeparator = 1
	hiveLevels    = "\x02\x03\x04\x05\x06\x07\x08\x0b\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1c\x1d\x1e\x1f"
)

var errTooDeep = fmt.Errorf("the value is nested past Hive's limit of %d levels", len(hiveLevels))

func (s Spec) isHive() bool {
	return s.Kind == Delimited && (s.Hive || s.Separator == HiveSeparator || s.Escape != 0)
}

// looksLikeHive judges by the first line a file whose name says nothing, as those of Hive's tables do not.
func (s Spec) looksLikeHive(file string, text []byte, width int) bool {
	if _, known := named[extension(file)]; known || s.SeparatorIsFixed {
		return false
	}
	line := bytes.TrimLeft(text, "\r\n")
	line = line[:max(bytes.IndexAny(line, "\r\n"), 0)]
	if s.quoted() && bytes.IndexByte(line, quote) >= 0 {
		return false // the row may go on past this line
	}
	own := bytes.Count(line, []byte{s.Separator})
	return bytes.IndexByte(line, HiveSeparator) >= 0 && (own < width-1 || width == 0 && own == 0)
}

// isEscaped reports whether the byte after a field's start has an escape before it.
func isEscaped(start []byte, escape byte) bool {
	n := 0
	for n < len(start) && start[len(start)-1-n] == escape {
		n++
	}
	return escape != 0 && n%2 == 1
}

// hiveValues decodes the fields of Hive text.
type hiveValues struct {
	spec                 *Spec
	parser               parser
	text, member, parsed batch.Vector
}

// column decodes fields whose nulls are marked.
func (h *hiveValues) column(into, fields *batch.Vector, faults []batch.Fault) []batch.Fault {
	kind := into.Type.Kind
	text := into
	if !kind.InBytes() {
		text = &h.text
	}
	text.Reset()
	for i := range fields.Spans {
		if fields.IsNull(i) {
			text.AppendNull()
		} else if !kind.IsNested() {
			text.AppendData(h.appendScalar(text.Data, into.Type, fields.Bytes(i)))
		} else if data, err := h.appendMembers(text.Data, into.Type, fields.Bytes(i), hiveLevels); err == nil {
			text.AppendData(data)
		} else {
			text.AppendNull()
			faults = append(faults, batch.Fault{Row: i, Err: err})
		}
	}
	if text == into {
		return faults
	}
	if all := h.parser.parse(&h.spec.Reading, into, text, faults); !h.spec.Ragged {
		return all
	}
	return faults
}

// appendScalar appends a field unescaped. If rows may be ragged, what Hive would read as null is left empty.
func (h *hiveValues) appendScalar(dst []byte, t batch.Type, field []byte) []byte {
	if t.Binary { // Hive, too, takes what is not base64 as it is
		if decoded, err := base64.StdEncoding.AppendDecode(dst, field); err == nil {
			return decoded
		}
	}
	switch kind := t.Kind; {
	case !h.spec.Ragged:
	case kind == batch.Bool && !bytes.EqualFold(field, []byte("true")) && !bytes.EqualFold(field, []byte("false")),
		kind == batch.Int && len(bytes.TrimSpace(field)) < len(field):
		return dst
	case kind == batch.Int:
		if whole, fraction, _ := bytes.Cut(field, []byte(".")); len(bytes.Trim(fraction, "0123456789")) == 0 {
			field = whole
		}
	}
	for h.spec.Escape != 0 {
		at := bytes.IndexByte(field, h.spec.Escape)
		if at < 0 || at == len(field)-1 {
			break
		}
		c := field[at+1]
		if i := strings.IndexByte(breakLetters, c); i >= 0 {
			c = lineBreaks[i]
		}
		dst, field = append(append(dst, field[:at]...), c), field[at+2:]
	}
	return append(dst, field...)
}

// An escape and a letter stand for a line break.
const lineBreaks, breakLetters = "\n\r", "nr"

// cut is bytes.Cut at a separator that is not escaped.
func (h *hiveValues) cut(text []byte, separator byte) (before, after []byte, found bool) {
	for at, c := range text {
		if c == separator && !isEscaped(text[:at], h.spec.Escape) {
			return text[:at], text[at+1:], true
		}
	}
	return text, nil, false
}

// appendValue appends a member in the engine's encoded form. levels are the separators that are left for it.
func (h *hiveValues) appendValue(dst []byte, t batch.Type, text []byte, levels string) ([]byte, error) {
	if string(text) == batch.NullText {
		return batch.EncodeNull(dst), nil
	}
	if t.Kind.IsNested() {
		members, err := h.appendMembers(nil, t, text, levels)
		return batch.EncodeBytes(dst, members), err
	}
	h.member.Reset()
	if h.member.AppendData(h.appendScalar(h.member.Data, t, text)); t.Kind == batch.Text {
		return h.member.AppendEncoded(dst, 0), nil
	}
	h.parsed.Type = t
	if faults := h.parser.parse(&h.spec.Reading, &h.parsed, &h.member, nil); len(faults) > 0 && !h.spec.Ragged {
		return dst, faults[0].Err
	}
	return h.parsed.AppendEncoded(dst, 0), nil
}

func (h *hiveValues) appendMembers(dst []byte, t batch.Type, text []byte, levels string) (_ []byte, err error) {
	switch {
	case len(levels) < 1+batch.Bit(t.Kind == batch.Map):
		return dst, errTooDeep
	case t.Kind == batch.Map:
		return h.appendEntries(dst, t, text, levels)
	case t.Kind == batch.Struct:
		return h.appendFields(dst, t, text, levels)
	}
	for more := len(text) > 0; more && err == nil; {
		var element []byte
		element, text, more = h.cut(text, levels[0])
		dst, err = h.appendValue(dst, t.Members[0].Type, element, levels[1:])
	}
	return dst, err
}

func (h *hiveValues) appendFields(dst []byte, t batch.Type, text []byte, levels string) (_ []byte, err error) {
	more, missing := true, false
	for _, member := range t.Members {
		field := []byte(batch.NullText)
		if missing = !more; more {
			field, text, more = h.cut(text, levels[0])
		}
		if dst, err = h.appendValue(dst, member.Type, field, levels[1:]); err != nil {
			return dst, err
		}
	}
	if (more || missing) && !h.spec.Ragged {
		return dst, fmt.Errorf("the value does not have the %s of %v: to read it as Hive does, try --ragged", batch.Plural(len(t.Members), "member"), t)
	}
	return dst, nil
}

// appendEntries orders a map by its encoded keys. Of equal keys the first counts, as in Hive.
func (h *hiveValues) appendEntries(dst []byte, t batch.Type, text []byte, levels string) ([]byte, error) {
	type entry struct{ key, value []byte }
	var entries []entry
	for more := len(text) > 0; more; {
		var pair []byte
		pair, text, more = h.cut(text, levels[0])
		keyText, valueText, hasValue := h.cut(pair, levels[1])
		if !hasValue {
			valueText = []byte(batch.NullText)
		}
		key, keyErr := h.appendValue(nil, t.Members[0].Type, keyText, levels[2:])
		value, valueErr := h.appendValue(nil, t.Members[1].Type, valueText, levels[2:])
		switch err := cmp.Or(keyErr, valueErr); {
		case err != nil:
			return dst, err
		case (batch.IsEncodedNull(key) || !hasValue) && !h.spec.Ragged:
			return dst, errors.New("an entry of the map lacks its key or its value: to read it as Hive does, try --ragged")
		case !batch.IsEncodedNull(key):
			entries = append(entries, entry{key, value})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return bytes.Compare(a.key, b.key) })
	for _, e := range slices.CompactFunc(entries, func(a, b entry) bool { return bytes.Equal(a.key, b.key) }) {
		dst = append(append(dst, e.key...), e.value...)
	}
	return dst, nil
}
