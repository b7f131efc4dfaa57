package mapreduce

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/howdah-hadoop/howdah/internal/interrupt"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// reuse returns the cluster's copy of a local file, and uploads it only if there is none with its content.
func (c *Client) reuse(ctx context.Context, local string) (resource, error) {
	c.reusing.Lock()
	defer c.reusing.Unlock()
	if r, ok := c.reused[local]; ok {
		return r, nil
	}
	file, err := os.Open(local)
	if err != nil {
		return resource{}, err
	}
	defer file.Close()
	name, hash := safeName(filepath.Base(local)), sha256.New()
	if _, err := io.Copy(hash, io.MultiReader(strings.NewReader(name+"/"), file)); err != nil {
		return resource{}, err
	}
	cache, err := c.privateDirectory(ctx, ".howdah-cache")
	if err != nil {
		return resource{}, err
	}
	entry := cache.child(hex.EncodeToString(hash.Sum(nil)[:16]))
	if attributes, ok := entry.fsys.(vfs.Attributes); ok {
		_ = attributes.Chtimes(ctx, entry.path, time.Time{}, time.Now()) // marks it as in use, if it is there
	}
	r, err := entry.stat(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		cache.prune(ctx)
		if err = entry.fill(ctx, name, file); err == nil {
			r, err = entry.stat(ctx, name)
		}
	}
	if err == nil {
		c.reused[local] = r
	}
	return r, err
}

// fill makes the directory appear with its one file. When two clients race, the first one's copy stays untouched.
func (d *directory) fill(ctx context.Context, name string, file io.ReadSeeker) error {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	draft := &directory{d.fsys, d.path + "." + rand.Text()}
	err := d.fsys.Mkdir(ctx, draft.path, 0o700, false)
	if err == nil {
		_, err = draft.put(ctx, name, file, 0)
	}
	if err == nil {
		if err = d.fsys.Rename(ctx, draft.path, d.path, true); err == nil {
			return nil
		}
		if _, missing := d.stat(ctx, name); missing == nil {
			err = nil
		}
	}
	ctx, cancel := interrupt.Afterwards(ctx)
	defer cancel()
	return errors.Join(err, draft.remove(ctx))
}
