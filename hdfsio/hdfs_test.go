package hdfsio_test

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/howdah-hadoop/howdah/hdfsio"
	"github.com/howdah-hadoop/howdah/hdfsio/internal/hdfs"
	"github.com/howdah-hadoop/howdah/internal/hadoop"
	"github.com/howdah-hadoop/howdah/internal/vfs"
	"github.com/howdah-hadoop/howdah/testenv"
)

// admin runs a script of Hadoop's own commands as the superuser.
func admin(t *testing.T, c *testenv.Cluster, script string, args ...string) string {
	t.Helper()
	out, err := c.Admin(t.Context(), "sh", append([]string{"-ec", script, "sh"}, args...)...)
	check(t, err)
	return out
}

func bothProtocols(t *testing.T, test func(s site)) {
	t.Helper()
	t.Run("hdfs", func(t *testing.T) { test(onHDFS(t)) })
	t.Run("webhdfs", func(t *testing.T) { test(onWeb(t, plain.Get(t))) })
}

func TestRelativePathsStartAtHome(t *testing.T) {
	s := onHDFS(t)
	s.make("f")
	files, err := s.mounts.Inputs(s.ctx, path.Base(s.dir))
	check(t, err)
	equal(t, []string{files[0].Name, files[0].URI}, []string{path.Base(s.dir) + "/f", s.uri("f")})

	t.Chdir(t.TempDir())
	check(t, os.WriteFile("only-here", nil, 0o600))
	says(t, second(s.mounts.Inputs(s.ctx, "only-here")), path.Dir(s.dir)+"/only-here", "exists on the local disk", "--local")
}

func TestClientSettingsShapeNewFiles(t *testing.T) {
	s := onHDFS(t, "fs.permissions.umask-mode=077", "dfs.replication=2", "dfs.blocksize=2m")
	s.make("d/f")
	file := s.stat("d/f")
	equal(t, []any{file.Mode, file.Replication, file.BlockSize}, []any{fs.FileMode(0o600), 2, int64(2 * mib)})
	equal(t, s.stat("d").Mode, fs.ModeDir|0o700)
}

func TestBlocksAndChecksum(t *testing.T) {
	s, web := onHDFS(t), onWeb(t, plain.Get(t))
	web.dir = s.dir
	s.write("f", noise(5*mib+1))
	hadoops := strings.Fields(admin(t, plain.Get(t), `hdfs dfs -checksum "$1"`, s.path("f")))
	for _, s := range []site{s, web} {
		blocks, err := s.mounts.Hosts(s.ctx, hdfsio.File{URI: s.uri("f")})
		check(t, err)
		equal(t, len(blocks), 6)
		for i, block := range blocks {
			equal(t, []int64{block.Offset, block.Length}, []int64{int64(i) * mib, min(mib, 5*mib+1-block.Offset)})
			equal(t, []string{block.Hosts[0], block.Racks[0]}, []string{"localhost", "/default-rack"})
		}
		sum, err := as[vfs.Blocks](s).Checksum(s.ctx, s.path("f"))
		check(t, err)
		equal(t, []string{sum.Algorithm, hex.EncodeToString(sum.Bytes)}, hadoops[1:])
		check(t, as[vfs.Blocks](s).SetReplication(s.ctx, s.path("f"), 2))
		equal(t, s.stat("f").Replication, 2)
		is(t, as[vfs.Blocks](s).SetReplication(s.ctx, s.path("none"), 2), fs.ErrNotExist)
	}
}

func TestManyFilesAtOnce(t *testing.T) {
	const count = 1100 // more than a page of a listing
	s := onHDFS(t, "dfs.replication=1")
	var puts errgroup.Group
	puts.SetLimit(16)
	for i := range count {
		puts.Go(func() error {
			w, err := s.fsys.Create(s.ctx, s.path(fmt.Sprintf("%04d", i)), vfs.CreateOptions{})
			if err != nil {
				return err
			}
			return errors.Join(second(w.Write(make([]byte, i%4/3))), w.Close())
		})
	}
	check(t, puts.Wait())
	web := onWeb(t, plain.Get(t))
	for _, fsys := range []vfs.FS{s.fsys, web.fsys} {
		files, err := s.mounts.Inputs(s.ctx, fsys.URI()+s.dir)
		check(t, err)
		equal(t, len(files), count)
		for i, file := range files {
			equal(t, file.Size, int64(i%4/3))
		}
		last, err := fsys.List(s.ctx, s.dir, "109")
		check(t, err)
		equal(t, len(last), 10)
	}
}

func TestFileBeingWritten(t *testing.T) {
	t.Run("plain", func(t *testing.T) { fileBeingWritten(onHDFS(t)) })
	t.Run("privacy", func(t *testing.T) { fileBeingWritten(onCluster(t, secure.Get(t), "")) })
}

func fileBeingWritten(s site) {
	t, data := s.T, noise(2*mib-1000)
	w := s.create("f", vfs.CreateOptions{})
	s.holds("f", nil)
	says(t, second(s.inputs("@")), "still being written")
	check(t, second(w.Write(data)))
	files, err := s.mounts.Inputs(s.ctx, s.uri("f"))
	check(t, err)
	says(t, second(s.mounts.Open(s.ctx, files[0])), "still being written")
	visible := s.read("f")
	if len(visible) <= mib || string(visible) != string(data[:len(visible)]) {
		t.Errorf("the %d visible bytes are wrong, or lack the open block", len(visible))
	}
	check(t, w.Close())
}

func TestBlockThatNoDataNodeHasYetIsEmpty(t *testing.T) {
	s := onHDFS(t)
	writer := s.with(s.options)
	dialled := make(chan struct{})
	ctx, cancel := context.WithCancel(s.ctx)
	as[*hdfs.FS](writer).Dial = func(ctx context.Context, _, _ string) (net.Conn, error) {
		close(dialled)
		<-ctx.Done()
		return nil, ctx.Err()
	}
	w, err := writer.fsys.Create(ctx, s.path("f"), vfs.CreateOptions{})
	check(t, err)
	var writing sync.WaitGroup
	defer writing.Wait()
	defer cancel()
	writing.Go(func() { _ = errors.Join(second(w.Write(noise(mib))), w.Close()) })
	<-dialled
	s.holds("f", nil)
}

func TestRefusalNamesUserPathAndAccess(t *testing.T) {
	bothProtocols(t, func(s site) {
		s.make("private/f")
		check(s.T, as[vfs.Attributes](s).Chmod(s.ctx, s.path("private"), 0o700))
		bob := s.with(hadoop.Options{User: testenv.OtherUser})
		err := second(bob.inputs("@/private"))
		is(s.T, err, fs.ErrPermission)
		says(s.T, err, "user=bob", "access=READ_EXECUTE", s.path("private"))
		says(s.T, bob.publish("out", "x", fresh), "user=bob", "access=WRITE", s.dir)
	})
}

func TestACLsSurviveAnOverwrite(t *testing.T) {
	bothProtocols(t, func(s site) {
		acls := as[vfs.ACLs](s)
		check(s.T, acls.EditACL(s.ctx, s.dir, vfs.ACLModify, []vfs.ACLEntry{{Default: true, Name: "eve", Perm: 7}}))
		s.make("out/")
		check(s.T, acls.EditACL(s.ctx, s.path("out"), vfs.ACLRemoveEntries, []vfs.ACLEntry{{Name: "eve"}, {Default: true, Name: "eve"}}))
		check(s.T, acls.EditACL(s.ctx, s.path("out"), vfs.ACLModify, []vfs.ACLEntry{{Name: "bob"}, {Default: true, Name: "bob"}}))
		want, err := acls.ACL(s.ctx, s.path("out"))
		check(s.T, err)
		equal(s.T, want[0], vfs.ACLEntry{Name: "bob"})
		out, err := s.stage("out", "1", fresh)
		check(s.T, err)
		scratch := s
		scratch.fsys, scratch.dir, err = s.mounts.Resolve(s.ctx, out.ScratchURI())
		check(s.T, err)
		scratch.make("attempt/f")
		check(s.T, out.Adopt(s.ctx, scratch.uri("attempt/f"), "adopted"))
		check(s.T, hdfsio.Commit(s.ctx, out))
		got, err := acls.ACL(s.ctx, s.path("out"))
		check(s.T, err)
		equal(s.T, got, want)
		for _, part := range []string{"out/part", "out/adopted"} {
			got, err = acls.ACL(s.ctx, s.path(part))
			check(s.T, err)
			equal(s.T, got[0], vfs.ACLEntry{Name: "bob"})
		}
	})
}

func TestOldResultGoesToTheTrash(t *testing.T) {
	bothProtocols(t, func(s site) {
		for _, text := range []string{"1", "2", "3"} {
			check(s.T, s.publish("out", text, overwrite))
		}
		s.dir = path.Join(path.Dir(s.dir), ".Trash/Current", s.dir)
		s.holds("out/part", []byte("1"))
		equal(s.T, len(s.tree()), 4)
	})
}

func TestDirectoriesThatMustStay(t *testing.T) {
	s, web := onHDFS(t), onWeb(t, plain.Get(t))
	s.make("quota/", "locked/out/", "tight/", "few/")
	web.make("quota/")
	admin(t, plain.Get(t), `hdfs dfsadmin -setSpaceQuota 1g "$1" "$2"; hdfs dfsadmin -setSpaceQuota 1k "$3"
		hdfs dfsadmin -setQuota 5 "$4"`,
		s.path("quota"), web.path("quota"), s.path("tight"), s.path("few"))
	check(t, as[vfs.Attributes](s).Chmod(s.ctx, s.path("locked"), 0o555))
	staysThroughCommits(s, "quota")
	staysThroughCommits(s, "locked/out")
	staysThroughCommits(web, "quota")

	for _, name := range []string{"tight", "few"} {
		out, err := s.stage(name, "x", fresh)
		err = cmp.Or(err, hdfsio.Commit(s.ctx, out))
		is(t, err, syscall.EDQUOT)
		says(t, err, "output "+s.uri(name), "quota", s.path(name)+" is exceeded")
		s.hasOneOf(name, []string{name + "/"})
	}
}

func TestFullCluster(t *testing.T) {
	s := onHDFS(t, "dfs.blocksize=200t") // no DataNode has room for such a block
	out, err := s.stage("out", "x", fresh)
	is(t, err, syscall.ENOSPC)
	says(t, err, "output "+s.uri("out"), "full or down")
	out.Abort()
	s.has()
}

func TestOneClusterUnderSeveralNames(t *testing.T) {
	c := plain.Get(t)
	s := onCluster(t, c, "hdfs://two", "dfs.nameservices=one,two", "dfs.namenode.rpc-address.one="+listen(t, hangUp),
		"dfs.namenode.rpc-address.two="+c.Settings["dfs.namenode.rpc-address"], "fs.viewfs.mounttable.v.link./u=hdfs://two/user")
	s.make("in/f")
	viewed := "viewfs://v/u" + strings.TrimPrefix(s.dir, "/user")
	for _, dir := range []string{c.URI + s.dir, onWeb(t, c).fsys.URI() + s.dir, viewed} {
		says(t, s.publish("in/out", "x", hdfsio.OutputOptions{Inputs: []string{dir + "/in"}}), "lies inside")
	}
	view, name, err := s.mounts.Resolve(s.ctx, viewed+"/in/f")
	check(t, err)
	place, err := vfs.MoveToTrash(s.ctx, view, name, name)
	check(t, err)
	equal(t, place, path.Join(path.Dir(s.dir), ".Trash/Current", s.path("in/f")))

	release, err := as[vfs.Publisher](onWeb(t, c)).Lock(s.ctx, s.path("lock"))
	check(t, err)
	defer release()
	is(t, second(as[vfs.Publisher](s).Lock(s.ctx, s.path("lock"))), vfs.ErrLocked)
}

func TestErasureCoding(t *testing.T) {
	c, s := plain.Get(t), onHDFS(t)
	admin(t, c, `hdfs ec -setPolicy -policy "$1" -path "$2"`, testenv.ErasurePolicy, s.dir)
	roundTrip(s)
	randomReads(s)
	outputRules(newSite(t, s.options, s.uri("")))
	summary, err := as[vfs.Accountant](s).Summary(s.ctx, s.path("f"))
	check(t, err)
	equal(t, summary.ErasureCoding, testenv.ErasurePolicy)
	check(t, second(as[vfs.Blocks](s).Checksum(s.ctx, s.path("f"))))

	for setting, want := range map[string]string{
		"dfs.namenode.http-address=" + listen(t, hangUp): "cannot use the NameNode's web port",
		"dfs.data.transfer.protection=privacy":           "without TLS",
	} {
		other := onHDFS(t, setting)
		other.dir = s.dir
		says(t, second(io.ReadAll(other.open("f"))), testenv.ErasurePolicy, want)
		says(t, second(other.mounts.Inputs(s.ctx, s.uri("f"))), testenv.ErasurePolicy, want)
		says(t, second(other.mounts.Stage(s.ctx, s.uri("out"), fresh)), testenv.ErasurePolicy, want)
	}
}
