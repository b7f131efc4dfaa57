// Package hdfsio reads a job's inputs and publishes its results, on the local disk, on Hadoop's file systems and on S3.
// It knows nothing of formats. Jobs reach it through package howdah.
package hdfsio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/howdah-hadoop/howdah/hdfsio/internal/hdfs"
	"github.com/howdah-hadoop/howdah/hdfsio/internal/local"
	"github.com/howdah-hadoop/howdah/hdfsio/internal/s3"
	"github.com/howdah-hadoop/howdah/hdfsio/internal/viewfs"
	"github.com/howdah-hadoop/howdah/hdfsio/internal/webhdfs"
	"github.com/howdah-hadoop/howdah/internal/hadoop"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// FS is a file system.
type FS = vfs.FS

// Info describes a file or directory.
type Info = vfs.Info

// Default says where paths without a scheme point.
type Default int

// The defaults.
const (
	Auto  Default = iota // fs.defaultFS if Hadoop's configuration sets it, else the local disk
	Local                // the local disk
	HDFS                 // fs.defaultFS, which must be set
)

// Mounts turns names into file systems, and connects to each when it is first used. It is safe for concurrent use.
type Mounts struct {
	cluster *hadoop.Cluster
	def     Default

	mu      sync.Mutex
	mounted map[string]FS
	listed  map[string][]place // by input: where its last listing led
	staged  map[place]string   // the names of the outputs that have not ended
}

// New returns the file systems of a cluster, and the local one.
func New(cluster *hadoop.Cluster, def Default) *Mounts {
	return &Mounts{cluster: cluster, def: def, mounted: map[string]FS{}, listed: map[string][]place{}, staged: map[place]string{}}
}

// Close ends every connection.
func (m *Mounts) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	var errs []error
	for _, fsys := range m.mounted {
		if closer, ok := fsys.(io.Closer); ok {
			errs = append(errs, closer.Close())
		}
	}
	clear(m.mounted)
	return errors.Join(errs...)
}

// Resolve returns the file system and the absolute path that a name stands for. The name is not a glob.
func (m *Mounts) Resolve(ctx context.Context, name string) (FS, string, error) {
	fsys, _, rest, err := m.locate(name)
	if err != nil {
		return nil, "", err
	}
	rest, err = vfs.Abs(ctx, fsys, rest)
	return fsys, rest, err
}

// Real is Resolve, past symbolic links and mount tables.
func (m *Mounts) Real(ctx context.Context, name string) (FS, string, error) {
	fsys, path, err := m.Resolve(ctx, name)
	if err != nil {
		return nil, "", err
	}
	return vfs.Real(ctx, fsys, path)
}

// Match is a file that a glob found. Its Name has the form in which the glob was written: a URI, absolute or relative.
type Match = vfs.Match

// Glob returns what one of Hadoop's globs matches, hidden files included, sorted by path. No match is no error.
func (m *Mounts) Glob(ctx context.Context, glob string) (FS, []Match, error) {
	fsys, prefix, rest, err := m.locate(glob)
	if err != nil {
		return nil, nil, err
	}
	matches, err := vfs.Glob(ctx, fsys, rest, nil)
	for i := range matches {
		matches[i].Name = prefix + matches[i].Name
	}
	return fsys, matches, err
}

// locate returns a name's file system, and the name cut after its scheme and authority.
func (m *Mounts) locate(name string) (fsys FS, prefix, rest string, err error) {
	if name == "" {
		return nil, "", "", errors.New("a path is empty")
	}
	scheme, authority, rest := splitURI(name)
	prefix = strings.TrimSuffix(name, rest)
	if rest == "" {
		rest = "/"
	}
	defaultFS := m.cluster.Conf.Get("fs.defaultFS")
	defaultScheme, defaultAuthority, _ := splitURI(defaultFS)
	switch {
	case (scheme == "s3a" || scheme == "s3") && strings.ContainsAny(authority, ":@"): // the name is not shown
		return nil, "", "", errors.New("a URI of S3 is s3a://bucket/path, with no keys and no port: set those with fs.s3a.* or $AWS_*")
	case scheme == "" && m.def == HDFS && (defaultScheme == "" || defaultScheme == "file"):
		return nil, "", "", errors.New("no cluster is configured (fs.defaultFS): set HADOOP_CONF_DIR or use --conf")
	case scheme == "" && (m.def == Local || defaultFS == ""):
		scheme = "file"
	case scheme == "" && defaultScheme == "":
		scheme, authority = "hdfs", defaultFS // the old form, host:port
	case scheme == "" || scheme == defaultScheme && authority == "":
		scheme, authority = defaultScheme, defaultAuthority
	}
	if fsys, err = m.mount(scheme, authority); err != nil {
		return nil, "", "", fmt.Errorf("%s: %w", name, err)
	}
	return fsys, prefix, rest, nil
}

// splitURI cuts a name as Hadoop does: nothing is percent-decoded, and ? and # are part of the path.
func splitURI(name string) (scheme, authority, path string) {
	scheme, path, ok := strings.Cut(name, ":")
	if !ok || scheme == "" || !strings.HasPrefix(path, "/") ||
		strings.Trim(strings.ToLower(scheme), "abcdefghijklmnopqrstuvwxyz0123456789+-.") != "" {
		return "", "", name
	}
	if rest, ok := strings.CutPrefix(path, "//"); ok {
		authority, _, _ = strings.Cut(rest, "/")
		path = rest[len(authority):]
	}
	return strings.ToLower(scheme), authority, path
}

func (m *Mounts) mount(scheme, authority string) (FS, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	key := scheme + "://" + authority
	if fsys, ok := m.mounted[key]; ok {
		return fsys, nil
	}
	fsys, err := m.newFS(scheme, authority)
	if err == nil {
		m.mounted[key] = fsys
	}
	return fsys, err
}

func (m *Mounts) newFS(scheme, authority string) (FS, error) {
	switch scheme {
	case "file":
		if authority != "" && authority != "localhost" {
			return nil, errors.New("a local URI has three slashes: file:///path")
		}
		return local.FS{}, nil
	case "hdfs":
		return hdfs.New(m.cluster, authority)
	case "webhdfs", "swebhdfs":
		return webhdfs.New(m.cluster, scheme, authority)
	case "s3a", "s3":
		return s3.New(m.cluster, authority)
	case "viewfs":
		return viewfs.New(m.cluster, authority, m.Resolve)
	}
	return nil, fmt.Errorf("%s:// is not supported; the schemes are hdfs, viewfs, webhdfs, swebhdfs, s3a, s3 and file", scheme)
}
