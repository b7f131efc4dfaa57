package seqfile

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/formats/container"
	"github.com/howdah-hadoop/howdah/internal/java"
)

const javaPackage = "org.apache.hadoop.io."

// writable is a class of keys or values.
type writable struct {
	class string
	kind  batch.Kind
	size  int // of a value, or variable
}

const variable = -1

var (
	nullWritable    = &writable{"NullWritable", batch.Text, 0}
	textWritable    = &writable{"Text", batch.Text, variable}
	bytesWritable   = &writable{"BytesWritable", batch.Text, variable}
	booleanWritable = &writable{"BooleanWritable", batch.Bool, 1}
	longWritable    = &writable{"LongWritable", batch.Int, 8}
	doubleWritable  = &writable{"DoubleWritable", batch.Float, 8}

	writables = []*writable{
		nullWritable, textWritable, bytesWritable, booleanWritable, longWritable, doubleWritable,
		{"ByteWritable", batch.Int, 1}, {"ShortWritable", batch.Int, 2}, {"IntWritable", batch.Int, 4},
		{"VIntWritable", batch.Int, variable}, {"VLongWritable", batch.Int, variable}, {"FloatWritable", batch.Float, 4},
	}
)

func writableOfClass(class string) (*writable, error) {
	var known []string
	for _, w := range writables {
		if class == javaPackage+w.class {
			return w, nil
		}
		known = append(known, w.class)
	}
	return nil, fmt.Errorf("the class %s cannot be read without its Java code; howdah reads %s", batch.Quote([]byte(class)), strings.Join(known, ", "))
}

// parse returns a value's bytes if it is text, and otherwise the bits of its number.
func (w *writable) parse(data []byte) (text []byte, number int64, err error) {
	switch {
	case w.size == len(data):
		for _, c := range data {
			number = number<<8 | int64(c)
		}
		return nil, number << (64 - 8*w.size) >> (64 - 8*w.size), nil
	case w == bytesWritable:
		if len(data) >= 4 && int(binary.BigEndian.Uint32(data)) == len(data)-4 {
			return data[4:], 0, nil
		}
	case w.size == variable:
		number, n := java.Vint(data)
		if n > 0 && (w == textWritable && number == int64(len(data)-n) || w != textWritable && n == len(data)) {
			return data[n:], number, nil
		}
	}
	return nil, 0, container.Corruptf("%s cannot be a %s", batch.Quote(data), w.class)
}

// decode adds a value to a vector.
func (w *writable) decode(v *batch.Vector, data []byte) error {
	text, number, err := w.parse(data)
	switch {
	case w.kind == batch.Text:
		v.AppendBytes(text)
	case w.kind == batch.Bool:
		v.AppendWord(int64(batch.Bit(number != 0)))
	case w.kind == batch.Float && w.size == 4:
		v.AppendWord(container.Widen(math.Float32frombits(uint32(number))))
	default:
		v.AppendWord(number)
	}
	return err
}

// appendString appends what a value's toString gives in Java.
func (w *writable) appendString(dst, data []byte) ([]byte, error) {
	text, number, err := w.parse(data)
	switch {
	case w == textWritable:
		return append(dst, text...), err
	case w == nullWritable:
		return append(dst, "(null)"...), err
	case w == bytesWritable:
		const digits = "0123456789abcdef"
		for _, c := range text {
			dst = append(dst, digits[c>>4], digits[c&15], ' ')
		}
		return dst[:len(dst)-min(len(text), 1)], err
	case w == booleanWritable:
		return strconv.AppendBool(dst, number != 0), err
	case w == doubleWritable:
		return java.AppendFloat(dst, math.Float64frombits(uint64(number)), 64), err
	case w.kind == batch.Float:
		return java.AppendFloat(dst, float64(math.Float32frombits(uint32(number))), 32), err
	}
	return strconv.AppendInt(dst, number, 10), err
}
