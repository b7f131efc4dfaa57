package streaming

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/howdah-hadoop/howdah/hdfsio"
	"github.com/howdah-hadoop/howdah/internal/codec"
	"github.com/howdah-hadoop/howdah/internal/interrupt"
	"github.com/howdah-hadoop/howdah/internal/lines"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

const (
	standardInput = "-"
	maxMaps       = 1_000_000
)

// split cuts the input as Hadoop's launcher does, because a mapper's output may depend on where its input ends,
// and the parts of a map-only job do. A split has the lines that start after its Start and up to its End.
func (j *job) split(ctx context.Context) ([]hdfsio.Split, error) {
	files, err := j.listInputs(ctx)
	if err != nil {
		return nil, err
	}
	var total int64
	for _, f := range files {
		total += f.Size
	}
	maps, err1 := j.settings.Int("mapreduce.job.maps", 2)
	least, err2 := j.settings.Int("mapreduce.input.fileinputformat.split.minsize", 1)
	linesPerMap, err3 := j.positive("mapreduce.input.lineinputformat.linespermap", 1)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return nil, err
	}
	var splits []hdfsio.Split
	for _, f := range files {
		switch compressed := codec.ForFile(f.URI) != nil; {
		case compressed && f.Size == 0: // Hadoop's reader would fail
		case compressed || f.URI == standardInput:
			splits = append(splits, hdfsio.Split{File: f, End: f.Size})
		case j.settings.Get(inputFormatKey) == nLineInput:
			if splits, err = j.appendLineSplits(ctx, splits, f, linesPerMap); err != nil {
				return nil, err
			}
		default:
			splits = appendSplits(splits, f, max(least, 1, min(total/max(maps, 1), cmp.Or(f.BlockSize, f.Size))))
		}
		if len(splits) > maxMaps {
			return nil, fmt.Errorf("the input makes more than %d maps", maxMaps)
		}
	}
	slices.SortStableFunc(splits, func(a, b hdfsio.Split) int { return cmp.Compare(b.End-b.Start, a.End-a.Start) })
	return splits, nil
}

func (j *job) listInputs(ctx context.Context) ([]hdfsio.File, error) {
	var files []hdfsio.File
	stdin := hdfsio.File{URI: standardInput, Name: "standard input"}
	for _, list := range j.inputs {
		for _, name := range vfs.SplitList(list) {
			if name == standardInput {
				if !slices.Contains(files, stdin) {
					files = append(files, stdin)
				}
				continue
			}
			found, err := j.mounts.Inputs(ctx, name)
			if err != nil {
				return nil, err
			}
			files = append(files, found...)
		}
	}
	return files, nil
}

func appendSplits(splits []hdfsio.Split, f hdfsio.File, size int64) []hdfsio.Split {
	const slop = 1.1 // of the last split
	start := int64(0)
	for ; float64(f.Size-start)/float64(size) > slop && len(splits) <= maxMaps; start += size {
		splits = append(splits, hdfsio.Split{File: f, Start: start, End: start + size})
	}
	return append(splits, hdfsio.Split{File: f, Start: start, End: f.Size})
}

func (j *job) appendLineSplits(ctx context.Context, splits []hdfsio.Split, f hdfsio.File, linesPerMap int64) ([]hdfsio.Split, error) {
	var start, seen int64
	cut := func(end int64) {
		splits, start = append(splits, hdfsio.Split{File: f, Start: max(start-1, 0), End: end - 1}), end
	}
	reader := lines.NewReader(lines.ChunkSize)
	err := j.readSplit(ctx, reader, hdfsio.Split{File: f, End: f.Size}, func(int) {}, func(chunk []byte) error {
		for at := 0; at < len(chunk) && len(splits) <= maxMaps; {
			at += lines.Length(chunk[at:])
			if seen++; seen%linesPerMap == 0 {
				cut(min(reader.Offset()+int64(at), f.Size))
			}
		}
		return nil
	})
	if seen%linesPerMap != 0 {
		cut(f.Size)
	}
	return splits, err
}

// readSplit gives a split's lines to use, a chunk at a time, and tells progress of the bytes read from the file.
func (j *job) readSplit(ctx context.Context, reader *lines.Reader, split hdfsio.Split, progress func(int), use func([]byte) error) (err error) {
	file, err := j.open(ctx, split.File)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, file.Close()) }() // which fails if the file has changed
	var source io.Reader = countingReader{file, progress}
	start, end := split.Start, int64(lines.ToEnd)
	if c := codec.ForFile(split.File.URI); c != nil {
		plain, err := c.NewReader(source)
		if err != nil {
			return fmt.Errorf("%s: %w", split.File.Name, err)
		}
		defer plain.Close()
		source = plain
	} else if split.File.URI != standardInput {
		start, end = start+min(start, 1), split.End+1
	}
	for err = reader.Reset(source, start, end); err == nil; {
		var chunk []byte
		if chunk, err = reader.Next(); err == nil {
			if err := use(chunk); err != nil {
				return err
			}
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return fmt.Errorf("%s: %w", split.File.Name, err)
}

func (j *job) open(ctx context.Context, f hdfsio.File) (io.ReadCloser, error) {
	if f.URI != standardInput {
		return j.mounts.Open(ctx, f)
	}
	return io.NopCloser(interrupt.Reader(ctx, j.In)), nil
}

type countingReader struct {
	io.Reader
	count func(int)
}

func (r countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count(n)
	return n, err
}

func (r countingReader) Seek(offset int64, whence int) (int64, error) {
	if file, ok := r.Reader.(io.Seeker); ok {
		return file.Seek(offset, whence)
	}
	return 0, errors.ErrUnsupported
}
