package mapreduce

import (
	"context"
	"fmt"
	"slices"

	"github.com/howdah-hadoop/howdah/internal/vfs"
)

// delegateStores adds the keys of each object store that the tasks use. Only howdah's own tasks know where to find
// them, so a store that Java would have to open is refused.
func (r *run) delegateStores(ctx context.Context, shipments []shipment, secrets map[string][]byte) error {
	for _, place := range r.uses(shipments) {
		fsys, _, err := r.mounts.Real(ctx, place)
		if err != nil {
			return err
		}
		store, isStore := fsys.(vfs.ObjectStore)
		if !isStore {
			continue
		}
		if !r.job.Relay || slices.ContainsFunc(shipments, func(s shipment) bool { return s.Source == place }) {
			return fmt.Errorf("%s: Hadoop's own code would have to open files there, and howdah gives it no keys: "+
				"copy them to HDFS with howdah dfs -cp, or use --run local", store.URI())
		}
		alias, secret, err := store.Delegate(ctx)
		if err != nil {
			return err
		}
		secrets[alias] = secret
	}
	return nil
}
