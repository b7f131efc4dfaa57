// Package dataset generates the benchmark's data. The same name and scale always give the same bytes.
package dataset

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/howdah-hadoop/howdah/internal/codec"
)

// Names lists the data sets.
var Names = []string{
	"tiny", "base", "wide", "str", "jeans", "text", "files", "events", "many-files", "base-tenfold", "text-tenfold", "csv", "gzip", "zstd",
	"h2o-groups", "h2o-joins",
}

// A table is one file of a data set.
type table struct {
	file string
	rows int
	row  func(line []byte, i int) []byte // appends row i, without its line end; called in order
}

func tablesOf(name string, scale float64) ([]table, error) {
	scaled := func(n float64) int { return max(1, int(n*scale)) }
	r := random{rand.New(rand.NewPCG(2012, 11))} //nolint:gosec // The data must be repeatable.
	base := shop{scaled(1e6), scaled(20e6), scaled(1e5), 200, appendInt}
	switch name {
	case "tiny":
		return tinyShop(), nil
	case "base":
		return base.tables(r), nil
	case "csv":
		return asCSV(base.tables(r)), nil
	case "gzip":
		return compressed(base.tables(r), ".gz"), nil
	case "zstd":
		return compressed(base.tables(r), ".zst"), nil
	case "wide":
		return shop{scaled(10e6), scaled(20e6), scaled(1e6), 20000, appendInt}.tables(r), nil
	case "str":
		return shop{scaled(1e6), scaled(10e6), scaled(1e5), 200, appendTextID}.tables(r), nil
	case "jeans":
		return []table{orders(r, scaled(8e6))}, nil
	case "text":
		return []table{prose(r, scaled(15e6), scaled(5e5))}, nil
	case "files":
		return smallFiles(r, scaled(2000)), nil
	case "many-files":
		return smallFiles(r, scaled(50000)), nil
	case "events":
		return events(r, scaled(10e6)), nil
	case "h2o-groups":
		return []table{h2oGroups(r, scaled(16e6))}, nil
	case "h2o-joins":
		return h2oJoins(r, scaled(8e6)), nil
	case "base-tenfold", "text-tenfold":
		return tablesOf(strings.TrimSuffix(name, "-tenfold"), 10*scale)
	}
	return nil, fmt.Errorf("there is no data set %q; there are %v", name, Names)
}

// Ensure returns the directory under root that holds a data set, and generates it if it is not there yet.
// The scale multiplies the numbers of rows and keys.
func Ensure(root, name string, scale float64) (string, error) {
	dir := filepath.Join(root, name)
	if scale != 1 && name != "tiny" {
		dir += fmt.Sprintf("-x%g", scale)
	}
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	tables, err := tablesOf(name, scale)
	if err != nil {
		return "", err
	}
	partial := dir + ".partial"
	if err := os.MkdirAll(partial, 0o750); err != nil {
		return "", err
	}
	for _, t := range tables {
		if err := t.write(partial); err != nil {
			return "", err
		}
	}
	return dir, os.Rename(partial, dir)
}

func (t table) write(dir string) error {
	f, err := os.Create(filepath.Join(dir, t.file))
	if err != nil {
		return err
	}
	var stream io.WriteCloser = f
	if c := codec.ForFile(t.file); c != nil {
		defer f.Close()
		if stream, err = c.NewWriter(f); err != nil {
			return err
		}
	}
	w := bufio.NewWriterSize(stream, 1<<20)
	for i := range t.rows {
		if _, err := w.Write(append(t.row(w.AvailableBuffer(), i), '\n')); err != nil {
			break // Flush reports it.
		}
	}
	return errors.Join(w.Flush(), stream.Close())
}

type random struct{ *rand.Rand }

// zipf returns a source of ranks below n, in which rank k turns up in proportion to about 1/(k+1).
func (r random) zipf(n int) func() int {
	span := math.Log(float64(n + 1))
	return func() int { return min(int(math.Exp(r.Float64()*span)), n) - 1 }
}

// word returns n letters that can be pronounced.
func (r random) word(n int) string {
	letters := [2]string{"bcdfghjklmnprstvwz", "aeiouy"}
	word, first := make([]byte, n), r.IntN(2)
	for i := range word {
		from := letters[(first+i)%2]
		word[i] = from[r.IntN(len(from))]
	}
	return string(word)
}

func (r random) pick(from []string) string { return from[r.IntN(len(from))] }

// list returns n values of next.
func list(n int, next func(i int) string) []string {
	values := make([]string, n)
	for i := range values {
		values[i] = next(i)
	}
	return values
}
