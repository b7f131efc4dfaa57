package udf

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/mem"
)

// strided is one Go value in each of several rows that lie stride bytes apart.
type strided struct {
	first  unsafe.Pointer
	stride uintptr
}

func (s strided) at(row int) unsafe.Pointer { return unsafe.Add(s.first, uintptr(row)*s.stride) }

func (s strided) plus(offset uintptr) strided { return strided{unsafe.Add(s.first, offset), s.stride} }

func stridedOver[T any](rows []T) strided {
	return strided{unsafe.Pointer(unsafe.SliceData(rows)), unsafe.Sizeof(rows[0])}
}

// allocate returns fresh memory for n rows of width values each. A function may keep what points into it.
func allocate(t reflect.Type, n, width int) strided {
	return strided{reflect.MakeSlice(reflect.SliceOf(t), n*width, n*width).UnsafePointer(), uintptr(width) * t.Size()}
}

// columnLoader copies a vector into Go values, and appends the rows that do not fit to faults.
type columnLoader func(v *batch.Vector, to strided, faults []batch.Fault) []batch.Fault

// isWord reports whether a Go type has the very bits of a column's words.
func isWord(t reflect.Type, kind batch.Kind) bool {
	return kind == batch.Int && t.Size() == 8 && reflect.Zero(t).CanInt() || kind == batch.Float && t.Kind() == reflect.Float64
}

func columnLoaderOf(t reflect.Type, from batch.Type) (columnLoader, error) {
	if t.Kind() == reflect.Pointer {
		load, err := columnLoaderOf(t.Elem(), from)
		return func(v *batch.Vector, to strided, faults []batch.Fault) []batch.Fault {
			targets := allocate(t.Elem(), v.Len(), 1)
			for row := range v.Len() {
				if *(*unsafe.Pointer)(to.at(row)) = targets.at(row); v.IsNull(row) {
					*(*unsafe.Pointer)(to.at(row)) = nil
				}
			}
			return load(v, targets, faults)
		}, err
	}
	if isWord(t, from.Kind) {
		return loadWords, nil
	}
	if t.Kind() == reflect.String && from.Kind == batch.Text {
		return loadStrings, nil
	}
	decode, err := translation{}.presentDecoder(t, from)
	var encoded []byte
	return func(v *batch.Vector, to strided, faults []batch.Fault) []batch.Fault {
		for row := range v.Len() {
			if encoded = v.AppendEncoded(encoded[:0], row); v.IsNull(row) {
				valueAt(t, to.at(row)).SetZero()
			} else if _, err := decode(encoded, to.at(row)); err != nil {
				faults = append(faults, batch.Fault{Row: row, Err: err})
			}
		}
		return faults
	}, err
}

func loadWords(v *batch.Vector, to strided, faults []batch.Fault) []batch.Fault {
	for row, word := range v.Words {
		*(*int64)(to.at(row)) = word
	}
	return faults
}

// loadStrings makes one new string a batch and cuts the rows' from it, so that a function may keep them.
func loadStrings(v *batch.Vector, to strided, faults []batch.Fault) []batch.Fault {
	size := 0
	for _, span := range v.Spans {
		size += span.Len()
	}
	all := make([]byte, 0, size+mem.Short)
	for _, span := range v.Spans {
		all = mem.Append(all, span.In(v.Data))
	}
	rest := unsafe.String(unsafe.SliceData(all), size)
	for row, span := range v.Spans {
		*(*string)(to.at(row)), rest = rest[:span.Len()], rest[span.Len():]
	}
	return faults
}

// reading is the columns that fill one field: one, or a run.
type reading struct {
	field
	columns batch.Schema
	indexes []int
	element reflect.Type // what each column is loaded as
	loaders []columnLoader
}

// readingsOf matches a struct's fields with a schema's columns.
func readingsOf(t reflect.Type, schema batch.Schema) ([]reading, error) {
	fields, err := fieldsOf(t, false)
	if err != nil {
		return nil, err
	}
	readings := make([]reading, len(fields))
	for i, f := range fields {
		if readings[i], err = readingOf(f, schema); err != nil {
			return nil, fmt.Errorf("field %s: %w", f.goName, err)
		}
	}
	return readings, nil
}

func readingOf(f field, schema batch.Schema) (reading, error) {
	r, kind := reading{field: f, element: f.goType}, f.goType.Kind()
	if column, found := MatchColumn(schema, f.column); found {
		r.columns = batch.Schema{column}
	} else if first, found := MatchColumn(schema, batch.RunMember(f.column, 0)); found && (kind == reflect.Array || kind == reflect.Slice) {
		r.columns, r.element = schema.Run(strings.TrimSuffix(first.Name, batch.RunMember("", 0))), f.goType.Elem()
	}
	if len(r.columns) == 0 {
		_, err := schema.Find(f.column)
		return r, err
	}
	if kind == reflect.Array && r.element != f.goType && len(r.columns) != f.goType.Len() {
		return r, fmt.Errorf("the run %s has %d columns, not %d", f.column, len(r.columns), f.goType.Len())
	}
	for _, column := range r.columns {
		load, err := columnLoaderOf(r.element, column.Type)
		if err != nil {
			return r, fmt.Errorf("column %s: %w", column.Name, err)
		}
		r.loaders = append(r.loaders, load)
	}
	return r, nil
}

// Reads lists the columns of a schema that a struct type reads, or says why it cannot.
func Reads(t reflect.Type, schema batch.Schema) ([]string, error) {
	readings, err := readingsOf(t, schema.Visible())
	var names []string
	for _, r := range readings {
		names = append(names, r.columns.Names()...)
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

func (r *reading) load(b *batch.Batch, to strided, faults []batch.Fault) []batch.Fault {
	if to = to.plus(r.offset); r.element != r.goType && r.goType.Kind() == reflect.Slice {
		elements := allocate(r.element, b.Len, len(r.columns))
		for row := range b.Len {
			// A slice's header does not depend on its element type.
			*(*[]byte)(to.at(row)) = unsafe.Slice((*byte)(elements.at(row)), len(r.columns))
		}
		to = elements
	}
	for i, load := range r.loaders {
		v, known := b.Vectors[r.indexes[i]], len(faults)
		faults = load(v, to.plus(uintptr(i)*r.element.Size()), faults)
		for row, null := range v.Nulls {
			if null && !takesNull(r.element) {
				faults = append(faults, batch.Fault{Row: row, Err: nullError(r.element)})
			}
		}
		for j := known; j < len(faults); j++ {
			faults[j].Err = fmt.Errorf("column %s: %w", r.columns[i].Name, faults[j].Err)
		}
	}
	return faults
}

// Source is where a function's argument comes from: batches of Schema, of which it Reads some columns.
type Source struct {
	Schema batch.Schema
	Reads  []string
}

// loader turns batches into structs for one goroutine.
type loader[T any] struct {
	readings []reading
	rows     []T
	faults   []batch.Fault
	// errs holds, by row, why it could not be loaded. It is empty when all could.
	errs []error
}

func newLoader[T any](source Source) *loader[T] {
	readings, _ := readingsOf(reflect.TypeFor[T](), source.Schema.Select(source.Reads)) // checked by Reads when the plan was built
	for i := range readings {
		readings[i].indexes = source.Schema.Indexes(readings[i].columns.Names())
	}
	return &loader[T]{readings: readings}
}

func (l *loader[T]) load(b *batch.Batch) {
	l.rows, l.faults, l.errs = slices.Grow(l.rows[:0], b.Len)[:b.Len], l.faults[:0], nil
	for i := 0; i < len(l.readings) && b.Len > 0; i++ {
		l.faults = l.readings[i].load(b, stridedOver(l.rows), l.faults)
	}
	if len(l.faults) > 0 {
		l.errs = make([]error, b.Len)
	}
	for _, fault := range slices.Backward(l.faults) {
		l.errs[fault.Row] = fault.Err
	}
}

func (l *loader[T]) err(row int) error {
	if l.errs == nil {
		return nil
	}
	return l.errs[row]
}

// AppendRows appends a batch's rows as structs. The batch has the columns that Makes gives for T.
func AppendRows[T any](rows []T, schema batch.Schema, b *batch.Batch) ([]T, error) {
	l := newLoader[T](Source{Schema: schema, Reads: schema.Names()})
	if l.load(b); len(l.faults) > 0 {
		return nil, l.faults[0].Err
	}
	return append(rows, l.rows...), nil
}
