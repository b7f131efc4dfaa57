// Package progress draws one line on a terminal that says how far a long piece of work has come.
package progress

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	quickWork = 500 * time.Millisecond // work that ends sooner shows nothing
	interval  = 200 * time.Millisecond
	rateSpan  = 5 * time.Second // the rate is the mean over this much of the recent past
)

// Start shows the bytes done, the rate and the time left on w until stop is called, which wipes the line.
// It shows nothing unless w is a terminal. read is called from another goroutine, never after stop has returned;
// a total of zero or less means that it is unknown. stop may be called more than once.
func Start(w io.Writer, label string, read func() (done, total int64)) (stop func()) {
	width := Terminal(w)
	if width == nil {
		return func() {}
	}
	return start(w, label, read, width)
}

func start(w io.Writer, label string, read func() (done, total int64), width func() int) (stop func()) {
	quit := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		done, _ := read()
		recent := history{{time.Now(), done}}
		drawn := false
		for wait := quickWork; ; wait = interval {
			select {
			case <-quit:
				if drawn {
					_, _ = io.WriteString(w, Wipe)
				}
				return
			case now := <-time.After(wait):
				done, total := read()
				rate := recent.add(sample{now, done})
				_, _ = io.WriteString(w, Wipe+Fit(line(label, done, total, rate), width()))
				drawn = true
			}
		}
	})
	return sync.OnceFunc(func() {
		close(quit)
		drawing.Wait()
	})
}

type sample struct {
	at   time.Time
	done int64
}

type history []sample

// add records a sample and returns the recent rate in bytes per second.
func (h *history) add(s sample) float64 {
	for len(*h) > 1 && s.at.Sub((*h)[0].at) > rateSpan {
		*h = (*h)[1:]
	}
	first := (*h)[0]
	*h = append(*h, s)
	return max(0, float64(s.done-first.done)/s.at.Sub(first.at).Seconds())
}

func line(label string, done, total int64, rate float64) string {
	fields := []string{label, size(done)}
	if total > 0 {
		done = min(done, total)
		fields = []string{label, fmt.Sprintf("%3d%%", int(100*float64(done)/float64(total))), size(done) + " of " + size(total)}
	}
	fields = append(fields, size(int64(rate))+"/s")
	if done < total && rate >= 1 {
		seconds := min(float64(total-done)/rate+1, 1e9)
		fields = append(fields, (time.Duration(seconds)*time.Second).String()+" left")
	}
	return strings.Join(fields, "  ")
}

func size(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }
