package runner

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/howdah-hadoop/howdah/hdfsio"
	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/formats"
	"github.com/howdah-hadoop/howdah/internal/lines"
	"github.com/howdah-hadoop/howdah/internal/partition"
	"github.com/howdah-hadoop/howdah/internal/plan"
)

// probedRows is how many rows of an input show whether its files hold a column.
const probedRows = 100

var errProbed = errors.New("enough rows were seen")

// partitionKeys lists the keys of the files' directories, outermost first, less those of the spelt directories.
func partitionKeys(files []hdfsio.File, spelt ...partition.Directory) (keys []string) {
	for _, file := range files {
		for _, dir := range partition.Above(file.Name) {
			if !slices.Contains(keys, dir.Key) && !slices.Contains(spelt, dir) {
				keys = append(keys, dir.Key)
			}
		}
	}
	return keys
}

func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return batch.Fold(other) == batch.Fold(name) })
}

// withPartitionKeys adds a column for each key to an input's own. A directory that the path spells out is only a place.
// An input with no rows also gets those of --partition-by, so that it can be copied.
func (r *run) withPartitionKeys(own batch.Schema, path string) batch.Schema {
	named := formats.HasNames(own)
	keys := partitionKeys(r.listed[path], partition.Above(strings.ReplaceAll(path, ",", "/")+"/")...)
	if len(own) == 0 {
		keys = append(keys, r.PartitionBy...)
	}
	for _, key := range keys {
		if !hasName(own.Names(), key) {
			own = append(own, batch.Column{Name: key})
		}
	}
	for _, column := range own {
		r.unnamed[column.Name] = !named
	}
	return own
}

// bindPartitions has each scan take from its directories' names the declared columns that its files do not hold.
func (r *run) bindPartitions(p plan.Plan) error {
	for _, n := range p.Nodes() {
		scan, ok := n.Op.(*plan.Scan)
		if !ok || scan.Format.Kind == formats.Lines {
			continue
		}
		names := partitionKeys(scan.Files)
		keys := scan.Declared.Where(func(c batch.Column) bool { return hasName(names, c.Name) })
		if len(keys) == 0 {
			continue
		}
		if keys = r.notInFiles(scan, keys); len(keys) > 0 {
			if err := n.ReadFromPaths(keys); err != nil {
				return err
			}
		}
	}
	return nil
}

// notInFiles reads a scan's first rows as if they had all its columns, and returns the keys that they lack: the rows
// do not fit, or are empty there. Whatever else is wrong with the files, the scan will report.
func (r *run) notInFiles(scan *plan.Scan, keys batch.Schema) batch.Schema {
	good, bad, filled := 0, 0, map[string]bool{}
	count := func(rows *int, more int) error {
		if *rows += more; *rows >= probedRows {
			return errProbed
		}
		return nil
	}
	request := formats.Request{Spec: scan.Format, Declared: scan.Declared, Wanted: keys, ChunkSize: 4 << 10}
	request.Spec.SkipsOtherWidths, request.Reject = false, func(*batch.BadRow) error { return count(&bad, 1) }
	var err error
	for i := 0; i < len(scan.Files) && good+bad == 0 && err == nil; i++ {
		err = ReadFile(r.ctx, r.Mounts, scan.Files[i], func(plain io.Reader) error {
			in := formats.Input{Name: scan.Files[i].Name, Reader: plain, End: lines.ToEnd}
			_, err := formats.NewDecoder(request).Decode(in, func(b *batch.Batch) error {
				for k, v := range b.Vectors {
					filled[keys[k].Name] = filled[keys[k].Name] || len(v.Nulls) == 0 || slices.Contains(v.Nulls, false)
				}
				return count(&good, b.Len)
			})
			return err
		})
	}
	return keys.Where(func(key batch.Column) bool { return bad >= good || !filled[key.Name] })
}

// adjustPartitions applies --partition-by to an output's format. On standard output, the columns stay in the rows.
func (r *run) adjustPartitions(path string, format formats.Spec) formats.Spec {
	if path == plan.Standard {
		format.PartitionBy = nil
	} else if len(r.PartitionBy) > 0 {
		format.PartitionBy = r.PartitionBy
	}
	return format
}
