// Package formats turns bytes into batches and back. It knows no file system.
package formats

import (
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/codec"
)

// Kind is a family of formats.
type Kind uint8

// The kinds of files.
const (
	Delimited Kind = iota
	Lines
	// Blocks is the engine's own lossless format, for what one stage leaves for the next.
	Blocks
	// Escaped is tab-separated lines that lose nothing, for rows on their way through sort(1).
	Escaped
	JSONLines
	Parquet
	Avro
	SequenceFile
)

// Spec is a format with its settings.
type Spec struct {
	Kind        Kind
	Columns     []string // as the job declared them
	KindIsFixed bool     // by the user, so that only a file's first bytes can overrule it

	Separator        byte
	SeparatorIsFixed bool // by the user, so that a file's name does not change it
	SpaceRuns        bool // a run of spaces and tabs is one separator
	Hive             bool // whatever the separator
	Quotes           bool // as in CSV, whatever the separator
	Escape           byte // of Hive text
	Header           bool
	SkipsOtherWidths bool
	AllowsNullText   bool
	PartitionBy      []string // of an output
	Reading
	Packing
}

// Sealed is a Spec as a job holds it: a public type made from it shows no field.
type Sealed struct{ spec Spec }

// Seal hides the settings.
func (s Spec) Seal() Sealed { return Sealed{s} }

// Spec returns what was sealed.
func (s Sealed) Spec() Spec { return s.spec }

// The columns of Lines.
const (
	LineColumn   = "line"
	offsetColumn = "offset"
	fileColumn   = "file"
)

// named is the formats that --format and a file's extension can choose.
var named = map[string]Spec{
	"tsv":   {Kind: Delimited, Separator: '\t'},
	"csv":   {Kind: Delimited, Separator: ','},
	"hive":  {Kind: Delimited, Separator: HiveSeparator, Hive: true},
	"lines": {Kind: Lines},

	"jsonl": {Kind: JSONLines}, "ndjson": {Kind: JSONLines}, "json": {Kind: JSONLines},
	"parquet": {Kind: Parquet}, "avro": {Kind: Avro}, "seq": {Kind: SequenceFile}, "sequencefile": {Kind: SequenceFile},
}

// quoted reports whether fields may stand in quotes.
func (s Spec) quoted() bool {
	return s.Kind == Delimited && !s.isHive() && (s.Separator == ',' || s.Separator == ';' || s.Quotes && !s.SpaceRuns)
}

func (s Spec) String() string {
	if s.Kind != Delimited {
		return []string{
			Lines: "lines", Blocks: "blocks", Escaped: "escaped lines", JSONLines: "jsonl", Parquet: "parquet", Avro: "avro", SequenceFile: "seq",
		}[s.Kind]
	}
	if s.isHive() {
		return "hive"
	}
	for name, other := range named {
		if other.Kind == Delimited && other.Separator == s.Separator {
			return name
		}
	}
	return fmt.Sprintf("text separated by %q", s.Separator)
}

// As returns s in the named format.
func (s Spec) As(name string) (Spec, error) {
	other, ok := named[strings.ToLower(name)]
	if !ok {
		return s, fmt.Errorf("howdah cannot write the format %q; it writes tsv, csv, hive, lines, jsonl, parquet, avro and seq", name)
	}
	if s.Kind != Lines || other.Kind.IsBinary() { // whole lines are already in some format, and stay as they are
		s = s.asText(other)
	}
	return s, nil
}

// asText gives s the way that another format sets fields apart.
func (s Spec) asText(other Spec) Spec {
	s.Kind, s.Separator, s.Hive, s.SpaceRuns = other.Kind, other.Separator, other.Hive, false
	if !s.Hive {
		s.Escape = 0
	}
	return s
}

// extension is that of a file's format, under any codec's.
func extension(file string) string {
	if codec.ForFile(file) != nil {
		file = strings.TrimSuffix(file, path.Ext(file))
	}
	return strings.ToLower(strings.TrimPrefix(path.Ext(file), "."))
}

// ForOutput reports whether an output's name asks for one file, and returns the format that it asks for.
func (s Spec) ForOutput(name string) (spec Spec, single bool, err error) {
	ext := extension(name)
	if _, known := named[ext]; known && ext != "hive" && ext != "lines" || ext == "orc" {
		spec, err = s.As(ext)
		return spec, true, err
	}
	return s, ext == "txt" || codec.ForFile(name) != nil, nil
}

// forInput lets a file's name choose between tabs and commas. A job's own choice of semicolons suits a CSV file.
func (s Spec) forInput(file string) Spec {
	other, ok := named[extension(file)]
	if !ok || s.Kind != Delimited || other.Kind != Delimited || s.SeparatorIsFixed {
		return s
	}
	if s.Separator == HiveSeparator || !s.Hive && (s.Separator == '\t' || s.Separator == ',') {
		return s.asText(other)
	}
	return s
}

// IsCompact reports whether a file's name says that it is much smaller than its rows.
func IsCompact(file string) bool {
	kind := named[extension(file)].Kind
	return codec.ForFile(file) != nil || kind == Parquet || kind == Avro
}

// Splittable reports whether a file can be read from the middle.
func (s Spec) Splittable(file string) bool {
	e, _ := encodingNamed(s.Encoding)
	return codec.ForFile(file) == nil && s.Kind != Blocks && !s.WholeFiles && e == nil
}

// Schema returns the columns that the format declares, or none if it leaves them to the file.
func (s Spec) Schema() (batch.Schema, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	if s.Kind == Lines {
		return batch.Schema{{Name: LineColumn}, {Name: offsetColumn, Type: batch.Int.Type()}, {Name: fileColumn}}, nil
	}
	if err := checkSeparator(s.Separator); err != nil {
		return nil, err
	}
	var schema batch.Schema
	for _, declaration := range s.Columns {
		columns, err := parseColumn(declaration)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", declaration, err)
		}
		schema = append(schema, columns...)
	}
	if name, found := schema.Repeated(); found {
		return nil, fmt.Errorf("the column %q is declared twice", name)
	}
	return schema, nil
}

// checkSeparator refuses the bytes that cannot separate fields.
func checkSeparator(c byte) error {
	if c == '\n' || c == '\r' || c == '"' || strings.IndexByte(batch.NullText, c) >= 0 {
		return fmt.Errorf("%q cannot separate fields", c)
	}
	return nil
}

func parseColumn(declaration string) (columns batch.Schema, err error) {
	name, typeName, typed := strings.Cut(declaration, ":")
	var t batch.Type
	if typed {
		if t, err = batch.ParseType(typeName); err != nil {
			return nil, err
		}
	}
	name, length, isRun := strings.Cut(strings.TrimSpace(name), "[")
	if name == "" {
		return nil, errors.New("it has no name")
	}
	if !isRun {
		return batch.Schema{{Name: name, Type: t}}, nil
	}
	n, err := strconv.Atoi(strings.TrimSuffix(length, "]"))
	if err != nil || n < 1 || n > batch.MaxColumns {
		return nil, fmt.Errorf("a run is written name[n], with n from 1 to %d", batch.MaxColumns)
	}
	for i := range n {
		columns = append(columns, batch.Column{Name: batch.RunMember(name, i), Type: t})
	}
	return columns, nil
}

// SplitColumns splits declarations at the commas that are outside their types, and checks them.
func SplitColumns(list string) ([]string, error) {
	spec := Spec{Columns: batch.SplitTypes(list)}
	_, err := spec.Schema()
	return spec.Columns, err
}
