package avro

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/howdah-hadoop/howdah/internal/formats/container"
	"github.com/howdah-hadoop/howdah/internal/java"
)

// Print writes each record as Hadoop's shell does: a line in Avro's JSON encoding, which names a union's branch,
// ignores logical types, and has a character for each byte.
func Print(w io.Writer, source container.Source) error {
	var file blocks
	if err := file.open(source); err != nil {
		return err
	}
	out := container.Printer{Writer: w}
	err := file.each(0, math.MaxInt64, func(c *cursor, count int64, _ container.Place) error {
		for range count {
			line := c.appendJSON(out.Text, file.root, 0)
			if c.err != nil {
				return c.err
			}
			if err := out.Grown(append(line, '\n')); err != nil {
				return err
			}
		}
		return nil
	})
	return cmp.Or(out.Flush(), err)
}

// maxPrintedDepth has room for a record that holds itself, such as a linked list.
const maxPrintedDepth = 10_000

func (c *cursor) appendJSON(dst []byte, n *node, depth int) []byte {
	switch {
	case depth > maxPrintedDepth:
		c.fail(fmt.Errorf("values are nested past the limit of %d levels", maxPrintedDepth))
		return dst
	case len(dst) > container.MaxBlock:
		c.fail(container.ErrTooLarge)
		return dst
	}
	switch n.wire {
	case nullWire:
		return append(dst, "null"...)
	case booleanWire:
		return strconv.AppendBool(dst, c.bits(1) != 0)
	case intWire, longWire:
		return strconv.AppendInt(dst, c.long(), 10)
	case floatWire:
		return appendFloat(dst, float64(math.Float32frombits(uint32(c.bits(4)))), 32)
	case doubleWire:
		return appendFloat(dst, math.Float64frombits(c.bits(8)), 64)
	case stringWire, bytesWire, fixedWire:
		return appendString(dst, c.bytes(n), n.wire != stringWire)
	case enumWire:
		return appendString(dst, c.symbol(n), false)
	case unionWire:
		if n = c.branch(n); n.wire == nullWire {
			return append(dst, "null"...)
		}
		return append(c.appendJSON(appendKey(append(dst, '{'), n.name), n, depth+1), '}')
	default:
		return c.appendMembersJSON(dst, n, depth+1)
	}
}

func (c *cursor) appendMembersJSON(dst []byte, n *node, depth int) []byte {
	brackets := "{}"
	if n.wire == arrayWire {
		brackets = "[]"
	}
	dst = append(dst, brackets[0])
	if n.wire == recordWire {
		for i := 0; i < len(n.members) && c.spend(1); i++ {
			dst = append(c.appendJSON(appendKey(dst, n.labels[i]), n.members[i], depth), ',')
		}
	} else {
		for range c.items() {
			if n.wire == mapWire {
				dst = appendKey(dst, c.take(c.long()))
			}
			dst = append(c.appendJSON(dst, n.members[0], depth), ',')
		}
	}
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, brackets[1])
}

func appendFloat(dst []byte, f float64, bits int) []byte {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return append(java.AppendFloat(append(dst, '"'), f, bits), '"')
	}
	return java.AppendFloat(dst, f, bits)
}

func appendKey[T string | []byte](dst []byte, key T) []byte {
	return append(appendString(dst, key, false), ':')
}

// appendString quotes text as Java's Jackson does.
func appendString[T string | []byte](dst []byte, text T, isLatin1 bool) []byte {
	dst = append(dst, '"')
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c >= utf8.RuneSelf && isLatin1:
			dst = utf8.AppendRune(dst, rune(c))
		case c >= ' ' && c != '"' && c != '\\':
			dst = append(dst, c)
		default:
			if short := strings.IndexByte("\"\\\b\t\n\f\r", c); short >= 0 {
				dst = append(dst, '\\', `"\btnfr`[short])
			} else {
				dst = fmt.Appendf(dst, `\u%04X`, c)
			}
		}
	}
	return append(dst, '"')
}
