package jobcmd

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/howdah-hadoop/howdah/internal/cli"
	"github.com/howdah-hadoop/howdah/internal/plan"
	"github.com/howdah-hadoop/howdah/internal/runner"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// checkStatsApart refuses a --stats file that would replace some of the job's data, or be read as rows among it.
func (c *Call) checkStatsApart(ctx context.Context, draft *plan.Draft) error {
	if c.stats == "" || c.stats == plan.Standard {
		return nil
	}
	file, err := filepath.Abs(c.stats)
	if err != nil {
		return err
	}
	inputs, outputs := draft.Inputs(), append(draft.Outputs(), c.Trap)
	for i, path := range slices.Concat(inputs, outputs) {
		role, glob := "input", path
		if i >= len(inputs) {
			role, glob = "output", vfs.Literal(path)
		}
		if path == "" || path == plan.Standard {
			continue
		}
		if overlaps, err := c.Mounts.Feeds(ctx, "file://"+file, glob); err != nil {
			return fmt.Errorf("%s %s: %w", role, path, err)
		} else if overlaps {
			return cli.Usagef("--stats %s overlaps the %s %s: choose a path apart from the job's data", c.stats, role, path)
		}
	}
	return nil
}

func (c *Call) writeStats(stats runner.Stats) error {
	text, err := json.Marshal(stats, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	if text = append(text, '\n'); c.stats == plan.Standard {
		_, err = c.Stdout.Write(text)
		return err
	}
	return os.WriteFile(c.stats, text, 0o666)
}
