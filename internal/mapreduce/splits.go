package mapreduce

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"sort"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/howdah-hadoop/howdah/hdfsio"
	"github.com/howdah-hadoop/howdah/internal/java"
)

const (
	linesFile = "job.lines"
	mostHosts = 3
)

func (s Split) bytes() (n int64) {
	for _, r := range s.Ranges {
		n += r.End - r.Start
	}
	return n
}

// stageSplits writes the split files and returns those that the ApplicationMaster reads.
func (r *run) stageSplits(ctx context.Context) ([]resource, error) {
	blocks, err := r.locate(ctx, r.job.Splits)
	if err != nil {
		return nil, err
	}
	files := encodeSplits(r.job.Splits, blocks, r.dir.child(linesFile).uri())
	resources := make([]resource, 2)
	group, ctx := errgroup.WithContext(ctx)
	for i, name := range []string{"job.split", "job.splitmetainfo"} {
		group.Go(func() (err error) {
			resources[i], err = r.put(ctx, name, bytes.NewReader(files[name]))
			resources[i].link = "jobSubmitDir/" + name
			return err
		})
	}
	if lines := files[linesFile]; len(lines) > 0 {
		group.Go(func() error { _, err := r.put(ctx, linesFile, bytes.NewReader(lines)); return err })
	}
	return resources, group.Wait()
}

// locate returns the blocks of each file, by its URI. Of a split with many ranges only the largest few count.
func (c *Client) locate(ctx context.Context, splits []Split) (map[string][]hdfsio.Block, error) {
	const mostRanges = 8
	var files []hdfsio.File
	blocks := map[string][]hdfsio.Block{}
	for _, split := range splits {
		ranges := split.Ranges
		if len(ranges) > mostRanges {
			largestFirst := func(a, b hdfsio.Split) int { return cmp.Compare(b.End-b.Start, a.End-a.Start) }
			ranges = slices.SortedFunc(slices.Values(ranges), largestFirst)[:mostRanges]
		}
		for _, r := range ranges {
			if _, seen := blocks[r.File.URI]; !seen {
				blocks[r.File.URI], files = nil, append(files, r.File)
			}
		}
	}
	found := make([][]hdfsio.Block, len(files))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelCalls)
	for i, file := range files {
		group.Go(func() (err error) { found[i], err = c.mounts.Hosts(ctx, file); return err })
	}
	err := group.Wait()
	for i, file := range files {
		blocks[file.URI] = found[i]
	}
	return blocks, err
}

// hosts returns the hosts that hold most of the split's bytes.
func (s Split) hosts(blocks map[string][]hdfsio.Block) []string {
	held := map[string]int64{}
	for _, r := range s.Ranges {
		all := blocks[r.File.URI]
		first := sort.Search(len(all), func(i int) bool { return all[i].Offset+all[i].Length > r.Start })
		for i := first; i < len(all) && all[i].Offset < r.End; i++ {
			for _, host := range all[i].Hosts {
				held[host] += min(r.End, all[i].Offset+all[i].Length) - max(r.Start, all[i].Offset)
			}
		}
	}
	hosts := slices.SortedFunc(maps.Keys(held), func(a, b string) int {
		return cmp.Or(cmp.Compare(held[b], held[a]), strings.Compare(a, b))
	})
	return hosts[:min(len(hosts), mostHosts)]
}

// encodeSplits returns the split files by name.
//
//	job.split          "SPL", int32 1; for each map: class, URI, int64 start, int64 length
//	job.splitmetainfo  "META-SPL", 1, count; for each map: count, hosts, offset in job.split, bytes of input
//	job.lines          the Line of each map that has one
//
// The ApplicationMaster reads only the second and a task only the first, so a map can be placed near its data
// while the JVM reads no more than its line.
func encodeSplits(splits []Split, blocks map[string][]hdfsio.Block, linesURI string) map[string][]byte {
	var lines []byte
	entries := []byte("SPL\x00\x00\x00\x01")
	meta := java.AppendVint([]byte("META-SPL\x01"), len(splits))
	for _, split := range splits {
		var uri string
		var start, end int64
		if split.Line == nil {
			uri, start, end = split.Ranges[0].File.URI, split.Ranges[0].Start, split.Ranges[0].End
		} else {
			// Hadoop's reader skips through the first line end unless it starts at 0, and reads a line that starts at its end.
			uri, start = linesURI, int64(max(len(lines)-1, 0))
			lines = append(append(lines, split.Line...), '\n')
			end = int64(len(lines) - 1)
		}
		hosts := split.hosts(blocks)
		meta = java.AppendVint(meta, len(hosts))
		for _, host := range hosts {
			meta = java.AppendText(meta, host)
		}
		meta = java.AppendVint(java.AppendVint(meta, len(entries)), split.bytes())
		entries = java.AppendText(java.AppendText(entries, "org.apache.hadoop.mapred.FileSplit"), uri)
		entries = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(entries, uint64(start)), uint64(end-start))
	}
	return map[string][]byte{"job.split": entries, "job.splitmetainfo": meta, linesFile: lines}
}
