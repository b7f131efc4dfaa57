package sandbox

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/howdah-hadoop/howdah/hdfsio"
	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/formats"
	"github.com/howdah-hadoop/howdah/internal/lines"
	"github.com/howdah-hadoop/howdah/internal/partition"
	"github.com/howdah-hadoop/howdah/internal/runner"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// Table is a result as it is read back from its files.
type Table struct {
	Columns batch.Schema
	Format  formats.Spec
	// Parts holds each file's rows, as the text of their fields. A null has none.
	Parts [][][]string
}

// Fields takes a line of the table's format apart.
func (t *Table) Fields(line string) ([]string, error) {
	format := t.Format
	if format.Header = false; format.Kind.HasTypes() {
		format = formats.Spec{Separator: '\t', Columns: t.Columns.Names()}
	}
	rows, err := decode(format, t.Columns, "the text", strings.NewReader(line+"\n"))
	if err == nil && len(rows) != 1 {
		err = fmt.Errorf("%q is %s", line, batch.Plural(len(rows), "row"))
	}
	if err != nil {
		return nil, err
	}
	return rows[0], nil
}

func (b *box) readSink(ctx context.Context, mounts *hdfsio.Mounts, s sink) (*Table, error) {
	header, err := formats.NewEncoder(s.op.Format, s.columns).Header()
	if err != nil {
		return nil, err
	}
	table := &Table{Columns: s.columns, Format: s.op.Format}
	table.Format.Reading = formats.Reading{}
	table.Format.Columns, table.Format.Header, table.Format.SeparatorIsFixed = nil, len(header) > 0, true
	if kind := table.Format.Kind; kind.IsBinary() { // whose names may differ, and whose header is no line
		table.Format.Columns, table.Format.Header = s.columns.Names(), false
		table.Format.Binding.ByPosition = kind != formats.SequenceFile || len(s.columns) <= 2
	}
	return table, b.fill(ctx, table, mounts, s.op.Path, s.op.PartitionKeys...)
}

func (b *box) readTrap(ctx context.Context, mounts *hdfsio.Mounts, path string) (*Table, error) {
	table := &Table{Columns: batch.Schema{{Name: "row"}, {Name: "reason"}}, Format: formats.Spec{Kind: formats.Lines}}
	err := b.fill(ctx, table, mounts, path)
	for part, lines := range table.Parts {
		var rows [][]string
		for _, line := range lines {
			if fields := strings.SplitN(line[0], "\t", 4); len(fields) == 4 { // file, offset, reason, row
				rows = append(rows, []string{fields[3], fields[2]})
			} else if len(rows) > 0 { // the row has a line break in it
				rows[len(rows)-1][0] += "\n" + line[0]
			}
		}
		table.Parts[part] = rows
	}
	return table, err
}

// fill reads a result into a table, and adds a column for each key of its partitions.
func (b *box) fill(ctx context.Context, table *Table, mounts *hdfsio.Mounts, path string, keys ...string) error {
	files, err := mounts.Inputs(ctx, vfs.Literal(path))
	for i := 0; i < len(files) && err == nil; i++ {
		err = runner.ReadFile(ctx, mounts, files[i], func(plain io.Reader) error {
			rows, err := decode(table.Format, table.Columns, files[i].Name, plain)
			above := partition.Above(files[i].Name)
			for _, dir := range above[len(above)-len(keys):] {
				for row := range rows {
					rows[row] = append(rows[row], dir.Value)
				}
			}
			table.Parts = append(table.Parts, rows)
			return err
		})
	}
	for _, key := range keys {
		table.Columns = append(table.Columns, batch.Column{Name: key})
	}
	names := b.names()
	for _, row := range slices.Concat(table.Parts...) {
		for i, value := range row {
			if strings.Contains(value, b.dir) {
				row[i] = names.Replace(value)
			}
		}
	}
	return err
}

// decode returns the text of a file's fields.
func decode(format formats.Spec, columns batch.Schema, name string, file io.Reader) (rows [][]string, err error) {
	fields := make(batch.Schema, len(columns))
	for i, column := range columns {
		if fields[i].Name = column.Name; column.Type.Kind.IsNested() { // which each format spells in its own way
			fields[i].Type = column.Type
		}
	}
	if format.Kind == formats.Lines {
		fields = batch.Schema{{Name: formats.LineColumn}}
	}
	decoder := formats.NewDecoder(formats.Request{
		Spec: format, Declared: fields, Wanted: fields, ChunkSize: 4 << 10, Reject: func(bad *batch.BadRow) error { return bad },
	})
	_, err = decoder.Decode(formats.Input{Name: name, Reader: file, End: lines.ToEnd}, func(b *batch.Batch) error {
		for row := range b.Len {
			values := make([]string, len(fields))
			for i, v := range b.Vectors {
				values[i] = string(v.AppendText(nil, row))
			}
			rows = append(rows, values)
		}
		return nil
	})
	return rows, err
}
