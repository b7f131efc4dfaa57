package batch

import (
	"encoding/base64"
	"encoding/json/jsontext"
	"math"
	"strconv"
	"time"

	"github.com/howdah-hadoop/howdah/internal/decimal"
)

// AppendText appends row i as text: nothing for a null, JSON for a nested value, and for the rest what Parse reads back.
func (v *Vector) AppendText(dst []byte, i int) []byte {
	switch kind := v.Type.Kind; {
	case v.IsNull(i):
		return dst
	case kind == Text:
		return append(dst, v.Bytes(i)...)
	case kind == Decimal:
		return decimal.Append(dst, v.Decimals[i])
	case kind.IsNested():
		return appendNestedJSON(dst, v.Type, v.Bytes(i))
	default:
		return appendWordText(dst, kind, v.Words[i])
	}
}

func appendWordText(dst []byte, kind Kind, word int64) []byte {
	switch kind {
	case Float:
		f, notation := math.Float64frombits(uint64(word)), byte('f')
		if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1e21) {
			notation = 'e'
		}
		return strconv.AppendFloat(dst, f, notation, -1, 64)
	case Bool:
		return strconv.AppendBool(dst, word != 0)
	case Date:
		return WordTime(kind, word).AppendFormat(dst, time.DateOnly)
	case Timestamp:
		return WordTime(kind, word).AppendFormat(dst, time.DateTime+".999999")
	default:
		return strconv.AppendInt(dst, word, 10)
	}
}

func appendNestedJSON(dst []byte, t Type, members []byte) []byte {
	brackets := "{}"
	if t.Kind == List {
		brackets = "[]"
	}
	dst = append(dst, brackets[0])
	for i := 0; len(members) > 0; i++ {
		if i > 0 {
			dst = append(dst, ',')
		}
		member := t.Members[len(t.Members)-1]
		switch t.Kind {
		case Struct:
			member = t.Members[i]
			dst = append(AppendJSONString(dst, []byte(member.Name)), ':')
		case Map:
			key := NewVector(t.Members[0].Type)
			members = key.Decode(members)
			dst = append(AppendJSONString(dst, key.AppendText(nil, 0)), ':')
		default:
		}
		dst, members = appendJSON(dst, member.Type, members)
	}
	return append(dst, brackets[1])
}

// appendJSON appends the encoded value that src starts with.
func appendJSON(dst []byte, t Type, src []byte) (text, rest []byte) {
	switch {
	case IsEncodedNull(src):
		return append(dst, "null"...), src[1:]
	case t.Kind == Text:
		value, rest := DecodeBytes(src)
		return appendTextJSON(dst, t, value), rest
	case t.Kind.IsNested():
		members, rest := DecodeBytes(src)
		return appendNestedJSON(dst, t, members), rest
	case t.Kind == Decimal:
		d, rest := DecodeDecimal(src)
		return decimal.Append(dst, d), rest
	}
	word, rest := DecodeWord(src)
	return appendWordJSON(dst, t.Kind, word), rest
}

// AppendJSON appends row i as a JSON value.
func (v *Vector) AppendJSON(dst []byte, i int) []byte {
	switch kind := v.Type.Kind; {
	case v.IsNull(i):
		return append(dst, "null"...)
	case kind == Text:
		return appendTextJSON(dst, v.Type, v.Bytes(i))
	case kind == Decimal || kind.IsNested():
		return v.AppendText(dst, i)
	default:
		return appendWordJSON(dst, kind, v.Words[i])
	}
}

func appendWordJSON(dst []byte, kind Kind, word int64) []byte {
	f := math.Float64frombits(uint64(word))
	if kind == Date || kind == Timestamp || kind == Float && (math.IsNaN(f) || math.IsInf(f, 0)) {
		return append(appendWordText(append(dst, '"'), kind, word), '"')
	}
	return appendWordText(dst, kind, word)
}

func appendTextJSON(dst []byte, t Type, text []byte) []byte {
	if t.Binary {
		return append(base64.StdEncoding.AppendEncode(append(dst, '"'), text), '"')
	}
	return AppendJSONString(dst, text)
}

// AppendJSONString quotes text. Bytes that are not UTF-8 pass through, as they do everywhere else.
func AppendJSONString(dst, text []byte) []byte {
	dst = append(dst, '"')
	plain := 0
	for i, c := range text {
		if c < ' ' || c == '"' || c == '\\' {
			start := len(dst) + i - plain
			dst, _ = jsontext.AppendQuote(append(dst, text[plain:i]...), text[i:i+1]) // ASCII is valid
			dst, plain = append(dst[:start], dst[start+1:len(dst)-1]...), i+1
		}
	}
	return append(append(dst, text[plain:]...), '"')
}
