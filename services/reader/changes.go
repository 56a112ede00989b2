package reader

import (
	"context"
	"maps"
	"slices"

	"github.com/sluice/sluice/internal/layers"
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

// ChangesSince takes a revision for each namespace of the view, from a caller that had the same rollouts. It returns nil if the
// answer has to be the whole, as it is when a layer has come or gone, or a list has changed.
func (v *View) ChangesSince(ctx context.Context, have []int64) (*Changes, error) {
	changes, keys := &Changes{layers: v.Layers}, 0
	for i, ns := range v.Namespaces {
		if ns.Revision == have[i] {
			if ns.Exists() {
				changes.deltas = append(changes.deltas, nil)
			}
			continue
		}
		delta, err := v.Delta(ctx, ns, have[i])
		if delta == nil {
			return nil, err
		}
		if byKey, err := v.changesByKey(ctx, delta); !byKey {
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

// changesByKey reports whether a delta can change only its own keys. An include, or a part of a list, can show or hide others.
func (v *View) changesByKey(ctx context.Context, delta *snapshot.Delta) (bool, error) {
	for _, layer := range v.Layers {
		lists, err := layer.Lists(ctx)
		reachesOthers := func(item *snapshot.Item) bool {
			return item.Key == layers.IncludeKey || model.ListOf(item.Key) != item.Key || lists[item.Key]
		}
		if err != nil || slices.ContainsFunc(delta.Items, reachesOthers) {
			return false, err
		}
	}
	return true, nil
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
		at, item, err := layers.Lookup(ctx, c.layers, key)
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
