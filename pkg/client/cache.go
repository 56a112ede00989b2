package client

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/sluice/sluice/pkg/events"
)

// CacheConfig says what a Cache holds and whom it tells.
type CacheConfig struct {
	App, Env string
	// Reveal fetches secrets too, which needs the reveal grant. Otherwise they are Masked.
	Reveal bool
	// Refresh is how often a cache on Kafka checks for a revision that it missed. Zero is a minute.
	Refresh time.Duration
	// OnChange is called after each swap, one call at a time and in order. The first
	// call's before is empty, at revision 0. A revision may be skipped.
	OnChange func(before, after *Snapshot)
	// OnError hears of failures, all of which the cache retries. It may be called concurrently.
	OnError func(error)
}

// Entry is what a cache knows about a key.
type Entry struct {
	Value     string
	HotReload bool
	// Masked marks a secret whose value was not revealed.
	Masked bool
}

// Snapshot is one whole revision. It never changes.
type Snapshot struct {
	Revision int64
	entries  map[string]Entry
}

// Get returns a key's entry.
func (s *Snapshot) Get(key string) (Entry, bool) {
	e, ok := s.entries[key]
	return e, ok
}

// All visits every entry, in no order.
func (s *Snapshot) All() iter.Seq2[string, Entry] { return maps.All(s.entries) }

// Cache follows one namespace. It swaps whole revisions, never goes back to an
// older one, and keeps its last while Sluice is away. Run Poll or FollowKafka to feed it.
type Cache struct {
	config     CacheConfig
	client     *Client
	current    atomic.Pointer[Snapshot]
	swapping   sync.Mutex
	loaded     chan struct{}
	markLoaded func()
}

// NewCache returns an empty cache.
func NewCache(c *Client, config CacheConfig) *Cache {
	for _, name := range []*string{&config.App, &config.Env} {
		*name = norm.NFC.String(strings.ToLower(strings.TrimSpace(*name))) // as events spell it
	}
	config.Refresh = cmp.Or(config.Refresh, time.Minute)
	cache := &Cache{config: config, client: c, loaded: make(chan struct{})}
	cache.markLoaded = sync.OnceFunc(func() { close(cache.loaded) })
	cache.current.Store(&Snapshot{})
	return cache
}

// Snapshot returns the latest revision. Take related keys from one snapshot.
func (c *Cache) Snapshot() *Snapshot { return c.current.Load() }

// Loaded closes once Sluice has answered for the first time, even if the namespace is still empty.
func (c *Cache) Loaded() <-chan struct{} { return c.loaded }

// Poll keeps the cache current by long polling, until ctx ends.
func (c *Cache) Poll(ctx context.Context) {
	for wait := time.Duration(0); ctx.Err() == nil; {
		before := c.Snapshot()
		started := time.Now()
		err := c.fetch(ctx, wait)
		failed := c.reportError(ctx, err)
		// A server that is shutting down answers a long poll at once, with no new revision. Pause, so as not to spin.
		if failed || (wait > 0 && c.Snapshot() == before && time.Since(started) < time.Second) {
			pause(ctx, time.Second)
		}
		if err == nil {
			wait = 30 * time.Second
		}
	}
}

// Refresh fetches the namespace if it has a later revision than the cache.
func (c *Cache) Refresh(ctx context.Context) error { return c.fetch(ctx, 0) }

// Apply takes a config-changed event from a consumer of your own, which should also
// call Refresh at start and now and then. Events may repeat, come out of order or be
// about other namespaces.
func (c *Cache) Apply(ctx context.Context, e events.ConfigChanged) error {
	if c.applyWithoutFetch(e) {
		return nil
	}
	return c.Refresh(ctx)
}

// applyWithoutFetch returns false if the event alone is not enough to bring the cache up to its revision.
func (c *Cache) applyWithoutFetch(e events.ConfigChanged) bool {
	before := c.Snapshot()
	if e.App != c.config.App || e.Env != c.config.Env || e.Revision <= before.Revision {
		return true
	}
	if e.Revision != before.Revision+1 || !e.ChangesIncluded {
		return false
	}
	entries := make(map[string]Entry, len(before.entries))
	maps.Copy(entries, before.entries)
	for _, change := range e.Changes {
		switch {
		case change.Action == events.ActionDelete:
			delete(entries, change.Key)
		case change.Action == events.ActionSet && change.Value != nil:
			entries[change.Key] = Entry{Value: *change.Value, HotReload: change.HotReload}
		default:
			return false
		}
	}
	c.swap(&Snapshot{e.Revision, entries})
	return true
}

func (c *Cache) fetch(ctx context.Context, wait time.Duration) error {
	// Without a deadline, a connection that has gone silent would freeze the cache.
	ctx, cancel := context.WithTimeout(ctx, wait+time.Minute)
	defer cancel()
	ns, err := c.client.Next(ctx, c.config.App, c.config.Env, c.Snapshot().Revision, wait, c.config.Reveal)
	if err == nil {
		entries := make(map[string]Entry, len(ns.Items))
		for _, item := range ns.Items {
			entries[item.Key] = Entry{Value: *cmp.Or(item.Value, new("")), HotReload: item.HotReload, Masked: item.Masked}
		}
		c.swap(&Snapshot{ns.Revision, entries})
	} else if !errors.Is(err, ErrNotModified) {
		return err
	}
	c.markLoaded()
	return nil
}

func (c *Cache) swap(after *Snapshot) {
	c.swapping.Lock()
	defer c.swapping.Unlock()
	if before := c.Snapshot(); after.Revision > before.Revision {
		c.current.Store(after)
		if c.config.OnChange != nil {
			c.config.OnChange(before, after)
		}
	}
}

// reportError passes err to OnError, unless ctx has ended, and returns whether err is non-nil.
func (c *Cache) reportError(ctx context.Context, err error) bool {
	if err != nil && ctx.Err() == nil && c.config.OnError != nil {
		c.config.OnError(err)
	}
	return err != nil
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
