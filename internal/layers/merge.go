package layers

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/sluice/sluice/internal/model"
)

// Layer is the live items of one revision.
type Layer interface {
	// Lookup returns an item, or nil.
	Lookup(ctx context.Context, key string) (*model.PublishedItem, error)
	// Lists returns the names of the lists of which it has an element. It is called often.
	Lists(ctx context.Context) (map[string]bool, error)
}

// Sorted is a Layer that can be walked.
type Sorted interface {
	Layer
	// Items visits the items after a key, in key order, until visit returns false.
	Items(ctx context.Context, after string, visit func(*model.PublishedItem) bool) error
}

// Delivered reports whether applications receive a key.
func Delivered(key string) bool { return key != IncludeKey && key != NacosTypeKey }

// Owner returns the place of the layer that decides a key, or -1. That is the last which has the key or, since a list
// comes whole from one layer, any part of the key's list: an element, or the list as one value.
func Owner[L Layer](ctx context.Context, stack []L, key string) (int, error) {
	list := model.ListOf(key)
	for at, layer := range slices.Backward(stack) {
		lists, err := layer.Lists(ctx)
		if lists[list] || err != nil {
			return at, err
		}
		if item, err := layer.Lookup(ctx, list); item != nil || err != nil {
			return at, err
		}
	}
	return -1, nil
}

// Lookup returns what an application receives for a key, or nil, and the place of the layer that decides it.
func Lookup[L Layer](ctx context.Context, stack []L, key string) (int, *model.PublishedItem, error) {
	at, err := Owner(ctx, stack, key)
	if at < 0 || err != nil || !Delivered(key) {
		return 0, nil, err
	}
	item, err := stack[at].Lookup(ctx, key)
	return at, item, err
}

// Merge visits what an application receives from some layers, in key order from after a key, until visit returns false.
// Each item is that of its Owner. If Merge returns an error, what was visited may be incomplete.
func Merge[L Sorted](ctx context.Context, stack []L, after string, visit func(L, *model.PublishedItem) bool) error {
	return merge(ctx, stack, after, func(at int, item *model.PublishedItem) bool { return visit(stack[at], item) })
}

// merge is Merge with each layer given by its place.
func merge[L Sorted](ctx context.Context, stack []L, after string, visit func(int, *model.PublishedItem) bool) error {
	// lists has the lists of all layers but the lowest, which hides nothing.
	var lists []map[string]bool
	for _, layer := range stack[min(1, len(stack)):] {
		some, err := layer.Lists(ctx)
		if err != nil {
			return err
		}
		lists = append(lists, some)
	}
	list, owner := "", -1
	var ownerErr error
	err := eachTop(ctx, stack, after, func(at int, item *model.PublishedItem) bool {
		name := model.ListOf(item.Key)
		switch {
		case !Delivered(item.Key):
			return true
		case name == item.Key && !slices.ContainsFunc(lists[at:], func(above map[string]bool) bool { return above[name] }):
			return visit(at, item)
		case name != list, owner < 0:
			list = name
			owner, ownerErr = Owner(ctx, stack, name)
		}
		return ownerErr == nil && (at != owner || visit(at, item))
	})
	return errors.Join(err, ownerErr)
}

// eachTop visits each key's item in the last layer that has the key.
func eachTop[L Sorted](ctx context.Context, stack []L, after string, visit func(int, *model.PublishedItem) bool) error {
	errs := make([]error, len(stack))
	next, heads := make([]func() (*model.PublishedItem, bool), len(stack)), make([]*model.PublishedItem, len(stack))
	for i, layer := range stack {
		var stop func()
		next[i], stop = iter.Pull(func(yield func(*model.PublishedItem) bool) { errs[i] = layer.Items(ctx, after, yield) })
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
		if top < 0 || !visit(top, heads[top]) {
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
