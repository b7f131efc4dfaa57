// Package remote is what HDFS and WebHDFS have in common: the client's settings, the meaning of the NameNode's
// exceptions, and readers that resume.
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/howdah-hadoop/howdah/internal/hadoop"
	"github.com/howdah-hadoop/howdah/internal/hadoop/conf"
	"github.com/howdah-hadoop/howdah/internal/hadoop/rpc"
	"github.com/howdah-hadoop/howdah/internal/interrupt"
)

// Settings are the client's side of the configuration. A zero Replication or BlockSize leaves the choice to the NameNode.
type Settings struct {
	Umask         fs.FileMode
	Replication   int64
	BlockSize     int64
	Timeout       time.Duration // for each read or write on a connection that carries a file's bytes
	TrashInterval time.Duration
}

// LoadSettings reads the settings.
func LoadSettings(c *conf.Conf) (Settings, error) {
	var s Settings
	var errs [4]error
	s.Umask, errs[0] = parseUmask(cmp.Or(c.Get("fs.permissions.umask-mode"), "022"))
	s.Replication, errs[1] = c.Int("dfs.replication", 0)
	s.BlockSize, errs[2] = c.Int("dfs.blocksize", 0)
	if s.Timeout, errs[3] = c.Duration("dfs.client.socket-timeout", 0, time.Millisecond); s.Timeout <= 0 {
		s.Timeout = time.Minute
	}
	minutes, err := strconv.ParseFloat(cmp.Or(c.Get("fs.trash.interval"), "0"), 64)
	if err != nil {
		return s, fmt.Errorf("fs.trash.interval=%s is not a number of minutes", c.Get("fs.trash.interval"))
	}
	s.TrashInterval = time.Duration(max(minutes, 0) * float64(time.Minute))
	return s, errors.Join(errs[:]...)
}

// parseUmask reads "027" or "u=rwx,g=rx,o=".
func parseUmask(text string) (fs.FileMode, error) {
	if bits, err := strconv.ParseUint(text, 8, 9); err == nil {
		return fs.FileMode(bits), nil
	}
	var allowed fs.FileMode
	for clause := range strings.SplitSeq(text, ",") {
		who, what, ok := strings.Cut(strings.TrimSpace(clause), "=")
		if !ok || strings.Trim(who, "ugoa") != "" || strings.Trim(what, "rwx") != "" {
			return 0, fmt.Errorf("fs.permissions.umask-mode=%s is neither octal nor like u=rwx,g=rx,o=", text)
		}
		for i, letter := range "rwxrwxrwx" {
			if strings.ContainsRune(what, letter) && (who == "" || strings.ContainsAny(who, "a"+"ugo"[i/3:i/3+1])) {
				allowed |= 0o400 >> i
			}
		}
	}
	return fs.ModePerm &^ allowed, nil
}

// Home is the user's home directory.
func Home(ctx context.Context, cluster *hadoop.Cluster) (string, error) {
	user, err := cluster.User(ctx)
	return path.Join("/", cmp.Or(cluster.Conf.Get("dfs.user.home.dir.prefix"), "/user"), user), err
}

// PathError wraps the failure of an operation so that errors.Is sees what a Java exception means. It keeps nil.
func PathError(op, name string, err error) error {
	if _, wrapped := errors.AsType[*fs.PathError](err); err == nil || wrapped {
		return err
	}
	if thrown, ok := err.(*rpc.RemoteError); ok { //nolint:errorlint // one that is wrapped is about logging in
		err = translate(thrown)
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

func translate(thrown *rpc.RemoteError) error {
	switch thrown.Name() {
	case "FileNotFoundException":
		return syscall.ENOENT
	case "FileAlreadyExistsException":
		return syscall.EEXIST
	case "ParentNotDirectoryException":
		return syscall.ENOTDIR
	case "PathIsNotEmptyDirectoryException":
		return syscall.ENOTEMPTY
	case "AlreadyBeingCreatedException":
		return exception{thrown, syscall.EEXIST}
	case "DSQuotaExceededException", "NSQuotaExceededException", "QuotaByStorageTypeExceededException":
		return exception{thrown, syscall.EDQUOT}
	case "AccessControlException", "SnapshotAccessControlException":
		if strings.Contains(thrown.Error(), "is not a directory") {
			return syscall.ENOTDIR
		}
		return exception{thrown, syscall.EACCES}
	case "IOException":
		if strings.Contains(thrown.Message, "could only be written to") || strings.Contains(thrown.Message, "could only be replicated to") {
			return fmt.Errorf("the DataNodes are full or down: %w", exception{thrown, syscall.ENOSPC})
		}
	}
	return thrown
}

// exception keeps the server's words, which for a refusal name the user, the path and the access that is lacking.
type exception struct {
	*rpc.RemoteError
	meaning error
}

func (e exception) Unwrap() []error { return []error{e.RemoteError, e.meaning} }

// Threw reports whether err is a Java exception of the named class.
func Threw(err error, name string) bool {
	thrown, ok := errors.AsType[*rpc.RemoteError](err)
	return ok && thrown.Name() == name
}

// Poll calls try, with pauses that grow from a millisecond, until it is done or the time is up. It returns the last error.
func Poll(ctx context.Context, limit time.Duration, try func() (done bool, err error)) error {
	deadline := time.Now().Add(limit)
	for pause := time.Millisecond; ; pause = min(2*pause, time.Second) {
		if done, err := try(); done || time.Now().After(deadline) {
			return err
		}
		if err := interrupt.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// Repeat calls do at intervals until it returns false or ctx is done.
func Repeat(ctx context.Context, interval time.Duration, do func() bool) {
	for interrupt.Sleep(ctx, interval) == nil {
		if !do() {
			return
		}
	}
}
