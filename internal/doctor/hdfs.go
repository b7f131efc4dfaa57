package doctor

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/howdah-hadoop/howdah/internal/hadoop/pb"
	"github.com/howdah-hadoop/howdah/internal/hadoop/rpc"
	"github.com/howdah-hadoop/howdah/internal/interrupt"
	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// workDir is the user's home, on the file system that holds it when the default one is a table of mounts.
func (v *visit) workDir(ctx context.Context) (vfs.FS, string, error) {
	return v.mounts.Real(ctx, ".")
}

func (v *visit) nameNode(ctx context.Context) Finding {
	const remedy = "check that a NameNode is active, that this machine reaches its RPC port, and that the site files here are the cluster's"
	uri := v.cluster.Conf.Get("fs.defaultFS")
	if !strings.HasPrefix(uri, "hdfs://") {
		fsys, _, err := v.workDir(ctx)
		if err == nil {
			uri = fsys.URI()
			_, err = fsys.Stat(ctx, "/")
		}
		if err != nil {
			return failed(err, remedy)
		}
	}
	authority, isHDFS := strings.CutPrefix(strings.TrimSuffix(uri, "/"), "hdfs://")
	if !isHDFS {
		return ok("%s answers", uri)
	}
	service, err := v.cluster.NameNode(authority)
	if err != nil {
		return failed(err, "copy hdfs-site.xml from the cluster")
	}
	var states []string
	count := map[nameNodeState]int{}
	for _, address := range service.Addresses {
		state, err := v.askState(ctx, service, address)
		count[state]++
		if err != nil {
			states = append(states, err.Error())
		} else {
			states = append(states, fmt.Sprintf("%s is %s", address, state))
		}
	}
	f := ok("%s", strings.Join(states, "; "))
	switch {
	case count[active] == 0 && count[safeMode] > 0:
		f.Status, f.Remedy = Failed, "nothing can be written until it ends; if it lasts, an administrator can see why with hdfs dfsadmin -report"
	case count[active] == 0:
		f.Status, f.Remedy = Failed, remedy
	case count[unusable] > 0:
		f.Status, f.Remedy = Warning, "jobs run, but may not survive a failover; tell the cluster's administrator"
	}
	return f
}

type nameNodeState string

const (
	active   nameNodeState = "active"
	standby  nameNodeState = "a standby"
	safeMode nameNodeState = "in safe mode"
	unusable nameNodeState = ""
)

func (v *visit) askState(ctx context.Context, service rpc.Service, address string) (nameNodeState, error) {
	service.Addresses, service.NoRetry = []string{address}, true
	client := v.cluster.Dial(service)
	defer client.Close()
	const get, onlyIfActive = 3, true
	response, err := client.Call(ctx, "setSafeMode", pb.Builder{}.Uint(1, get).Bool(2, onlyIfActive))
	switch {
	case rpc.IsStandby(err):
		return standby, nil
	case err != nil:
		return unusable, err
	case pb.Parse(response).Bool(1):
		return safeMode, nil
	}
	return active, nil
}

func (v *visit) home(ctx context.Context) Finding {
	fsys, home, err := v.workDir(ctx)
	if err != nil {
		return failed(err, "check fs.defaultFS")
	}
	const writeAndEnter = 3
	if _, err = fsys.Stat(ctx, home); err == nil {
		if attributes, can := fsys.(vfs.Attributes); can {
			err = attributes.Access(ctx, home, writeAndEnter)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s%s, where relative paths start, does not exist", fsys.URI(), home)
	}
	if err != nil {
		return failed(err, fmt.Sprintf("have an administrator run: hdfs dfs -mkdir -p %s; hdfs dfs -chown %s %[1]s", home, path.Base(home)))
	}
	return ok("%s%s", fsys.URI(), home)
}

func (v *visit) dataNode(ctx context.Context) Finding {
	const remedy = "check that DataNodes are alive, that this machine reaches their transfer ports (behind NAT, set " +
		"dfs.client.use.datanode.hostname=true), and that dfs.data.transfer.protection is the cluster's"
	fsys, home, err := v.workDir(ctx)
	if err != nil {
		return failed(err, remedy)
	}
	name, content := path.Join(home, ".howdah-doctor-"+rand.Text()), bytes.Repeat([]byte(rand.Text()), 4096)
	err = writeAndRead(ctx, fsys, name, content)
	cleanup, cancel := interrupt.Afterwards(ctx)
	defer cancel()
	if err := cmp.Or(err, fsys.Remove(cleanup, name, false)); err != nil {
		return failed(err, remedy)
	}
	return ok("wrote %d KiB, read it back and removed it", len(content)>>10)
}

func writeAndRead(ctx context.Context, fsys vfs.FS, name string, content []byte) error {
	w, err := fsys.Create(ctx, name, vfs.CreateOptions{Perm: 0o600})
	if err != nil {
		return err
	}
	_, err = w.Write(content)
	if err := cmp.Or(err, w.Close()); err != nil {
		return err
	}
	r, err := fsys.Open(ctx, name, vfs.ReadOptions{})
	if err != nil {
		return err
	}
	defer r.Close()
	read, err := io.ReadAll(r)
	if err == nil && !bytes.Equal(read, content) {
		return fmt.Errorf("%s came back with other bytes than were written", name)
	}
	return err
}
