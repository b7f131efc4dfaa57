package spill

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func create(t *testing.T, tmp string) (*Dir, *File) {
	t.Helper()
	dir := NewDir(tmp)
	t.Cleanup(dir.Close)
	f, err := dir.Create()
	if err != nil {
		t.Fatal(err)
	}
	return dir, f
}

func TestBlocksComeBackAndLeaveNoName(t *testing.T) {
	tmp := t.TempDir()
	dir, f := create(t, tmp)
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			block := bytes.Repeat([]byte{byte(i), 'x'}, 1000*i)
			ref, err := f.Append(block)
			if err != nil {
				t.Error(err)
			}
			if got, err := f.Read(ref, make([]byte, 5000)); err != nil || !bytes.Equal(got, block) || ref.Len() != len(block) {
				t.Errorf("block %d: %d bytes, %v", i, len(got), err)
			}
		})
	}
	group.Wait()
	if names, err := os.ReadDir(tmp); err != nil || len(names) != 0 {
		t.Errorf("the directory holds %v, %v", names, err)
	}
	if n := dir.Written(); n == 0 || n > 38_000 {
		t.Errorf("%d bytes written, of 380,000", n)
	}
	dir.Close()
	if _, err := f.Append([]byte("x")); err == nil {
		t.Error("the file outlived its Dir")
	}
}

func TestDamageIsFound(t *testing.T) {
	_, f := create(t, t.TempDir())
	ref, err := f.Append([]byte("some rows"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := f.file.WriteAt([]byte("X"), 5); err != nil {
		t.Fatal(err)
	}
	if _, err := f.Read(ref, nil); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("got %v", err)
	}
}

func TestMissingDirectoryIsNamed(t *testing.T) {
	tmp := filepath.Join(t.TempDir(), "absent")
	if _, err := NewDir(tmp).Create(); err == nil || !strings.Contains(err.Error(), tmp+" (--tmp") {
		t.Errorf("got %v", err)
	}
}

func TestCompressionPausesForNoiseAndResumes(t *testing.T) {
	const size = 1000
	dir, f := create(t, t.TempDir())
	noise := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for i := range 40 {
		block := noise
		if i > 0 {
			block = bytes.Repeat([]byte{byte(i)}, size)
		}
		ref, err := f.Append(block)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := f.Read(ref, nil); err != nil || !bytes.Equal(got, block) {
			t.Fatalf("block %d: %d bytes, %v", i, len(got), err)
		}
	}
	if n := dir.Written(); n < 16*size || n > 19*size {
		t.Errorf("%d bytes written: want 16 blocks as they are, and the rest compressed", n)
	}
}
