package formats

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/howdah-hadoop/howdah/internal/formats/avro"
	"github.com/howdah-hadoop/howdah/internal/formats/container"
	"github.com/howdah-hadoop/howdah/internal/formats/jsonl"
	"github.com/howdah-hadoop/howdah/internal/formats/parquet"
	"github.com/howdah-hadoop/howdah/internal/formats/seqfile"
	"github.com/howdah-hadoop/howdah/internal/lines"
)

// binaryFormat is a kind of file that is known by its first bytes, whatever its name and whatever a job expects.
type binaryFormat struct {
	title  string
	starts func(lead []byte) bool

	// The rest is unset for a format that howdah only recognises.
	kind      Kind
	newReader func() container.Reader
	print     func(io.Writer, container.Source) error
}

// binaryFormats is the registry. Text may start with the letters of any, and Hive text with Obj\x01 too.
var binaryFormats = []binaryFormat{
	{"a Parquet file", startsWith(parquet.Magic + "\x15"), Parquet, parquet.NewReader, printParquet},
	{"an Avro file", isAvro, Avro, avro.NewReader, avro.Print},
	{"a SequenceFile", startsWith(seqfile.Magic), SequenceFile, seqfile.NewReader, seqfile.Print},
	{title: "an ORC file", starts: startsBinary("ORC")},
	{title: "an RCFile", starts: startsBinary("RCF\x01")},
	{title: "an encrypted Parquet file", starts: startsBinary("PARE")},
	{title: "an Arrow file", starts: startsWith("ARROW1\x00")},
	{title: "a SequenceFile of a version before 6", starts: func(lead []byte) bool {
		return startsWith("SEQ\x04")(lead) || startsWith("SEQ\x05")(lead)
	}},
}

func startsWith(magic string) func([]byte) bool {
	return func(lead []byte) bool { return bytes.HasPrefix(lead, []byte(magic)) }
}

// startsBinary also wants a control character that is neither white space nor one of Hive's first separators.
func startsBinary(magic string) func([]byte) bool {
	return func(lead []byte) bool {
		return startsWith(magic)(lead) && slices.ContainsFunc(lead, func(c byte) bool { return c == 0 || c > 3 && c < '\t' || c > '\r' && c < ' ' })
	}
}

func isAvro(lead []byte) bool {
	return startsBinary(avro.Magic)(lead) || startsWith(avro.Magic)(lead) && bytes.Contains(lead, []byte("avro."))
}

// binaryFormatOf returns the format of a file that starts with lead, or nil for text.
func binaryFormatOf(lead []byte) *binaryFormat {
	for i := range binaryFormats {
		if binaryFormats[i].starts(lead[:min(len(lead), signatureSize)]) {
			return &binaryFormats[i]
		}
	}
	return nil
}

// IsBinary reports whether files of the kind hold typed columns, and compress them inside.
func (k Kind) IsBinary() bool { return k.format() != nil }

// HasTypes reports whether files of the kind name their columns and know their types.
func (k Kind) HasTypes() bool { return k == JSONLines || k.IsBinary() }

func (k Kind) format() *binaryFormat {
	for i, f := range binaryFormats {
		if f.kind == k && f.newReader != nil {
			return &binaryFormats[i]
		}
	}
	return nil
}

func (f *binaryFormat) refusal() error {
	if f == nil || f.newReader != nil {
		return nil
	}
	return fmt.Errorf("this is %s, which howdah cannot read", f.title)
}

// leadSize is how much of a file is read to tell its format.
const leadSize = 4 << 10

// recognise tells a file's kind by its first bytes, then by its name, and only then by what the job expects.
func (s Spec) recognise(file string, lead []byte) (Kind, error) {
	if f := binaryFormatOf(lead); f != nil {
		return f.kind, f.refusal()
	}
	kind := s.Kind
	byName, isNamed := named[extension(file)]
	if isNamed = isNamed && byName.Kind != Lines && !s.KindIsFixed; isNamed {
		kind = byName.Kind
	}
	switch {
	case kind.IsBinary() && len(lead) > 0:
		return kind, fmt.Errorf("it should be %s, but does not start as one does", kind.format().title)
	case s.Kind == Lines:
		return Lines, nil
	case kind.IsBinary():
		return Delimited, nil // which has no rows either
	case kind == Delimited && !isNamed && !s.KindIsFixed && len(s.Columns) != 1 && looksLikeJSON(lead):
		return JSONLines, nil
	}
	return kind, nil
}

// looksLikeJSON judges by the first line. With a tab in it, it is more likely a row whose first column is nested.
func looksLikeJSON(lead []byte) bool {
	line := bytes.TrimLeft(bytes.TrimPrefix(lead, lines.ByteOrderMark), "\r\n ")
	end := bytes.IndexAny(line, "\r\n\t")
	if end >= 0 {
		return line[end] != '\t' && jsonl.IsObject(bytes.TrimRight(line[:end], " "))
	}
	return jsonl.IsObject(line) || len(lead) == leadSize && jsonl.StartsObject(line)
}
