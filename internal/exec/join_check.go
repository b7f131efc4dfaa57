package exec

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/howdah-hadoop/howdah/internal/batch"
)

// sampledKeys is how many probing keys are remembered until the first match.
const sampledKeys = 4096

// keySample maps keys, tidied, to how they were spelt.
type keySample map[string]string

// spellings returns a row's key with the spaces and quotes around its parts removed and 7.0 as 7, and as it is.
func spellings(vectors []*batch.Vector, row int) (tidy, raw string) {
	var tidyParts, rawParts []string
	for _, v := range vectors {
		text := v.AppendText(nil, row)
		rawParts = append(rawParts, batch.Quote(text))
		if text = bytes.TrimSpace(bytes.Trim(bytes.TrimSpace(text), `"'`)); len(text) == 0 {
			return "", ""
		}
		if n, err := strconv.ParseFloat(string(text), 64); err == nil && bytes.ContainsRune(text, '.') && n == math.Trunc(n) {
			text = strconv.AppendFloat(nil, n, 'f', 0, 64) // as a spreadsheet or pandas respells a whole number
		}
		tidyParts = append(tidyParts, string(text))
	}
	return strings.Join(tidyParts, "\t"), strings.Join(rawParts, ", ")
}

// sampleKeys remembers some probing keys, until there has been a match.
func (j *joiner) sampleKeys(keys []*batch.Vector, rows int) {
	if j.anyMatch.Load() || j.sampled.Load() || !slices.ContainsFunc(keys, func(v *batch.Vector) bool { return v.Type.Kind == batch.Text }) {
		return
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	// After the first batch, a row or so of each keeps the sample wide and its cost low.
	step := 1 + batch.Bit(j.unmatched != nil)*batch.Rows/4
	if j.unmatched == nil {
		j.unmatched = keySample{}
	}
	for row := 0; row < rows; row += step {
		if tidy, raw := spellings(keys, row); tidy != "" {
			j.unmatched[tidy] = raw
		}
	}
	j.sampled.Store(len(j.unmatched) >= sampledKeys)
}

// findNearMiss looks, while nothing has matched, for a built key that would have without its padding or quotes.
func (j *joiner) findNearMiss(t *joinTable) {
	key := batch.New(j.in(j.op.Build).Select(j.op.Keys[j.op.Build]))
	var space batch.Unpacker
	for row := 1; row < t.index.Len() && len(j.unmatched) > 0 && !j.anyMatch.Load() && j.nearMiss.Load() == nil; row++ {
		if t.index.IsNull(row) {
			continue
		}
		t.index.Unpack(key.Vectors, row, row+1, &space)
		var sides [2]string
		tidy, raw := spellings(key.Vectors, 0)
		if sides[j.op.Build], sides[j.op.Probe()] = raw, j.unmatched[tidy]; j.unmatched[tidy] != "" {
			j.nearMiss.Store(&sides)
		}
	}
}

// reportMatches raises a doubt if no key matched, though there was a near miss.
func (j *joiner) reportMatches() {
	about := fmt.Sprint(j.node.Site, j.op.Keys)
	if j.anyMatch.Load() {
		j.report.doubt(about, Doubt{Cleared: true})
	} else if sides := j.nearMiss.Load(); sides != nil {
		j.report.doubt(about, Doubt{Error: fmt.Sprintf(
			"no key of the join matches, but some would once trimmed or unquoted: %s is %s where %s is %s; "+
				"try --trim, or for a whole number with a point, declare both columns int (%s)",
			j.op.KeyNames(0), sides[0], j.op.KeyNames(1), sides[1], j.node.Site)})
	}
}
