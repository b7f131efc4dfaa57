package progress

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// show runs the display for a span of fake time over work that advances by 1 MiB a second.
func show(t *testing.T, span time.Duration, total int64, width int) []string {
	t.Helper()
	var screen strings.Builder
	synctest.Test(t, func(*testing.T) {
		began := time.Now()
		stop := start(&screen, "put", func() (int64, int64) {
			return int64(time.Since(began).Seconds() * (1 << 20)), total
		}, func() int { return width })
		time.Sleep(span)
		stop()
		stop()
	})
	return strings.Split(screen.String(), Wipe)
}

func TestLastLineIsShownThenWiped(t *testing.T) {
	for _, c := range []struct {
		total int64
		width int
		want  string
	}{
		{100 << 20, 80, "put   12%  12 MiB of 100 MiB  1.0 MiB/s  1m28s left"},
		{100 << 20, 10, "put   12%"},
		{0, 80, "put  12 MiB  1.0 MiB/s"},
		{1 << 20, 80, "put  100%  1.0 MiB of 1.0 MiB  1.0 MiB/s"},
	} {
		lines := show(t, 12200*time.Millisecond, c.total, c.width)
		if got := lines[len(lines)-2]; got != c.want {
			t.Errorf("last line is %q, want %q", got, c.want)
		}
		if left := lines[len(lines)-1]; left != "" {
			t.Errorf("%q is left on the screen", left)
		}
	}
}

func TestQuickWorkShowsNothing(t *testing.T) {
	if lines := show(t, quickWork/2, 1<<20, 80); len(lines) != 1 || lines[0] != "" {
		t.Errorf("showed %q", lines)
	}
}

func TestNothingOffATerminal(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(*testing.T) {
		stop := Start(log, "put", func() (int64, int64) { return 1, 2 })
		time.Sleep(time.Minute)
		stop()
	})
	if err := log.Close(); err != nil {
		t.Fatal(err)
	}
	if written, err := os.ReadFile(log.Name()); err != nil || len(written) > 0 {
		t.Errorf("wrote %q, %v", written, err)
	}
}
