package snapshot

import (
	"context"
	"errors"
	"maps"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/services/reader/internal/memo"
)

// A rollout's changes are laid over a published snapshot, which gives exactly what publishing them would. Nothing is copied.

// LoadAsSeen returns a namespace with the changes of the rollouts that its Overlay says are held.
func (l *Lease) LoadAsSeen(ctx context.Context, ns model.Namespace) (s *Snapshot, err error) {
	if s = Of(ns, nil); ns.Revision > 0 {
		if s, err = l.Load(ctx, ns); err != nil {
			return nil, err
		}
	}
	for _, id := range model.RolloutsIn(ns) {
		changes, err := l.loadOverlay(ctx, ns, id)
		if err != nil {
			return nil, err
		}
		s = s.under(ns, changes)
	}
	return s, nil
}

// HeldAsSeen is LoadAsSeen if all of that has been loaded, or else nil.
func (l *Lease) HeldAsSeen(ns model.Namespace) *Snapshot {
	s := Of(ns, nil)
	if ns.Revision > 0 {
		s = l.Held(ns)
	}
	for _, id := range model.RolloutsIn(ns) {
		e := l.Cache.Held(overlayKey(ns, id))
		if e == nil {
			return nil
		}
		if changes := l.keep(e).([]*Item); s != nil {
			s = s.under(ns, changes)
		}
	}
	return s
}

func overlayKey(ns model.Namespace, importID string) memo.Key {
	return memo.Key{Slot: "overlay " + importID + " " + strconv.FormatInt(ns.ID, 10)}
}

func (l *Lease) loadOverlay(ctx context.Context, ns model.Namespace, importID string) ([]*Item, error) {
	value, err := l.get(ctx, overlayKey(ns, importID), func(ctx context.Context, meter *memo.Meter) (any, error) {
		changes, err := l.Store.RolloutItems(ctx, importID, ns.ID)
		if err != nil {
			return nil, err
		}
		return changes, meter.Add(sizeOfAll(changes))
	})
	if errors.Is(err, memo.ErrNoRoom) || errors.Is(err, memo.ErrTooLarge) {
		return l.Store.RolloutItems(ctx, importID, ns.ID)
	} else if err != nil {
		return nil, err
	}
	return value.([]*Item), nil
}

// under returns the snapshot with some changes over it. They are in key order.
func (s *Snapshot) under(ns model.Namespace, changes []*Item) *Snapshot {
	return &Snapshot{Namespace: ns, items: changes, store: s.store, beneath: s}
}

func (s *Snapshot) overlaidItems(ctx context.Context, after string, visit func(*Item) bool) error {
	changes, more := itemsAfter(s.items, after), true
	takeChange := func() {
		more, changes = changes[0].Deleted || visit(changes[0]), changes[1:]
	}
	err := s.beneath.Items(ctx, after, func(item *Item) bool {
		for more && len(changes) > 0 && changes[0].Key < item.Key {
			takeChange()
		}
		if more && len(changes) > 0 && changes[0].Key == item.Key {
			takeChange()
		} else if more {
			more = visit(item)
		}
		return more
	})
	for err == nil && more && len(changes) > 0 {
		takeChange()
	}
	return err
}

func (s *Snapshot) overlaidLists(ctx context.Context) (map[string]bool, error) {
	lists, err := s.beneath.Lists(ctx)
	if err != nil {
		return nil, err
	}
	lists, looked := maps.Clone(lists), map[string]bool{}
	for _, change := range s.items {
		list := model.ListOf(change.Key)
		if list == change.Key || looked[list] {
			continue
		}
		looked[list] = true
		delete(lists, list)
		err := s.Items(ctx, list+"[", func(item *Item) bool {
			if model.ListOf(item.Key) == list {
				lists[list] = true
			}
			return !lists[list] && strings.HasPrefix(item.Key, list+"[")
		})
		if err != nil {
			return nil, err
		}
	}
	return lists, nil
}
