package hadoop

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/howdah-hadoop/howdah/internal/hadoop/krb"
	"github.com/howdah-hadoop/howdah/internal/hadoop/pb"
	"github.com/howdah-hadoop/howdah/internal/hadoop/rpc"
	"github.com/howdah-hadoop/howdah/internal/hadoop/token"
)

const hdfsTokenKind = "HDFS_DELEGATION_TOKEN"

// Credentials returns the tokens and secrets that the process was started with, as in a YARN container.
// The caller must not change them. A keytab is the user's explicit choice, so with one there are none.
func (c *Cluster) Credentials() (token.Credentials, error) { return c.credentials() }

func (c *Cluster) readCredentials() (token.Credentials, error) {
	if c.options.Keytab != "" {
		return token.Credentials{}, nil
	}
	paths := strings.FieldsFunc(os.Getenv("HADOOP_TOKEN_FILE_LOCATION"), func(r rune) bool { return r == ',' })
	return token.ReadFiles(append(c.Conf.List("hadoop.token.files"), paths...)...)
}

// TokenOwner is the full name of the user whose HDFS token the process holds, or "".
func (c *Cluster) TokenOwner() (string, error) {
	held, err := c.Credentials()
	for _, alias := range slices.Sorted(maps.Keys(held.Tokens)) {
		if t := held.Tokens[alias]; t.Kind == hdfsTokenKind {
			return t.Owner()
		}
	}
	return "", err
}

// Token returns the token that the process holds for service, or nil.
func (c *Cluster) Token(ctx context.Context, service rpc.Service) (*token.Token, error) {
	if service.Token != nil {
		return service.Token, nil
	}
	held, err := c.Credentials()
	if err != nil || len(held.Tokens) == 0 {
		return nil, err
	}
	if t, ok := held.Find(service.TokenKind, service.TokenService); ok && service.TokenService != "" {
		return &t, nil
	}
	for _, alias := range slices.Sorted(maps.Keys(held.Tokens)) {
		t := held.Tokens[alias]
		if t.Kind != service.TokenKind {
			continue
		}
		// Whoever fetched the token wrote a name or an IP address, or for ResourceManagers a list of them.
		for good := range strings.SplitSeq(t.Service, ",") {
			if slices.ContainsFunc(service.Addresses, func(address string) bool { return sameAddress(ctx, good, address) }) {
				return &t, nil
			}
		}
	}
	return nil, nil
}

// HDFSToken returns a token with which YARN's containers reach the NameNodes behind an hdfs:// authority, or nil
// on a cluster without Kerberos. It is a fresh one that the ResourceManager may renew, unless the process
// itself runs on a token, which cannot fetch others and is handed on.
func (c *Cluster) HDFSToken(ctx context.Context, authority string) (*token.Token, error) {
	if !c.Secure() {
		return nil, nil
	}
	service, err := c.NameNode(authority)
	if err != nil {
		return nil, err
	}
	if held, err := c.Token(ctx, service); held != nil || err != nil {
		return held, err
	}
	var renewer string
	if !slices.Contains(c.Conf.List("mapreduce.job.hdfs-servers.token-renewal.exclude"), hostOf(authority)) {
		if renewer, err = c.Renewer(ctx); err != nil {
			return nil, err
		}
	}
	client := c.Dial(service)
	defer client.Close()
	response, err := client.Call(ctx, "getDelegationToken", pb.Builder{}.String(1, renewer))
	if err != nil {
		return nil, fmt.Errorf("getting a delegation token for hdfs://%s: %w", authority, err)
	}
	reply := pb.Parse(response)
	t := token.FromProto(reply.Message(1))
	if reply.Err() != nil || !reply.Has(1) { // a NameNode without Kerberos issues none
		return nil, reply.Err()
	}
	if t.Service = service.TokenService; t.Service == "" {
		t.Service, err = c.tokenService(ctx, service.Addresses[0])
	}
	return &t, err
}

// Renewer is the ResourceManager's principal, which a token must name for YARN to accept it.
func (c *Cluster) Renewer(ctx context.Context) (string, error) {
	service, err := c.ResourceManager()
	if err != nil {
		return "", err
	}
	if service.Principal == "" {
		return "", errors.New("yarn.resourcemanager.principal is not set, so YARN could not renew a job's tokens")
	}
	return krb.ParsePrincipal(service.Principal).WithHost(fullHostName(ctx, hostOf(service.Addresses[0]))).String(), nil
}

// tokenService is the name under which Hadoop looks for the token of the server at host:port.
func (c *Cluster) tokenService(ctx context.Context, address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil || !c.Conf.Bool("hadoop.security.token.service.use_ip", true) {
		return strings.ToLower(address), err
	}
	ips, err := net.DefaultResolver.LookupIP(ctx, "ip", host)
	if err != nil {
		return "", err
	}
	preferred := max(0, slices.IndexFunc(ips, func(ip net.IP) bool { return ip.To4() != nil })) // as Java prefers
	return ips[preferred].String() + ":" + port, nil
}
