package container

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"
	"unsafe"
	"uuid"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/decimal"
)

// Widen returns the word of the float that prints as f does: 1.1, and not 1.100000023841858.
func Widen(f float32) int64 {
	wide := float64(f)
	if math.Abs(wide) > 1<<24 || wide != math.Trunc(wide) {
		var digits [32]byte
		text := strconv.AppendFloat(digits[:0], wide, 'e', -1, 32)
		wide, _ = strconv.ParseFloat(unsafe.String(&text[0], len(text)), 64) // it reads all that AppendFloat writes
	}
	return int64(math.Float64bits(wide))
}

// Micros returns a count of some unit of time as microseconds, rounded down.
func Micros(count int64, unit time.Duration) (int64, error) {
	switch unit {
	case time.Millisecond:
		if count > math.MaxInt64/1000 || count < math.MinInt64/1000 {
			return 0, fmt.Errorf("%d milliseconds overflow a timestamp", count)
		}
		return count * 1000, nil
	case time.Nanosecond:
		return count/1000 - int64(batch.Bit(count%1000 < 0)), nil
	default:
		return count, nil
	}
}

// AppendTimeOfDay appends a time since midnight as 15:04:05.999.
func AppendTimeOfDay(dst []byte, count int64, unit time.Duration) []byte {
	return time.Time{}.Add(time.Duration(count)*unit).AppendFormat(dst, time.TimeOnly+".999999999")
}

// UUIDSize is the length of a UUID that is not text.
const UUIDSize = 16

// AppendUUID appends a UUID in its usual spelling.
func AppendUUID(dst, id []byte) []byte {
	dst, _ = uuid.UUID(id).AppendText(dst) // it cannot fail
	return dst
}

// DecimalType returns the type of a file's decimals. Where it allows more digits than a decimal has, it is the
// values that are checked.
func DecimalType(precision, scale int) (batch.Type, error) {
	if precision < 1 || scale < 0 || scale > min(precision, decimal.MaxDigits) {
		return batch.Type{}, fmt.Errorf("howdah has no type for decimal(%d,%d)", precision, scale)
	}
	return batch.Type{Kind: batch.Decimal, Precision: uint8(min(precision, decimal.MaxDigits)), Scale: uint8(scale)}, nil
}

// Fixed returns the type in which a file keeps decimals of type t. Those with no declared scale get Spark's default.
func Fixed(t batch.Type) batch.Type {
	if t.Precision == 0 {
		t.Precision, t.Scale = decimal.MaxDigits, 18
	}
	return t
}

// Seal turns the members at dst[start:] into one encoded value.
func Seal(dst []byte, start int) []byte {
	var length [binary.MaxVarintLen64]byte
	return slices.Insert(dst, start, binary.AppendUvarint(length[:0], uint64(len(dst)-start)+1)...)
}

// SkipEncoded returns what follows the encoded value that src starts with.
func SkipEncoded(src []byte, kind batch.Kind) (rest []byte) {
	switch {
	case batch.IsEncodedNull(src):
		return src[1:]
	case kind.InBytes():
		_, rest = batch.DecodeBytes(src)
	case kind == batch.Decimal:
		_, rest = batch.DecodeDecimal(src)
	default:
		_, rest = batch.DecodeWord(src)
	}
	return rest
}

// SortEntries puts the members of a map in the order that makes equal maps equal bytes.
func SortEntries(members []byte, t batch.Type) {
	entries := make([][]byte, 0, 16)
	for rest := members; len(rest) > 0; {
		next := SkipEncoded(SkipEncoded(rest, t.Members[0].Type.Kind), t.Members[1].Type.Kind)
		entries, rest = append(entries, rest[:len(rest)-len(next)]), next
	}
	if !slices.IsSortedFunc(entries, bytes.Compare) {
		slices.SortFunc(entries, bytes.Compare)
		copy(members, slices.Concat(entries...))
	}
}

// MapOf returns the type of maps from key to value.
func MapOf(key, value batch.Type) batch.Type {
	return batch.Type{Kind: batch.Map, Members: []batch.Column{{Type: key}, {Type: value}}}
}

// Member returns the type of the i'th encoded value in a nested one.
func Member(t batch.Type, i int) batch.Type { return t.Members[i%len(t.Members)].Type }

// Digits returns a decimal of type t as a file keeps it, in two's complement. It must fit Fixed(t).
func Digits(t batch.Type, d decimal.Decimal) [16]byte {
	if scale := int(Fixed(t).Scale); d.Scale() != scale {
		d, _ = d.Round(scale)
	}
	return decimal.TwosComplement(d)
}
