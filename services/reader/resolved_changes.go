package reader

import (
	"context"
	"io"
	"maps"
	"slices"

	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader/internal/snapshot"
)

// maxStoredLookups bounds the changed keys that are looked up one by one in a layer that is not in memory.
const maxStoredLookups = 200

// layerChanges is what has changed in a view's layers.
type layerChanges struct {
	layers []*Snapshot
	// deltas has one for each layer, or nil if that layer has not changed.
	deltas []*snapshot.Delta
}

// changesSince returns nil if the answer has to be the whole, as it is when a layer has come or gone.
func (v *View) changesSince(ctx context.Context, have revisions) (*layerChanges, error) {
	changes, keys := &layerChanges{layers: v.Layers}, 0
	for i, ns := range v.Namespaces {
		if ns.Revision == have[i] {
			if ns.Revision > 0 {
				changes.deltas = append(changes.deltas, nil)
			}
			continue
		}
		delta, err := v.delta(ctx, ns, have[i])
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

func (c *layerChanges) write(ctx context.Context, w io.Writer, head events.Resolved) error {
	topChange := map[string]int{}
	for i, delta := range c.deltas {
		if delta == nil {
			continue
		}
		for _, item := range delta.Items {
			topChange[item.Key] = i
		}
	}
	out := newJSONWriter(w)
	out.beginResolved(head)
	for _, key := range slices.Sorted(maps.Keys(topChange)) {
		at, item, err := c.winner(ctx, key)
		switch {
		case err != nil:
			return err
		case item == nil:
			head.Deleted = append(head.Deleted, key)
		case at <= topChange[key]: // otherwise a higher layer hides the change
			out.resolvedItem(c.layers[at], item)
		}
	}
	return out.endResolved(head)
}

// winner returns a key's item in the last layer that has it, or nil.
func (c *layerChanges) winner(ctx context.Context, key string) (int, *snapshot.Item, error) {
	for at, layer := range slices.Backward(c.layers) {
		item, err := layer.Lookup(ctx, key)
		if item != nil || err != nil {
			return at, item, err
		}
	}
	return 0, nil, nil
}
