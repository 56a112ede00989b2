package client

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/sluice/sluice/pkg/events"
)

// CacheConfig says what a Cache holds and whom it tells.
type CacheConfig struct {
	App, Env string
	// Layers merges the app's layers, as Client.Resolved does, and Env may then list several envs with
	// commas between them. Secrets are then always revealed. Otherwise the cache holds the one namespace.
	Layers bool
	// Files makes a cache of layers hold the whole files too.
	Files bool
	// Instance names this copy of the application in `sluice instances`. Empty is the host's name and the process's id.
	Instance string
	// SkipRollouts keeps the cache to published values. Set it in one that is not kept current, which no abort could reach.
	SkipRollouts bool
	// File, unless it is empty, is where the cache keeps a copy of its latest snapshot, with mode 0600
	// and with any revealed secrets in the clear. If Sluice is away at start, the cache starts from it.
	File string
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

// Cache follows one namespace, or an app's layers. It swaps whole revisions, goes back to an older one only
// if Sluice has never had its own, and keeps its last while Sluice is away. Run Poll or FollowKafka to feed it.
type Cache struct {
	config     CacheConfig
	client     *Client
	current    atomic.Pointer[Snapshot]
	swapping   sync.Mutex
	loaded     chan struct{}
	markLoaded func()
	envs       []string
	triedCopy  atomic.Bool
}

// NewCache returns an empty cache.
func NewCache(c *Client, config CacheConfig) *Cache {
	envs := []string{config.Env}
	if config.Layers {
		envs = strings.Split(config.Env, ",")
	}
	for i := range envs {
		envs[i] = canonical(envs[i])
	}
	config.App, config.Env = canonical(config.App), strings.Join(envs, ",")
	config.Refresh = cmp.Or(config.Refresh, time.Minute)
	if config.Instance == "" {
		host, _ := os.Hostname() // without it, the process's id will do
		config.Instance = fmt.Sprintf("%s:%d", host, os.Getpid())
	}
	config.Instance = strings.Join(strings.FieldsFunc(config.Instance, unicode.IsControl), " ") // it goes in a header
	cache := &Cache{config: config, client: c, loaded: make(chan struct{}), envs: envs}
	cache.markLoaded = sync.OnceFunc(func() { close(cache.loaded) })
	cache.current.Store(&Snapshot{})
	return cache
}

// canonical spells an app or env as events do.
func canonical(name string) string { return norm.NFC.String(strings.ToLower(strings.TrimSpace(name))) }

// follows reports whether the cache may be made of a namespace, by the includes that it last heard of.
func (c *Cache) follows(app, env string) bool {
	if !c.config.Layers {
		return app == c.config.App && env == c.config.Env
	}
	ofApp := app == c.config.App || app == events.SharedApp || slices.Contains(c.Snapshot().includes, app)
	return ofApp && (env == events.BaseEnv || slices.Contains(c.envs, env))
}

// Snapshot returns the latest revision. Take related keys from one snapshot.
func (c *Cache) Snapshot() *Snapshot { return c.current.Load() }

// Loaded closes once Sluice has answered for the first time, even if the namespace is still
// empty, or once the cache has started from its File.
func (c *Cache) Loaded() <-chan struct{} { return c.loaded }

func (c *Cache) isLoaded() bool {
	select {
	case <-c.loaded:
		return true
	default:
		return false
	}
}

// Poll keeps the cache current by long polling, until ctx ends. After the first answer it fetches only what has changed.
func (c *Cache) Poll(ctx context.Context) {
	retries := newPacer()
	for wait := time.Duration(0); ctx.Err() == nil; {
		before := c.Snapshot()
		started := time.Now()
		err := c.fetch(ctx, wait)
		if c.reportError(ctx, err) {
			retries.pause(ctx)
			continue
		}
		retries.Reset()
		// A server that is shutting down answers a long poll at once, with no new revision. Pause, so as not to spin.
		if wait > 0 && c.Snapshot() == before && time.Since(started) < time.Second {
			retries.pause(ctx)
		}
		wait = 30 * time.Second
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
	if !c.follows(e.App, e.Env) || (!before.FromDisk && !before.lacks(e.NamespaceRef)) {
		return true
	}
	// One layer's event may be half of an import, and an event does not say that it has ended a rollout.
	if c.config.Layers || before.Rollouts() != nil || before.FromDisk || e.Revision != before.Revision+1 || !e.ChangesIncluded {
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
	c.swap(nil, &Snapshot{Revision: e.Revision, entries: entries, layers: []events.NamespaceRef{e.NamespaceRef}})
	return true
}

// swap takes a snapshot if it is later. fetchedOver is the one that the cache had when it asked Sluice for it, if it did.
func (c *Cache) swap(fetchedOver, after *Snapshot) {
	c.swapping.Lock()
	defer c.swapping.Unlock()
	before := c.Snapshot()
	// A fresh answer is never older than what was published before it was asked for. If it seems so, Sluice never had that.
	isOfOtherHistory := before == fetchedOver && !after.Stale && slices.ContainsFunc(before.Layers(), after.lacksPublished)
	if !isOfOtherHistory && !after.replaces(before, c.config.App) {
		return
	}
	c.current.Store(after)
	if c.config.File != "" && !after.FromDisk {
		if err := c.saveCopy(after); err != nil && c.config.OnError != nil {
			c.config.OnError(fmt.Errorf("keep a copy on disk: %w", err))
		}
	}
	if c.config.OnChange != nil {
		c.config.OnChange(before, after)
	}
}

// reportError passes err to OnError, unless ctx has ended, and returns whether err is non-nil.
func (c *Cache) reportError(ctx context.Context, err error) bool {
	if err != nil && ctx.Err() == nil && c.config.OnError != nil {
		c.config.OnError(err)
	}
	return err != nil
}
