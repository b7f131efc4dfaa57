package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// formatWorkloads run locations on the same two tables in other formats and codecs.
var formatWorkloads = []workload{
	inFormat("csv", "csv", 2),
	inFormat("gzip", "tsv.gz", 1),
	inFormat("zstd", "tsv.zst", 1),
	byDuckDB("parquet"),
	byDuckDB("jsonl"),
	{
		name: "formats/sequencefile", cluster: plain, data: "str", check: sameBytes,
		derived: []derivation{{"transactions.seq", "$howdah run convert --local $local/transactions.tsv $file --compress snappy --overwrite"}},
		contenders: []contender{
			ours("howdah", "$howdah dfs -text file://$derived/transactions.seq", printed),
			peer("Hadoop", "hdfs dfs -text file://$derived/transactions.seq", printed, beatenBy(3)),
		},
	},
}

// inFormat races on the data set of a name, whose files have an extension. howdah should be lead times as fast as the rest.
func inFormat(data, extension string, lead float64) workload {
	return onFiles(data, data, "$in/users."+extension+" $in/transactions."+extension, lead)
}

// byDuckDB races on base as DuckDB writes it in a format, so that the files are not made to suit howdah.
func byDuckDB(extension string) workload {
	w := onFiles(extension, "base", "$derived/users."+extension+" $derived/transactions."+extension, 1)
	w.contenders[0].forms[0] += " --bind product_id=product,user_id=buyer,transaction_id=id,purchase_amount=amount,item_description=item"
	for _, table := range []string{"users", "transactions"} {
		w.derived = append(w.derived, derivation{table + "." + extension, python + "duckdb copy-" + table + " $file " + localShop})
	}
	return w
}

func onFiles(name, data, files string, lead float64) workload {
	return workload{name: "formats/" + name, data: data, contenders: withRivals("locations $out "+files, lead,
		ours("howdah", "$howdah run locations "+files+" $out --local", onDisk))}
}

// A derivation is a file in $derived, and the command line that makes it as $file.
type derivation struct{ name, command string }

func (b *bench) derivedDir(w workload) string { return b.datasets[w.data] + ".derived" }

// derive makes the workload's files that are not there yet, and returns the paths of all.
func (b *bench) derive(ctx context.Context, w workload) (paths []string, err error) {
	for _, d := range w.derived {
		path, partial := filepath.Join(b.derivedDir(w), d.name), "partial-"+d.name
		if paths = append(paths, path); exists(path) {
			continue
		}
		if err := os.MkdirAll(b.derivedDir(w), 0o750); err != nil {
			return nil, err
		}
		if err := run(b.command(ctx, w, onDisk, strings.Replace(d.command, "$file", "$derived/"+partial, 1))); err != nil {
			return nil, err
		}
		if err := os.Rename(filepath.Join(b.derivedDir(w), partial), path); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
