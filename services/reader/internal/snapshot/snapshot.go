package snapshot

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/store"
)

// Item must not be changed: requests and revisions share it.
type Item = model.PublishedItem

// itemOverhead is an Item's struct and a pointer to it, with what the allocator adds to its strings.
const itemOverhead = 192

func sizeOf(item *Item) int {
	return itemOverhead + len(item.Key) + len(item.Value) + len(item.Description) + len(item.Position) +
		len(item.ImportID) + len(item.Operator)
}

func sizeOfAll(items []*Item) (size int) {
	for _, item := range items {
		size += sizeOf(item)
	}
	return size
}

// Snapshot is the live items of one revision.
type Snapshot struct {
	model.Namespace

	// items are in key order. If store is set, they are there instead.
	items []*Item
	store *store.Store
	// beneath, unless it is nil, is the snapshot that items are changes to. They are then in memory, and include tombstones.
	beneath *Snapshot
	// tooLargeAt is when this revision, or an earlier one, was found not to fit.
	tooLargeAt time.Time

	mu sync.Mutex
	// holdsSecret is nil until somebody asks.
	holdsSecret *bool
	// lists is nil until somebody asks.
	lists map[string]bool
}

// Of returns a snapshot that holds items, which are in key order.
func Of(ns model.Namespace, items []*Item) *Snapshot { return &Snapshot{Namespace: ns, items: items} }

// Stored returns a snapshot that holds nothing, and reads the database each time.
func Stored(db *store.Store, ns model.Namespace) *Snapshot {
	return &Snapshot{Namespace: ns, store: db}
}

// InMemory reports whether the snapshot's methods work without the database.
func (s *Snapshot) InMemory() bool { return s.store == nil }

// Items visits the items after a key, in key order, until visit returns false.
// If it returns an error, what was visited may be incomplete.
func (s *Snapshot) Items(ctx context.Context, after string, visit func(*Item) bool) error {
	switch {
	case s.beneath != nil:
		return s.overlaidItems(ctx, after, visit)
	case !s.InMemory():
		return s.store.Items(ctx, s.Namespace, after, visit)
	}
	for _, item := range itemsAfter(s.items, after) {
		if !visit(item) {
			break
		}
	}
	return nil
}

// Lookup returns a live item, or nil.
func (s *Snapshot) Lookup(ctx context.Context, key string) (item *Item, err error) {
	switch at, found := search(s.items, key); {
	case found:
		item = s.items[at]
	case s.beneath != nil:
		return s.beneath.Lookup(ctx, key)
	case !s.InMemory():
		item, err = s.store.Lookup(ctx, s.Namespace, key)
	}
	if item == nil || item.Deleted {
		return nil, err
	}
	return item, err
}

func isSecret(item *Item) bool { return !item.Deleted && secret.Facts{Flagged: item.Secret}.Secret() }

// HasSecret reports whether any item is a secret.
func (s *Snapshot) HasSecret(ctx context.Context) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.holdsSecret != nil:
	case s.beneath != nil && !slices.ContainsFunc(s.items, isSecret):
		return s.beneath.HasSecret(ctx)
	case s.beneath != nil || s.InMemory():
		s.holdsSecret = new(slices.ContainsFunc(s.items, isSecret))
	default:
		holds, err := s.store.HasSecret(ctx, s.Namespace)
		if err != nil {
			return false, err
		}
		s.holdsSecret = &holds
	}
	return *s.holdsSecret, nil
}

// HasPositions reports whether any item may have a position.
func (s *Snapshot) HasPositions(ctx context.Context) (bool, error) {
	switch {
	case slices.ContainsFunc(s.items, func(item *Item) bool { return item.Position != "" }):
		return true, nil
	case s.beneath != nil:
		return s.beneath.HasPositions(ctx)
	case s.InMemory():
		return false, nil
	}
	return s.store.HasPositions(ctx, s.Namespace)
}

// Lists returns the names of the lists of which the snapshot has an element. The map must not be changed.
func (s *Snapshot) Lists(ctx context.Context) (_ map[string]bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.lists != nil:
	case s.beneath != nil:
		s.lists, err = s.overlaidLists(ctx)
	default:
		s.lists, err = s.findLists(ctx)
	}
	return s.lists, err
}

func (s *Snapshot) findLists(ctx context.Context) (map[string]bool, error) {
	lists := map[string]bool{}
	note := func(item *model.Item) {
		if list := model.ListOf(item.Key); list != item.Key && !item.Deleted {
			lists[list] = true
		}
	}
	for _, item := range s.items {
		note(&item.Item)
	}
	if !s.InMemory() {
		if err := s.store.EachKey(ctx, s.Namespace, store.AllKeys, note); err != nil {
			return nil, err
		}
	}
	return lists, nil
}

func itemsAfter(items []*Item, key string) []*Item {
	at, found := search(items, key)
	if found {
		at++
	}
	return items[at:]
}

func search(items []*Item, key string) (at int, found bool) {
	return slices.BinarySearchFunc(items, key, func(item *Item, key string) int { return strings.Compare(item.Key, key) })
}

// apply returns items with changes made to them. Both are in key order.
func apply(items, changes []*Item) []*Item {
	after := make([]*Item, 0, len(items)+len(changes))
	for _, change := range changes {
		at, found := search(items, change.Key)
		after = append(after, items[:at]...)
		if found {
			at++
		}
		items = items[at:]
		if !change.Deleted {
			after = append(after, change)
		}
	}
	return append(after, items...)
}
