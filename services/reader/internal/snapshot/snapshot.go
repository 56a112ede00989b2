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

// Snapshot is the live items of one revision.
type Snapshot struct {
	model.Namespace

	// items are in key order. If store is set, they are there instead.
	items []*Item
	store *store.Store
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
	if !s.InMemory() {
		return s.store.Items(ctx, s.Namespace, after, visit)
	}
	at, found := search(s.items, after)
	if found {
		at++
	}
	for _, item := range s.items[at:] {
		if !visit(item) {
			break
		}
	}
	return nil
}

// Lookup returns a live item, or nil.
func (s *Snapshot) Lookup(ctx context.Context, key string) (*Item, error) {
	if !s.InMemory() {
		item, err := s.store.Lookup(ctx, s.Namespace, key)
		if item == nil || item.Deleted {
			return nil, err
		}
		return item, err
	}
	at, found := search(s.items, key)
	if !found {
		return nil, nil
	}
	return s.items[at], nil
}

// HasSecret reports whether any item is a secret.
func (s *Snapshot) HasSecret(ctx context.Context) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.holdsSecret != nil:
	case s.InMemory():
		s.holdsSecret = new(slices.ContainsFunc(s.items, func(item *Item) bool { return secret.Facts{Flagged: item.Secret}.Secret() }))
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
	if s.InMemory() {
		return slices.ContainsFunc(s.items, func(item *Item) bool { return item.Position != "" }), nil
	}
	return s.store.HasPositions(ctx, s.Namespace)
}

// Lists returns the names of the lists of which the snapshot has an element. The map must not be changed.
func (s *Snapshot) Lists(ctx context.Context) (map[string]bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lists != nil {
		return s.lists, nil
	}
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
	s.lists = lists
	return lists, nil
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
