package snapshot

import (
	"context"
	"errors"
	"iter"
)

// Merge visits, in key order from after a key, each key's item in the last layer that has it, until visit returns false.
// If it returns an error, what was visited may be incomplete.
func Merge(ctx context.Context, layers []*Snapshot, after string, visit func(layer *Snapshot, item *Item) bool) error {
	errs := make([]error, len(layers))
	next, heads := make([]func() (*Item, bool), len(layers)), make([]*Item, len(layers))
	for i, layer := range layers {
		var stop func()
		next[i], stop = iter.Pull(func(yield func(*Item) bool) { errs[i] = layer.Items(ctx, after, yield) })
		defer stop()
		heads[i], _ = next[i]()
	}
	for {
		// A layer that has failed must not let the one beneath it show through.
		if err := errors.Join(errs...); err != nil {
			return err
		}
		top := -1
		for i, head := range heads {
			if head != nil && (top < 0 || head.Key <= heads[top].Key) {
				top = i
			}
		}
		if top < 0 || !visit(layers[top], heads[top]) {
			return nil
		}
		key := heads[top].Key
		for i, head := range heads {
			if head != nil && head.Key == key {
				heads[i], _ = next[i]()
			}
		}
	}
}
