package formats

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Reading is what a job, or its user, says about how an input was saved.
type Reading struct {
	Binding Binding

	Encoding  string
	SkipLines int
	// WholeFiles keeps each text file to one reader.
	WholeFiles bool
	Ragged     bool

	Trim        bool
	Nulls       []string
	DateLayouts []string
	DecimalMark byte // once it is given, digits may also stand in groups
}

// Override is the user's flags for one input, or with no Path, for all.
type Override struct {
	Path string
	Reading
	Columns   []string // for a job that declares none
	Format    string
	Header    bool
	Separator *byte
	SpaceRuns bool
	Escape    byte
}

// SetDelimiter takes a separator as users type it, and as messages suggest it.
func (o *Override) SetDelimiter(text string) error {
	if o.SpaceRuns = strings.EqualFold(text, "spaces"); o.SpaceRuns {
		text = " "
	}
	separator, err := ParseByte(text)
	if err != nil {
		return err
	}
	o.Separator = &separator
	return checkSeparator(separator)
}

// ParseByte reads a flag's value that stands for one byte.
func ParseByte(text string) (byte, error) {
	if strings.EqualFold(text, "tab") {
		text = "\t"
	} else if unquoted, err := strconv.Unquote(`"` + text + `"`); err == nil {
		text = unquoted
	}
	if len(text) != 1 {
		return 0, errors.New(`it is not one byte; write one such as , or tab or '\001'`)
	}
	return text[0], nil
}

// Apply returns the format that a job gave an input, overruled by its user in all but its columns.
func (o Override) Apply(s Spec) Spec {
	s.Header, s.Reading = s.Header || o.Header, s.with(o.Reading)
	if s.Kind == Lines || s.Kind == Blocks || s.Kind == Escaped {
		return s
	}
	if other, ok := named[o.Format]; ok {
		s = s.asText(other)
		s.SeparatorIsFixed, s.KindIsFixed, s.Quotes = true, true, o.Format == "csv"
	}
	if o.Separator != nil {
		s.Separator, s.SpaceRuns, s.SeparatorIsFixed = *o.Separator, o.SpaceRuns, true
	}
	s.Escape = cmp.Or(o.Escape, s.Escape)
	return s
}

func (r Reading) with(user Reading) Reading {
	return Reading{
		Binding: Binding{
			ByPosition: r.Binding.ByPosition || user.Binding.ByPosition,
			Aliases:    slices.Concat(user.Binding.Aliases, r.Binding.Aliases),
		},
		Encoding:    cmp.Or(user.Encoding, r.Encoding),
		SkipLines:   cmp.Or(user.SkipLines, r.SkipLines),
		WholeFiles:  r.WholeFiles || user.WholeFiles,
		Ragged:      r.Ragged || user.Ragged,
		Trim:        r.Trim || user.Trim,
		Nulls:       slices.Concat(user.Nulls, r.Nulls),
		DateLayouts: slices.Concat(user.DateLayouts, r.DateLayouts),
		DecimalMark: cmp.Or(user.DecimalMark, r.DecimalMark),
	}
}

// Check refuses settings that cannot work.
func (r Reading) Check() error {
	if r.SkipLines < 0 {
		return fmt.Errorf("%d is no number of lines to skip", r.SkipLines)
	}
	if r.DecimalMark != 0 && r.DecimalMark != ',' && r.DecimalMark != '.' {
		return errors.New("the decimal mark is a comma or a point")
	}
	for _, layout := range r.DateLayouts {
		day := time.Date(2023, time.November, 24, 0, 0, 0, 0, time.UTC)
		if back, err := time.Parse(layout, day.Format(layout)); err != nil || !back.Equal(day) {
			return fmt.Errorf("%q is no date layout: write 2 January 2006 at 15:04:05 as the file would, such as 2/1/2006 or '1/2/06 15:04'", layout)
		}
	}
	_, err := encodingNamed(r.Encoding)
	return err
}

// InputFormat returns the usual spelling of a format that the user may name for an input.
func InputFormat(name string) (string, error) {
	if spec, ok := named[strings.ToLower(name)]; !ok || spec.Kind != Delimited && spec.Kind != JSONLines {
		return "", errors.New("it is tsv, csv, hive or jsonl; binary formats are known by their contents")
	}
	return strings.ToLower(name), nil
}
