package reader

import (
	"context"
	"maps"
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/services/reader/internal/snapshot"
)

// maxStoredLookups bounds the changed keys that are looked up one by one in a layer that is not in memory.
const maxStoredLookups = 200

// Changes is what has changed in a view's layers.
type Changes struct {
	layers []*Snapshot
	// deltas has one for each layer, or nil if that layer has not changed.
	deltas []*snapshot.Delta
}

// ChangesSince takes a revision for each namespace of the view. It returns nil if the answer
// has to be the whole, as it is when a layer has come or gone.
func (v *View) ChangesSince(ctx context.Context, have []int64) (*Changes, error) {
	changes, keys := &Changes{layers: v.Layers}, 0
	for i, ns := range v.Namespaces {
		if ns.Revision == have[i] {
			if ns.Revision > 0 {
				changes.deltas = append(changes.deltas, nil)
			}
			continue
		}
		delta, err := v.Delta(ctx, ns, have[i])
		if delta == nil {
			return nil, err
		}
		changes.deltas = append(changes.deltas, delta)
		keys += len(delta.Items)
	}
	if keys > maxStoredLookups && !v.inMemory() {
		return nil, nil
	}
	return changes, nil
}

// Each visits, in key order, the keys whose winner may have changed. A key that no layer has any more has no layer and no item.
func (c *Changes) Each(ctx context.Context, visit func(key string, layer *Snapshot, item *model.PublishedItem)) error {
	topChange := map[string]int{}
	for i, delta := range c.deltas {
		if delta == nil {
			continue
		}
		for _, item := range delta.Items {
			topChange[item.Key] = i
		}
	}
	for _, key := range slices.Sorted(maps.Keys(topChange)) {
		at, item, err := c.winner(ctx, key)
		switch {
		case err != nil:
			return err
		case item == nil:
			visit(key, nil, nil)
		case at <= topChange[key]: // otherwise a higher layer hides the change
			visit(key, c.layers[at], item)
		}
	}
	return nil
}

// winner returns a key's item in the last layer that has it, or nil.
func (c *Changes) winner(ctx context.Context, key string) (int, *snapshot.Item, error) {
	for at, layer := range slices.Backward(c.layers) {
		item, err := layer.Lookup(ctx, key)
		if item != nil || err != nil {
			return at, item, err
		}
	}
	return 0, nil, nil
}
