package mapreduce

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// keptFor is how long a reusable file stays on the cluster after the last job that asked for it.
const keptFor = 14 * 24 * time.Hour

// directory is a directory on the cluster that only the user can enter.
type directory struct {
	fsys vfs.FS
	path string
}

// privateDirectory makes or checks the named directory in the user's staging area, which lies in a shared one.
func (c *Client) privateDirectory(ctx context.Context, name string) (*directory, error) {
	user, err := c.cluster.User(ctx)
	if err != nil {
		return nil, err
	}
	root := c.onCluster(cmp.Or(c.cluster.Conf.Get("yarn.app.mapreduce.am.staging-dir"), "/tmp/hadoop-yarn/staging"))
	if isLocal(root) {
		return nil, errors.New("YARN needs a file system that all nodes share: fs.defaultFS does not name one")
	}
	fsys, dir, err := c.mounts.Resolve(ctx, root+"/"+user+"/"+name)
	if err != nil {
		return nil, err
	}
	info, err := fsys.Stat(ctx, dir)
	if errors.Is(err, fs.ErrNotExist) {
		if err = fsys.Mkdir(ctx, path.Dir(dir), 0o755, true); err == nil {
			err = fsys.Mkdir(ctx, dir, 0o700, false)
		}
		if err == nil {
			info, err = fsys.Stat(ctx, dir)
		}
	}
	if err == nil && info.Owner != user {
		err = fmt.Errorf("%s belongs to %s, not to %s", dir, info.Owner, user)
	}
	if attributes, ok := fsys.(vfs.Attributes); ok && err == nil && info.Mode.Perm() != 0o700 {
		err = attributes.Chmod(ctx, dir, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("the staging directory (yarn.app.mapreduce.am.staging-dir): %w", err)
	}
	return &directory{fsys, dir}, nil
}

// Scratch names a new directory, in a place that only the user can enter, for the caller to make and remove.
func (c *Client) Scratch(ctx context.Context) (uri string, err error) {
	area, err := c.privateDirectory(ctx, ".howdah-scratch")
	if err != nil {
		return "", err
	}
	area.prune(ctx) // what runs that were killed have left
	return area.child(rand.Text()).uri(), nil
}

// onCluster reads a path from a setting as Hadoop does, whatever --local says.
func (c *Client) onCluster(name string) string {
	if !strings.HasPrefix(name, "/") {
		return name
	}
	return strings.TrimSuffix(c.cluster.Conf.Get("fs.defaultFS"), "/") + name
}

func (d *directory) child(name string) *directory { return &directory{d.fsys, path.Join(d.path, name)} }
func (d *directory) uri() string                  { return d.fsys.URI() + d.path }

func (d *directory) remove(ctx context.Context) error {
	if err := d.fsys.Remove(ctx, d.path, true); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// put writes a file. A NodeManager goes by the time that the file has once it is closed.
func (d *directory) put(ctx context.Context, name string, content io.Reader, replicas int) (resource, error) {
	file, err := d.fsys.Create(ctx, path.Join(d.path, name), vfs.CreateOptions{Perm: 0o644, Replication: replicas})
	if err != nil {
		return resource{}, err
	}
	_, err = io.Copy(file, content)
	if err = cmp.Or(err, file.Close()); err != nil {
		return resource{}, err
	}
	return d.stat(ctx, name)
}

func (d *directory) stat(ctx context.Context, name string) (resource, error) {
	info, err := d.fsys.Stat(ctx, path.Join(d.path, name))
	if err != nil {
		return resource{}, err
	}
	scheme, authority, _ := strings.Cut(d.fsys.URI(), "://")
	uri := &url.URL{Scheme: scheme, Host: authority, Path: path.Join(d.path, name)}
	return resource{link: name, uri: uri, size: info.Size, millis: info.ModTime.UnixMilli()}, nil
}

// remoteFile describes a file that is on the cluster already. One that everybody can read is public, so that
// a node keeps one copy for all users.
func (c *Client) remoteFile(ctx context.Context, uri string) (resource, error) {
	fsys, name, err := c.mounts.Real(ctx, uri)
	if err != nil {
		return resource{}, err
	}
	r, err := (&directory{fsys, path.Dir(name)}).stat(ctx, path.Base(name))
	for need := fs.FileMode(0o004); err == nil; name, need = path.Dir(name), 0o001 {
		if info, err := fsys.Stat(ctx, name); err != nil || info.Mode&need == 0 || info.Encrypted || info.HasACL {
			break
		}
		if r.public = name == "/"; r.public {
			break
		}
	}
	return r, err
}

// prune removes the entries that no job has asked for lately. A later call makes up for one that fails.
func (d *directory) prune(ctx context.Context) {
	entries, _ := d.fsys.List(ctx, d.path, "")
	for _, entry := range entries {
		if time.Since(entry.ModTime) > keptFor {
			_ = d.child(entry.Name()).remove(ctx)
		}
	}
}

// safeName keeps a name's extension, by which a NodeManager unpacks an archive, and drops what Hadoop's paths cannot hold.
func safeName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '.' || r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, name)
}
