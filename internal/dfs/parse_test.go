package dfs

import (
	"io/fs"
	"math"
	"testing"

	"github.com/howdah-hadoop/howdah/internal/vfs"
)

func TestSizesForPeople(t *testing.T) {
	for n, want := range map[int64]string{
		0: "0", 1023: "1023", 2048: "2 K", 3893: "3.8 K", 1280: "1.3 K", 1<<20 - 1: "1.0 M", 1<<20 + 1: "1.0 M",
		-1536: "-1.5 K", 5 << 40: "5 T", math.MaxInt64: "8.0 E", math.MinInt64: "-8 E",
	} {
		if got := sizeText(n, true); got != want {
			t.Errorf("%d is %q, want %q", n, got, want)
		}
	}
}

func TestModeChanges(t *testing.T) {
	for _, c := range []struct {
		change string
		from   fs.FileMode
		want   string
	}{
		{"640", 0o777 | fs.ModeSticky, "rw-r-----"},
		{"1776", 0, "rwxrwxrwT"},
		{"u+x,go-r", 0o644, "rwx------"},
		{"+t", 0o755, "rwxr-xr-t"},
		{"a+X", 0o644, "rw-r--r--"},
		{"a+X", 0o744, "rwxr-xr-x"},
		{"go=rX", 0o600 | fs.ModeDir, "rw-r-xr-x"},
	} {
		if change, ok := parseMode(c.change); !ok || permString(change.apply(c.from)) != c.want {
			t.Errorf("%s on %v gives %s, %v; want %s", c.change, c.from, permString(change.apply(c.from)), ok, c.want)
		}
	}
}

func FuzzMode(f *testing.F) {
	for _, seed := range []string{"640", "1777", "u+x,go-r", "a=rX", "+t", "u+,"} {
		f.Add(seed, uint32(0o644))
	}
	f.Fuzz(func(t *testing.T, text string, bits uint32) {
		change, ok := parseMode(text)
		if dir := vfs.Mode(bits) | fs.ModeDir; ok && change.apply(change.apply(dir)|fs.ModeDir) != change.apply(dir) {
			t.Errorf("%q changes %v again the second time", text, dir)
		}
	})
}

func FuzzACLEntry(f *testing.F) {
	for _, seed := range []string{"user:bob:rw-", "default:mask::r-x", "OTHER::---", "default:", ":::"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		entry, err := vfs.ParseACLEntry(text, true)
		if err != nil {
			return
		}
		if again, err := vfs.ParseACLEntry(aclLine(entry, nil), true); err != nil || again != entry {
			t.Errorf("%q is %+v, but printed and read again %+v, %v", text, entry, again, err)
		}
	})
}
