package instances

import (
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	stored "github.com/sluice/sluice/internal/store/instances"
	"github.com/sluice/sluice/services/reader"
)

// goneAfter is how long an instance may be silent. Long polls, and the fetches of a cache on Kafka, are at most a minute apart.
const goneAfter = 3 * time.Minute

// bounds limit a Tracker's memory. They count layers, so an instance that reads six counts as six.
type bounds struct {
	total, perPrincipal int
	// reserved is what a principal may have even when others have taken the total.
	reserved int
}

var defaultBounds = bounds{total: 160_000, perPrincipal: 80_000, reserved: 1000}

// Config is what a Tracker needs.
type Config struct {
	Store *store.Store
	Log   *slog.Logger
}

// Tracker holds the instances that one process has seen.
type Tracker struct {
	Config
	bounds bounds

	mu      sync.Mutex
	entries map[stored.Instance]*entry
	// unsaved are the entries that differ from the database.
	unsaved map[*entry]struct{}
	// inRollouts are those that run one, and left says when each caller has lately hung up while there were any.
	inRollouts map[*entry]struct{}
	left       map[caller]time.Time
	// total and byPrincipal count layers.
	total       int
	byPrincipal map[string]int
	// turnedAway counts, by principal, the sightings that there was no room for.
	turnedAway map[string]int

	// These belong to Run. id is empty while the database has no live row for this tracker.
	id                  string
	renewedAt, tidiedAt time.Time
}

type entry struct {
	// Running's layers are replaced, never changed, so they can be saved without the lock.
	stored.Running
	seenAt time.Time
}

// New returns a Tracker that saves nothing until Run.
func New(cfg Config) *Tracker {
	return &Tracker{
		Config: cfg, bounds: defaultBounds, entries: map[stored.Instance]*entry{}, unsaved: map[*entry]struct{}{},
		inRollouts: map[*entry]struct{}{}, left: map[caller]time.Time{}, byPrincipal: map[string]int{}, turnedAway: map[string]int{},
	}
}

// Runs notes that the caller of a read runs some layers. One that it has nothing of, or that does not exist
// yet, is at revision 0. Runs does no I/O, and keeps nothing of what it is given.
func (t *Tracker) Runs(q reader.Read, layers []model.Namespace) {
	t.see(stored.Running{Instance: instanceOf(q), Layers: storable(layers), Rollouts: rolloutsOf(q.Caller, layers)}, time.Now())
}

func (t *Tracker) see(seen stored.Running, now time.Time) {
	instance, layers := seen.Instance, seen.Layers
	if len(layers) == 0 {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	e := t.entries[instance]
	if e != nil && !seen.Rollouts.Valid {
		seen.Rollouts = e.Rollouts // some clients give their name when they fetch, but not when they poll
	}
	if e != nil && slices.Equal(e.Layers, layers) && e.Rollouts == seen.Rollouts {
		e.seenAt = now
		return
	}
	growth := len(layers)
	if e != nil {
		growth -= len(e.Layers)
	}
	if growth > 0 && !t.hasRoom(instance.Principal, growth) {
		t.turnedAway[instance.Principal]++
		return
	}
	if e == nil {
		e = &entry{Running: stored.Running{Instance: detach(instance)}}
		t.entries[e.Instance] = e
	}
	e.seenAt, e.Rollouts = now, seen.Rollouts
	t.setLayers(e, detachLayers(layers))
}

func (t *Tracker) hasRoom(principal string, layers int) bool {
	own := t.byPrincipal[principal] + layers
	return own <= t.bounds.reserved || (own <= t.bounds.perPrincipal && t.total+layers <= t.bounds.total)
}

func (t *Tracker) setLayers(e *entry, layers []model.Namespace) {
	growth := len(layers) - len(e.Layers)
	t.total += growth
	t.byPrincipal[e.Principal] += growth
	if t.byPrincipal[e.Principal] == 0 {
		delete(t.byPrincipal, e.Principal)
	}
	e.Layers = layers
	t.unsaved[e] = struct{}{}
	if delete(t.inRollouts, e); layers != nil && e.Rollouts.String != "" {
		t.inRollouts[e] = struct{}{}
	}
}

// expire empties the entries of instances that have gone. They are forgotten once that has been saved.
func (t *Tracker) expire(now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, e := range t.entries {
		if now.Sub(e.seenAt) > goneAfter {
			t.setLayers(e, nil)
		}
	}
}
