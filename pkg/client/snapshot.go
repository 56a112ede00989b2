package client

import (
	"iter"
	"maps"
	"slices"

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

	entries  map[string]Entry
	layers   []events.NamespaceRef
	includes []string
	etag     string
}

// Get returns a key's entry.
func (s *Snapshot) Get(key string) (Entry, bool) {
	e, ok := s.entries[key]
	return e, ok
}

// All visits every entry, in no order.
func (s *Snapshot) All() iter.Seq2[string, Entry] { return maps.All(s.entries) }

// Layers returns the namespaces that the snapshot is made of, at their revisions.
func (s *Snapshot) Layers() []events.NamespaceRef { return slices.Clone(s.layers) }

// replaces reports whether s is the one to keep. What Sluice says now replaces a copy from disk, even if it is older.
func (s *Snapshot) replaces(old *Snapshot, app string) bool {
	if old.FromDisk && !s.FromDisk && !s.Stale {
		return true
	}
	// An older answer may have layers that the app has since stopped including.
	if s.baseRevision(app) < old.baseRevision(app) && !slices.Equal(s.includes, old.includes) {
		return false
	}
	return slices.ContainsFunc(s.layers, func(layer events.NamespaceRef) bool { return !old.has(layer) })
}

func (s *Snapshot) baseRevision(app string) int64 {
	for _, layer := range s.layers {
		if layer.App == app && layer.Env == events.BaseEnv {
			return layer.Revision
		}
	}
	return 0
}

// has reports whether the snapshot holds a namespace at a revision or a later one.
func (s *Snapshot) has(ns events.NamespaceRef) bool {
	return slices.ContainsFunc(s.layers, func(own events.NamespaceRef) bool {
		return own.App == ns.App && own.Env == ns.Env && own.Revision >= ns.Revision
	})
}
