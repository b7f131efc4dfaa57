package udf

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/howdah-hadoop/howdah/internal/batch"
)

// writing is one column that a struct makes.
type writing struct {
	batch.Column
	offset uintptr
	goType reflect.Type
	encode encoder
}

// writingsOf lists the columns that a struct type makes: one for each field, and a run for an array.
func writingsOf(t reflect.Type) (writings []writing, err error) {
	fields, err := fieldsOf(t, false)
	if err != nil {
		return nil, err
	}
	for _, f := range fields {
		w, isRun := writing{offset: f.offset, goType: f.goType}, f.goType.Kind() == reflect.Array
		if isRun {
			w.goType = f.goType.Elem()
		}
		if w.Type, w.encode, err = (translation{isDate: f.isDate}).encoderOf(w.goType); err != nil {
			return nil, fmt.Errorf("field %s: %w", f.goName, err)
		}
		if w.Name = f.column; !isRun {
			writings = append(writings, w)
			continue
		}
		for i := range f.goType.Len() {
			w.Name, w.offset = batch.RunMember(f.column, i), f.offset+uintptr(i)*w.goType.Size()
			writings = append(writings, w)
		}
	}
	return writings, nil
}

// Makes returns the columns that a struct type makes, or says why it cannot.
func Makes(t reflect.Type) (batch.Schema, error) {
	writings, err := writingsOf(t)
	schema := make(batch.Schema, len(writings))
	for i, w := range writings {
		schema[i] = w.Column
	}
	if name, found := schema.Repeated(); found {
		return nil, fmt.Errorf("two fields of %v make the column %q", t, name)
	}
	return schema, err
}

// storer turns structs into vectors for one goroutine.
type storer struct {
	writings []writing
	isWord   []bool
	encoded  []byte
}

func newStorer(t reflect.Type) *storer {
	s := &storer{}
	s.writings, _ = writingsOf(t) // checked by Makes when the plan was built
	for _, w := range s.writings {
		s.isWord = append(s.isWord, isWord(w.goType, w.Type.Kind))
	}
	return s
}

// store appends n rows to the vectors.
func (s *storer) store(vectors []*batch.Vector, rows strided, n int) (err error) {
	for i, v := range vectors {
		switch w, from := &s.writings[i], rows.plus(s.writings[i].offset); {
		case s.isWord[i]:
			v.Words = storeWords(v.Words, from, n)
		case w.goType.Kind() == reflect.String:
			storeStrings(v, from, n)
		default:
			for row := range n {
				if s.encoded, err = w.encode(s.encoded[:0], from.at(row)); err != nil {
					return fmt.Errorf("column %s: %w", w.Name, err)
				}
				v.Decode(s.encoded)
			}
		}
		if len(v.Nulls) > 0 {
			v.Nulls = append(v.Nulls, make([]bool, v.Len()-len(v.Nulls))...)
		}
	}
	return nil
}

func storeWords(words []int64, from strided, n int) []int64 {
	words = slices.Grow(words, n)
	added := words[len(words) : len(words)+n]
	for row := range added {
		added[row] = *(*int64)(from.at(row))
	}
	return words[:len(words)+n]
}

// storeStrings keeps the vector's slices in variables, since each store of one to the vector may stop for the collector.
func storeStrings(v *batch.Vector, from strided, n int) {
	spans, data := v.Spans, v.Data
	for row := range n {
		start := len(data)
		data = append(data, *(*string)(from.at(row))...)
		spans = append(spans, batch.SpanFrom(data, start))
	}
	v.Spans, v.Data = spans, data
}

// ToBatch returns a slice of structs as a batch, with its schema.
func ToBatch(rows reflect.Value) (batch.Schema, *batch.Batch, error) {
	t := rows.Type().Elem()
	schema, err := Makes(t)
	if err != nil {
		return nil, nil, err
	}
	b := batch.New(schema)
	if b.Len = rows.Len(); b.Len > 0 {
		err = newStorer(t).store(b.Vectors, strided{rows.UnsafePointer(), t.Size()}, b.Len)
	}
	return schema, b, err
}

// Scalar returns a Go value as a vector of one row.
func Scalar(value any) (*batch.Vector, error) {
	holder := reflect.New(reflect.TypeOf(value))
	holder.Elem().Set(reflect.ValueOf(value))
	t, encode, err := translation{}.encoderOf(holder.Elem().Type())
	if err != nil {
		return nil, err
	}
	encoded, err := encode(nil, holder.UnsafePointer())
	if err != nil {
		return nil, err
	}
	v := batch.NewVector(t)
	v.Decode(encoded)
	return v, nil
}
