package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/howdah-hadoop/howdah/internal/udf"
)

// Draft is what a job's function has declared. Nothing in it has been checked against any data.
type Draft struct {
	// Given holds the arguments' values by name. It is nil when the job is only asked what it takes.
	Given map[string]string

	Name, Summary string
	Examples      []string
	Arguments     []Argument
	Steps         []*Step
	Funcs         []*udf.Func
	Counters      map[string]*atomic.Int64
	SideFiles     []SideFile
	// Calls names each call that made a pipe, and its line.
	Calls []string
	// Err is the first mistake in the declarations, and ArgumentErr the first in the values given.
	Err, ArgumentErr error
}

// Argument is one of a job's own flags.
type Argument struct {
	Name, Help, Default string
	Type                string // as its flag's help shows it
	Aliases             []string
	Required            bool // and so it can also be given by position
}

// Step is one flow of a cascade. Its results appear together.
type Step struct {
	Draft         *Draft
	Reads, Writes []string
	Checkpoints   []string
	Sinks         []func(*Binder) (*Node, error)
}

// Handle is a step that shows none of its fields. A job's author is given one, as a flow.Flow.
type Handle struct{ step *Step }

// Step returns what the handle stands for.
func (h *Handle) Step() *Step { return h.step }

// SideFile is a file that a job's functions use. Load is given its bytes before any of them runs.
type SideFile struct {
	Path string
	Load func(content []byte) error
}

// NewStep adds a flow to the job.
func (d *Draft) NewStep() *Handle {
	step := &Step{Draft: d}
	d.Steps = append(d.Steps, step)
	return &Handle{step}
}

// Fail records a mistake.
func (d *Draft) Fail(err error) { d.Err = cmp.Or(d.Err, err) }

// Inputs lists the paths that the job reads, its side files among them.
func (d *Draft) Inputs() (paths []string) {
	for _, step := range d.Steps {
		paths = append(paths, step.Reads...)
	}
	for _, side := range d.SideFiles {
		paths = append(paths, side.Path)
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// Outputs lists the paths that the job writes, its checkpoints among them.
func (d *Draft) Outputs() (paths []string) {
	for _, step := range d.Steps {
		paths = slices.Concat(paths, step.Writes, step.Checkpoints)
	}
	return paths
}

// Hash tells apart the flows that two builds of a job might declare.
func (d *Draft) Hash() uint64 {
	var text strings.Builder
	fmt.Fprintln(&text, d.Name, d.Calls)
	for _, fn := range d.Funcs {
		fmt.Fprintln(&text, fn.In, fn.Key, fn.Out)
	}
	return xxh3.HashString(text.String())
}

// Bind checks a step against its inputs' columns, and returns its optimised plan.
func (s *Step) Bind(binder *Binder) (Plan, error) {
	var p Plan
	for _, sink := range s.Sinks {
		node, err := sink(binder)
		if err != nil {
			return Plan{}, err
		}
		p.Sinks = append(p.Sinks, node)
	}
	p.optimize()
	return p, nil
}
