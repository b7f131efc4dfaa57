package mapreduce

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/howdah-hadoop/howdah/internal/progress"
)

const (
	// logEvery spaces the progress lines where they cannot be redrawn.
	logEvery = 30 * time.Second
	// patience is how long a job may wait for its first container before the user is told why.
	patience = 20 * time.Second
)

// Board shows the jobs of one run: a line with each one's id and tracking URL, then their progress. A terminal
// gets one line that is redrawn.
type Board struct {
	out   io.Writer
	width func() int // nil where a line cannot be redrawn

	mu      sync.Mutex
	running []*entry
	drawn   bool
}

type entry struct {
	label, text     string
	started, logged time.Time
	explained       bool
}

// NewBoard returns a board that writes to out.
func NewBoard(out io.Writer) *Board {
	return &Board{out: out, width: progress.Terminal(out)}
}

// Watch returns a function for Job.Watch. Several jobs may use theirs at once.
func (b *Board) Watch(label string) func(Status) {
	e := &entry{label: label}
	return func(status Status) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.update(e, status)
		b.redraw()
	}
}

func (b *Board) update(e *entry, status Status) {
	now := time.Now()
	if e.started.IsZero() {
		e.started, e.logged = now, now
		b.running = append(b.running, e)
		b.println(e, strings.TrimSpace(status.ID+" "+status.TrackingURL))
	}
	e.text = status.progress()
	switch {
	case status.Ended():
		b.running = slices.DeleteFunc(b.running, func(other *entry) bool { return other == e })
		if status.State == Succeeded {
			b.println(e, fmt.Sprintf("%s in %.1fs", e.text, now.Sub(e.started).Seconds()))
		}
	case status.State == Waiting && !e.explained && status.Diagnostics != "" && now.Sub(e.started) > patience:
		e.explained = true
		b.println(e, "still waiting: "+status.Diagnostics)
	case b.width == nil && now.Sub(e.logged) > logEvery:
		e.logged = now
		b.println(e, e.text)
	}
}

func (s Status) progress() string {
	if s.State == Waiting {
		return "waiting in queue " + s.Queue
	}
	text := fmt.Sprintf("maps %d/%d", s.Maps.Done, s.Maps.Total)
	if s.Reducers.Total > 0 {
		text += fmt.Sprintf(", reducers %d/%d", s.Reducers.Done, s.Reducers.Total)
	}
	if s.State == Running {
		text += fmt.Sprintf(" (%.0f%%)", 100*s.Progress)
	}
	return text
}

// The board is a courtesy: a job does not fail because standard error is closed.
func (b *Board) write(text string) { _, _ = io.WriteString(b.out, text) }

func (b *Board) println(e *entry, text string) {
	b.erase()
	b.write(e.label + ": " + text + "\n")
}

func (b *Board) erase() {
	if b.drawn {
		b.write(progress.Wipe)
		b.drawn = false
	}
}

func (b *Board) redraw() {
	b.erase()
	if b.width == nil || len(b.running) == 0 {
		return
	}
	parts := make([]string, len(b.running))
	for i, e := range b.running {
		parts[i] = e.label + ": " + e.text
	}
	b.write(progress.Fit(strings.Join(parts, "; "), b.width()))
	b.drawn = true
}
