package dataset

import (
	"fmt"
	"strconv"
)

// h2oGroups is the group-by table of the H2O db-benchmark: id1, id2, id4 and id5 have 100 values each, and id3 and
// id6 one for every 100 rows. The first three are text.
func h2oGroups(r random, rows int) table {
	const few = 100
	many := max(1, rows/few)
	return withHeader("id1,id2,id3,id4,id5,id6,v1,v2,v3", table{"groups.csv", rows, func(line []byte, _ int) []byte {
		line = fmt.Appendf(line, "id%03d,id%03d,id%010d,", 1+r.IntN(few), 1+r.IntN(few), 1+r.IntN(many))
		for _, values := range [...]int{few, few, many, 5, 15} {
			line = append(appendInt(line, 1+r.IntN(values)), ',')
		}
		return r.appendMeasure(line)
	}})
}

// h2oJoins are that benchmark's join tables. id1 is unique in small, id2 in medium, and id3 in x and big.
// id4 to id6 are the same keys as text.
func h2oJoins(r random, rows int) []table {
	var left, right [3][]int
	for i, keys := range [...]int{rows / 1e6, rows / 1e3, rows} {
		keys = max(10, keys)
		all := r.Perm(keys + keys/10) // Each side has a tenth of its keys to itself.
		left[i], right[i] = all[:keys], all[keys/10:]
	}
	return []table{
		withHeader("id1,id2,id3,id4,id5,id6,v1", keyedTable(r, "x.csv", left[:])),
		withHeader("id1,id4,v2", keyedTable(r, "small.csv", right[:1])),
		withHeader("id1,id2,id4,id5,v2", keyedTable(r, "medium.csv", right[:2])),
		withHeader("id1,id2,id3,id4,id5,id6,v2", keyedTable(r, "big.csv", right[:])),
	}
}

// keyedTable has a row for each of the last set of keys, in an order of its own, with a random key from each other set.
func keyedTable(r random, file string, keys [][]int) table {
	last := len(keys) - 1
	order, ids := r.Perm(len(keys[last])), make([]int, len(keys))
	return table{file, len(order), func(line []byte, i int) []byte {
		for column, from := range keys[:last] {
			ids[column] = from[r.IntN(len(from))]
		}
		ids[last] = keys[last][order[i]]
		for _, prefix := range [...]string{"", "id"} {
			for _, id := range ids {
				line = append(appendInt(append(line, prefix...), id+1), ',')
			}
		}
		return r.appendMeasure(line)
	}}
}

// appendMeasure appends a number below 100 with up to six decimals. It is never whole or below 0.001, because
// engines spell those in different ways.
func (r random) appendMeasure(line []byte) []byte {
	for {
		if millionths := r.IntN(100e6); millionths >= 1000 && millionths%1e6 != 0 {
			return strconv.AppendFloat(line, float64(millionths)/1e6, 'f', -1, 64)
		}
	}
}

func withHeader(names string, t table) table {
	return table{t.file, t.rows + 1, func(line []byte, i int) []byte {
		if i == 0 {
			return append(line, names...)
		}
		return t.row(line, i-1)
	}}
}
