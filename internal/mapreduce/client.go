package mapreduce

import (
	"context"
	"sync"

	"github.com/howdah-hadoop/howdah/hdfsio"
	"github.com/howdah-hadoop/howdah/internal/hadoop"
	"github.com/howdah-hadoop/howdah/internal/hadoop/pb"
	"github.com/howdah-hadoop/howdah/internal/hadoop/rpc"
)

// Client talks to one YARN cluster. It is safe for concurrent use.
type Client struct {
	cluster *hadoop.Cluster
	mounts  *hdfsio.Mounts

	manager    *rpc.Client
	managerErr error

	reusing sync.Mutex
	reused  map[string]resource // by local path
}

// New returns a client that connects on first use.
func New(cluster *hadoop.Cluster, mounts *hdfsio.Mounts) *Client {
	service, err := cluster.ResourceManager()
	return &Client{cluster: cluster, mounts: mounts, manager: cluster.Dial(service), managerErr: err, reused: map[string]resource{}}
}

// Close ends the client's connections. It leaves the mounts open.
func (c *Client) Close() error { return c.manager.Close() }

// call runs one method of the ResourceManager.
func (c *Client) call(ctx context.Context, method string, request pb.Builder) (pb.Message, error) {
	if c.managerErr != nil {
		return pb.Message{}, c.managerErr
	}
	return call(ctx, c.manager, method, request)
}

func call(ctx context.Context, client *rpc.Client, method string, request pb.Builder) (pb.Message, error) {
	response, err := client.Call(ctx, method, request)
	if err != nil {
		return pb.Message{}, err
	}
	reply := pb.Parse(response)
	return reply, reply.Err()
}
