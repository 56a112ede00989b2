package client

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/sluice/sluice/pkg/events"
)

// Entry is what a cache knows about a key.
type Entry struct {
	Value     string
	HotReload bool
	// Masked marks a secret whose value was not revealed.
	Masked bool
	// From is the layer that the value came from, as app/env, in a cache of layers.
	From string
}

// Snapshot is one whole revision. It never changes.
type Snapshot struct {
	// Revision, in a cache of layers, is the sum of theirs. It can fall when the app's includes change.
	Revision int64
	// FromDisk is true of the copy that a cache started from while Sluice was away.
	FromDisk bool
	// Stale is true if the server could not reach its database when it sent this, so there may have been a later one.
	Stale bool

	entries map[string]Entry
	// details are those of a cache of layers, for the keys that have any.
	details  map[string]detail
	layers   []events.NamespaceRef
	includes []string
	etag     string
}

// detail is what only rendering needs to know of a key.
type detail struct {
	Form                  events.Form `json:",omitempty"`
	Position, Description string      `json:",omitempty"`
}

// put keeps an item of a resolved read.
func (s *Snapshot) put(item events.ResolvedItem) {
	s.remove(item.Key)
	s.entries[item.Key] = Entry{Value: item.Value, HotReload: item.HotReload, From: item.From}
	if d := (detail{item.Form, item.Position, item.Description}); d != (detail{}) {
		s.details[item.Key] = d
	}
}

func (s *Snapshot) remove(key string) {
	delete(s.entries, key)
	delete(s.details, key)
}

// Items returns what a cache of layers holds, in the order of a resolved read. It does not say which are secrets.
func (s *Snapshot) Items() []events.ResolvedItem {
	height := map[string]int{}
	for i, layer := range s.layers {
		height[layer.App+"/"+layer.Env] = i + 1
	}
	items := make([]events.ResolvedItem, 0, len(s.entries))
	for key, e := range s.entries {
		d := s.details[key]
		items = append(items, events.ResolvedItem{
			Key: key, Value: e.Value, From: e.From, HotReload: e.HotReload, Description: d.Description, Form: d.Form, Position: d.Position,
		})
	}
	heightOf := func(item events.ResolvedItem) int {
		if item.Position == "" {
			return 0
		}
		return height[item.From]
	}
	slices.SortFunc(items, func(a, b events.ResolvedItem) int {
		return cmp.Or(heightOf(b)-heightOf(a), strings.Compare(a.Position, b.Position), strings.Compare(a.Key, b.Key))
	})
	return items
}

// Get returns a key's entry.
func (s *Snapshot) Get(key string) (Entry, bool) {
	e, ok := s.entries[key]
	return e, ok
}

// All visits every entry, in no order.
func (s *Snapshot) All() iter.Seq2[string, Entry] { return maps.All(s.entries) }

// Layers returns the namespaces that the snapshot is made of, at their revisions.
func (s *Snapshot) Layers() []events.NamespaceRef {
	return slices.DeleteFunc(slices.Clone(s.layers), isRollout)
}

// Rollouts returns the ids of the imports whose changes the snapshot has ahead of their publishing. Those have no
// revision, so two snapshots at the same one can differ.
func (s *Snapshot) Rollouts() (ids []string) {
	for _, layer := range s.layers {
		if isRollout(layer) && layer.Revision == events.RolloutHeld {
			ids = append(ids, layer.Env)
		}
	}
	return ids
}

func isRollout(layer events.NamespaceRef) bool { return layer.App == events.RolloutApp }

// replaces reports whether s is the one to keep. What Sluice says now replaces a copy from disk, even if it is older.
func (s *Snapshot) replaces(old *Snapshot, app string) bool {
	if old.FromDisk && !s.FromDisk && !s.Stale {
		return true
	}
	// An older answer may have layers that the app has since stopped including.
	if s.baseRevision(app) < old.baseRevision(app) && !slices.Equal(s.includes, old.includes) {
		return false
	}
	if slices.ContainsFunc(s.Layers(), old.lacksPublished) {
		return true
	}
	isNewRollout := func(layer events.NamespaceRef) bool { return isRollout(layer) && old.lacks(layer) }
	// Only its rollouts can be later, and those of an older answer may have been published since.
	return !slices.ContainsFunc(old.Layers(), s.lacksPublished) && slices.ContainsFunc(s.layers, isNewRollout)
}

func (s *Snapshot) baseRevision(app string) int64 {
	for _, layer := range s.layers {
		if layer.App == app && layer.Env == events.BaseEnv {
			return layer.Revision
		}
	}
	return 0
}

// lacks reports whether the snapshot holds a namespace neither at a revision nor at a later one.
func (s *Snapshot) lacks(ns events.NamespaceRef) bool {
	return !slices.ContainsFunc(s.layers, func(own events.NamespaceRef) bool {
		return own.App == ns.App && own.Env == ns.Env && own.Revision >= ns.Revision
	})
}

// lacksPublished is false of a namespace that only a rollout has given anything, and which goes with it.
func (s *Snapshot) lacksPublished(ns events.NamespaceRef) bool { return ns.Revision > 0 && s.lacks(ns) }
