package batch

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/howdah-hadoop/howdah/internal/decimal"
	"github.com/howdah-hadoop/howdah/internal/simd"
)

const microsPerDay = 24 * 60 * 60 * 1_000_000

// NullText is how delimited text spells a null, besides leaving the field empty.
const NullText = `\N`

// Parse sets v, of a scalar type other than text, to the values that text spells. Spaces around a value do not
// count; an empty value and \N are null. A value that is none of its type becomes null and is added to faults.
func (v *Vector) Parse(text *Vector, faults []Fault) []Fault {
	v.Resize(len(text.Spans))
	i := 0
	if v.Type.Kind == Int {
		i = simd.ParseInts(v.Words, text.Spans, text.Data)
	}
	for ; i < len(text.Spans); i++ {
		if kind := v.Type.Kind; kind == Int || kind == Float {
			if i += simd.ParsePlain(v.Words[i:], text.Spans[i:], text.Data, kind == Float); i == len(text.Spans) {
				break
			}
		}
		value := text.Bytes(i)
		if len(value) > 0 && (value[0] <= ' ' || value[len(value)-1] <= ' ') {
			value = bytes.TrimSpace(value)
		}
		if len(value) == 0 || string(value) == NullText {
			v.SetNull(i)
		} else if err := v.parseValue(i, value); err != nil {
			v.SetNull(i)
			faults = append(faults, Fault{Row: i, Err: parseError(v.Type, value, err)})
		}
	}
	return faults
}

func (v *Vector) parseValue(i int, value []byte) (err error) {
	text := unsafe.String(&value[0], len(value)) // parsers copy what their errors keep
	switch v.Type.Kind {
	case Int:
		if whole, fraction, _ := strings.Cut(text, "."); fraction != "" && strings.Trim(fraction, "0") == "" {
			text = whole // as pandas writes a column of integers that has a null
		}
		v.Words[i], err = strconv.ParseInt(text, 10, 64)
	case Float:
		if bytes.IndexByte(value, '_') >= 0 || len(value) > 2 && (value[1]|0x20 == 'x' || value[2]|0x20 == 'x') {
			return strconv.ErrSyntax // Go's own spellings, 1_000 and 0x1p4
		}
		v.Floats()[i], err = strconv.ParseFloat(text, 64)
	case Decimal:
		if v.Decimals[i], err = decimal.Parse(value); err == nil {
			v.Decimals[i], err = v.Type.Fit(v.Decimals[i])
		}
	case Bool:
		switch strings.ToLower(text) {
		case "true", "t", "yes", "y", "1":
			v.Words[i] = 1
		case "false", "f", "no", "n", "0":
			v.Words[i] = 0
		default:
			err = strconv.ErrSyntax
		}
	default:
		var t time.Time
		if t, err = parseTime(text); err == nil {
			v.Words[i], err = TimeWord(v.Type.Kind, t)
		}
	}
	return err
}

// timeLayouts are the spellings that can mean only one day. A fraction may follow the seconds of any.
var timeLayouts = []string{
	time.DateOnly, time.DateTime, time.RFC3339, "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00",
	"2006-01-02 15:04:05Z07", "2006-01-02 15:04:05 -0700", "2006-1-2 15:04", "2006-01-02T15:04", "2006-1-2",
	"2006-1-2 15:04:05", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00", "2006-01-02 15:04:05 UTC",
	"2006/1/2", "2006/1/2 15:04", "2006/1/2 15:04:05", "2006.1.2", "20060102",
	"2 Jan 2006", "2-Jan-2006", "Jan 2, 2006", "Jan 2 2006", "2 January 2006", "January 2, 2006",
}

func parseTime(text string) (time.Time, error) {
	likely := Bit(len(text) > len(time.DateOnly))
	if likely == 1 && text[len(time.DateOnly)] == 'T' {
		likely++
	}
	t, err := time.Parse(timeLayouts[likely], text)
	for i := 0; err != nil && i < len(timeLayouts); i++ {
		t, err = time.Parse(timeLayouts[i], text)
	}
	if err != nil {
		return t, strconv.ErrSyntax
	}
	return t, nil
}

// TimeWord returns t as a Date or a Timestamp is stored. A date must have no time of day.
func TimeWord(kind Kind, t time.Time) (int64, error) {
	if kind == Timestamp {
		t = t.UTC()
	}
	if year := t.Year(); year < 0 || year > 9999 {
		return 0, fmt.Errorf("the year %d is not between 0 and 9999", year)
	}
	if kind == Timestamp {
		return t.UnixMicro(), nil
	}
	_, zone := t.Zone()
	micros := t.UnixMicro() + int64(zone)*1_000_000
	if micros%microsPerDay != 0 {
		return 0, fmt.Errorf("%s has a time of day, so it is a timestamp and not a date", t.Format(time.DateTime))
	}
	return micros / microsPerDay, nil
}

// WordTime undoes TimeWord, in UTC.
func WordTime(kind Kind, word int64) time.Time {
	if kind == Date {
		return time.Unix(word*(microsPerDay/1_000_000), 0).UTC() // a file's days may overflow microseconds
	}
	return time.UnixMicro(word).UTC()
}

type cause struct {
	looksLike *regexp.Regexp
	applies   func(Kind) bool
	text      string
}

var likelyCauses = sync.OnceValue(func() []cause {
	isTime := func(k Kind) bool { return k == Date || k == Timestamp }
	isInt := func(k Kind) bool { return k == Int }
	return []cause{
		{regexp.MustCompile(`^(?i:null|na|n/a|none|nil)$`), func(Kind) bool { return true }, `only an empty field and \N are null, unless --null names more`},
		{regexp.MustCompile(`^["'].*["']$`), func(Kind) bool { return true }, "it is in quotes, which only CSV has: try --trim"},
		{regexp.MustCompile(`^[-+]?\d*\.\d+$`), isInt, "it has a fraction: declare the column float or decimal"},
		{regexp.MustCompile(`^[-+]?[\d.]+[eE][-+]?\d+$`), isInt, "it has an exponent, so digits may be lost: declare the column float or decimal"},
		{regexp.MustCompile(`^#[A-Z/0]+[!?]?$`), func(Kind) bool { return true }, "it is a spreadsheet's error, which --null can name"},
		{regexp.MustCompile(`^\d{5}(\.\d+)?$`), isTime, "it may be a spreadsheet's day number: save it as 2006-01-02"},
		{regexp.MustCompile(`^[-+]?\pN*[^\PN0-9]`), Kind.IsNumber, "only the digits 0 to 9 are read"},
		{regexp.MustCompile(`^[-+]?\d+([,.'\pZ]\d+)+$`), Kind.IsNumber, "it has a decimal comma or a thousands separator: try --decimal-mark , for 1.234,5 or --decimal-mark . for 1,234.5"},
		{regexp.MustCompile(`^\d\d?[-/.]\d\d?[-/.]\d`), isTime, "day and month could be either way round: try --date-layout, such as 2/1/2006 for the day first or 1/2/2006 for the month"},
	}
})

func parseError(t Type, value []byte, err error) error {
	if errors.Is(err, strconv.ErrRange) || errors.Is(err, decimal.ErrOverflow) {
		return fmt.Errorf("%s overflows the type %v", Quote(value), t)
	}
	if !errors.Is(err, strconv.ErrSyntax) && !errors.Is(err, decimal.ErrSyntax) {
		return err
	}
	what := "a number of type " + t.String()
	if !t.Kind.IsNumber() {
		what = "a " + t.String()
	}
	for _, cause := range likelyCauses() {
		if cause.applies(t.Kind) && cause.looksLike.Match(value) {
			return fmt.Errorf("%s is not %s (%s)", Quote(value), what, cause.text)
		}
	}
	return fmt.Errorf("%s is not %s", Quote(value), what)
}
