// Package sandbox runs a job on rows that are given in memory, and returns what it wrote. Every path of the job is
// moved into a temporary directory, and no Hadoop configuration is read.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/howdah-hadoop/howdah/hdfsio"
	"github.com/howdah-hadoop/howdah/internal/batch"
	"github.com/howdah-hadoop/howdah/internal/formats"
	"github.com/howdah-hadoop/howdah/internal/hadoop"
	"github.com/howdah-hadoop/howdah/internal/hadoop/conf"
	"github.com/howdah-hadoop/howdah/internal/plan"
	"github.com/howdah-hadoop/howdah/internal/runner"
)

// Source returns the content of an input, given the format in which the job reads it.
type Source func(formats.Spec) ([]byte, error)

// Outcome is what a job left behind.
type Outcome struct {
	Stats runner.Stats
	// Sinks holds the results by their paths in the job.
	Sinks map[string]*Table
	// Trap has the columns row and reason.
	Trap *Table
}

// box is one run's directory.
type box struct {
	dir     string
	sources map[string]Source
	// files holds the file of each source that has been written.
	files map[string]string
	sinks map[string]sink
}

// sink is a write. The runner settles its format after binding, so op is read only once the job has run.
type sink struct {
	op      *plan.Write
	columns batch.Schema
}

// Run runs a job, using its draft up. sources holds the inputs and side files by their paths in the job. The options'
// Mounts and Tmp are replaced, and any Trap stands for one in the sandbox.
func Run(ctx context.Context, draft *plan.Draft, sources map[string]Source, options runner.Options) (*Outcome, error) {
	if err := checkSources(draft, sources); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "howdah-sandbox-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	b := &box{dir: dir, sources: sources, files: map[string]string{}, sinks: map[string]sink{}}
	outcome, err := b.run(ctx, draft, options)
	if err != nil {
		return nil, errors.New(b.names().Replace(err.Error()))
	}
	return outcome, nil
}

func checkSources(draft *plan.Draft, sources map[string]Source) error {
	inputs := draft.Inputs()
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if !slices.ContainsFunc(inputs, func(input string) bool { return input == name || slices.Contains(strings.Split(input, ","), name) }) {
			return fmt.Errorf("the job does not read %q; it reads %q", name, inputs)
		}
	}
	for _, input := range inputs { // in a cascade, another flow may write it
		if sources[input] == nil && len(draft.Steps) == 1 && !strings.Contains(input, ",") {
			return fmt.Errorf("the job reads %q, which is no source", input)
		}
	}
	return nil
}

func (b *box) run(ctx context.Context, draft *plan.Draft, options runner.Options) (_ *Outcome, err error) {
	if err := b.moveIn(draft); err != nil {
		return nil, err
	}
	options.Mounts, options.Tmp = hdfsio.New(&hadoop.Cluster{Conf: conf.New()}, hdfsio.Local), b.dir
	defer options.Mounts.Close()
	if options.Trap != "" {
		options.Trap = b.dir + "/trap"
	}
	outcome := &Outcome{Sinks: map[string]*Table{}}
	if outcome.Stats, err = runner.Run(ctx, draft, options); err != nil {
		return nil, err
	}
	for name, s := range b.sinks {
		if outcome.Sinks[name], err = b.readSink(ctx, options.Mounts, s); err != nil {
			return nil, err
		}
	}
	if options.Trap != "" {
		outcome.Trap, err = b.readTrap(ctx, options.Mounts, options.Trap)
	}
	return outcome, err
}

// moveIn changes every path of a job to one in the box.
func (b *box) moveIn(draft *plan.Draft) (err error) {
	for i, side := range draft.SideFiles {
		if draft.SideFiles[i].Path, err = b.input(side.Path, formats.Spec{Separator: '\t'}); err != nil {
			return err
		}
	}
	for _, step := range draft.Steps {
		for i, read := range step.Reads { // these only put a cascade in order
			parts := strings.Split(read, ",")
			for j := range parts {
				parts[j] = b.place(parts[j])
			}
			step.Reads[i] = strings.Join(parts, ",")
		}
		for i, write := range step.Writes {
			step.Writes[i] = b.place(write)
		}
		for i, bind := range step.Sinks {
			step.Sinks[i] = func(binder *plan.Binder) (*plan.Node, error) { return b.bind(binder, bind) }
		}
	}
	return nil
}

func (b *box) bind(binder *plan.Binder, bind func(*plan.Binder) (*plan.Node, error)) (*plan.Node, error) {
	infer := binder.Infer
	defer func() { binder.Infer = infer }()
	binder.Infer = func(name string, format formats.Spec) (batch.Schema, error) {
		moved, err := b.input(name, format)
		if err != nil {
			return nil, err
		}
		return infer(moved, format)
	}
	last, err := bind(binder)
	if err != nil {
		return nil, err
	}
	for _, n := range last.Ancestry() {
		switch op := n.Op.(type) {
		case *plan.Scan:
			if op.Path, err = b.input(op.Path, op.Format); err != nil {
				return nil, err
			}
		case *plan.Pass:
			if op.Kind == plan.Checkpoint {
				op.Path = b.place(op.Path)
			}
		case *plan.Write:
			b.sinks[op.Path], op.Path = sink{op, n.Inputs[0].Schema.Select(op.Columns)}, b.place(op.Path)
		}
	}
	return last, nil
}

// place returns where a path lies in the box. One that lies there already stays.
func (b *box) place(name string) string {
	if strings.HasPrefix(name, b.dir) {
		return name
	}
	return b.dir + "/files" + path.Clean("/"+name)
}

// input returns where an input lies in the box, and writes the sources that it names.
func (b *box) input(name string, format formats.Spec) (string, error) {
	parts := []string{name}
	if b.sources[name] == nil {
		parts = strings.Split(name, ",")
	}
	for i, part := range parts {
		if b.sources[part] != nil && b.files[part] == "" {
			if err := b.writeSource(part, format); err != nil {
				return "", fmt.Errorf("source %s: %w", part, err)
			}
		}
		parts[i] = cmp.Or(b.files[part], b.place(part))
	}
	return strings.Join(parts, ","), nil
}

// writeSource names the file by its rank, since a source's name may be a glob or end in a codec's extension.
func (b *box) writeSource(name string, format formats.Spec) error {
	content, err := b.sources[name](format)
	if err != nil {
		return err
	}
	b.files[name] = fmt.Sprintf("%s/source-%06d", b.dir, slices.Index(slices.Sorted(maps.Keys(b.sources)), name))
	if format.Kind.HasTypes() {
		b.files[name] += ".jsonl" // which stands in for the binary formats
	}
	return os.WriteFile(b.files[name], content, 0o600)
}

// names turns the box's paths back into the job's.
func (b *box) names() *strings.Replacer {
	var pairs []string
	for name, file := range b.files {
		pairs = append(pairs, "file://"+file, name, file, name)
	}
	return strings.NewReplacer(append(pairs, b.dir+"/files/", "")...)
}
