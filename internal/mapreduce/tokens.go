package mapreduce

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/howdah-hadoop/howdah/internal/hadoop/token"
)

// credentials returns the token file that YARN hands to the job's containers. Under Kerberos it has a token for
// each nameservice that the job touches, since neither the user's ticket nor a keytab leaves this machine.
func (r *run) credentials(ctx context.Context, shipments []shipment) ([]byte, error) {
	credentials := token.Credentials{
		Tokens: map[string]token.Token{}, Secrets: map[string][]byte{"MapReduceShuffleToken": []byte(rand.Text())},
	}
	if err := r.delegateStores(ctx, shipments, credentials.Secrets); err != nil {
		return nil, err
	}
	if !r.cluster.Secure() {
		return credentials.Marshal(token.Writable), nil
	}
	asked := map[string]bool{}
	for _, place := range r.places(shipments) {
		fsys, _, err := r.mounts.Real(ctx, place)
		if err != nil {
			return nil, err
		}
		scheme, authority, _ := strings.Cut(fsys.URI(), "://")
		if strings.HasSuffix(scheme, "webhdfs") {
			return nil, fmt.Errorf("%s: under Kerberos, tasks on YARN get tokens for hdfs:// only; name it that way, or use --run local", place)
		}
		if scheme != "hdfs" || asked[authority] {
			continue
		}
		asked[authority] = true
		tokens := make([]*token.Token, 2)
		tokens[0], err = r.cluster.HDFSToken(ctx, authority)
		if zoned, ok := fsys.(encrypting); ok && err == nil {
			tokens[1], err = zoned.KMSToken(ctx)
		}
		if err != nil {
			return nil, err
		}
		for _, t := range tokens {
			if t != nil {
				credentials.Tokens[t.Service] = *t
			}
		}
	}
	return credentials.Marshal(token.Writable), nil
}

// encrypting is a file system that may have encryption zones.
type encrypting interface {
	KMSToken(ctx context.Context) (*token.Token, error)
}

// places lists what the job's containers use, and where Hadoop writes the job's history and logs as the user.
func (r *run) places(shipments []shipment) []string {
	places := append([]string{r.dir.uri()}, r.uses(shipments)...)
	for _, key := range []string{
		"mapreduce.job.hdfs-servers", "mapreduce.jobhistory.intermediate-done-dir", "yarn.nodemanager.remote-app-log-dir",
	} {
		for _, place := range r.cluster.Conf.List(key) {
			places = append(places, r.onCluster(place))
		}
	}
	return slices.DeleteFunc(places, isLocal)
}

// uses lists the files that the job names.
func (r *run) uses(shipments []shipment) []string {
	places := slices.Clone(r.job.Writes)
	for _, s := range shipments {
		places = append(places, s.Source)
	}
	for _, split := range r.job.Splits {
		for _, part := range split.Ranges {
			places = append(places, part.File.URI)
		}
	}
	return slices.DeleteFunc(slices.Compact(places), isLocal)
}

// ownsTokens reports whether the job's tokens were fetched for it alone, so that YARN should cancel them at its end.
func (r *run) ownsTokens() bool {
	owner, _ := r.cluster.TokenOwner() // a broken token file has failed the staging before this
	return owner == "" && r.settings.Bool("mapreduce.job.complete.cancel.delegation.tokens", true)
}
