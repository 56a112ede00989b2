package memo

import (
	"container/list"
	"context"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/loop"
)

// Key names a value. A new version in a slot makes the one before it the first to be evicted.
type Key struct{ Slot, Version string }

// Cache is safe for concurrent use.
type Cache struct {
	budget int64

	mu      sync.Mutex
	used    int64
	entries map[Key]*Entry
	newest  map[string]*Entry
	// idle has the entries that nobody uses, with the next to be evicted at its back.
	idle list.List
}

// Entry is a value that is in use until Release.
type Entry struct {
	Value any

	cache *Cache
	key   Key
	built chan struct{}
	err   error
	// The cache's lock guards the rest.
	size    int64
	users   int
	ready   bool
	dropped bool
	idle    *list.Element
}

// New returns an empty cache.
func New(budget int64) *Cache {
	return &Cache{budget: budget, entries: map[Key]*Entry{}, newest: map[string]*Entry{}}
}

// Get returns a key's value, which it builds if need be. build runs in a goroutine of its own, because others may
// be waiting for it after this caller has left. Now and then, giveUp is asked for a reason to stop waiting.
func (c *Cache) Get(ctx context.Context, key Key, giveUp func() error, build func(*Meter) (any, error)) (*Entry, error) {
	e, ready := c.useOrStart(key, build)
	for !ready {
		var err error
		select {
		case <-e.built:
			ready, err = true, e.err
		case <-ctx.Done():
			err = ctx.Err()
		case <-time.After(250 * time.Millisecond):
			err = giveUp()
		}
		if err != nil {
			e.Release()
			return nil, err
		}
	}
	return e, nil
}

func (c *Cache) useOrStart(key Key, build func(*Meter) (any, error)) (e *Entry, ready bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e = c.entries[key]
	if e == nil {
		// The builder is a user too.
		e = &Entry{cache: c, key: key, built: make(chan struct{}), users: 1}
		c.entries[key] = e
		go e.build(build)
	}
	e.use()
	return e, e.ready
}

func (e *Entry) build(build func(*Meter) (any, error)) {
	e.err = loop.Catching(func() (err error) {
		meter := &Meter{e}
		if err := meter.Add(e.key.overhead()); err != nil {
			return err
		}
		e.Value, err = build(meter)
		return err
	})()
	c := e.cache
	c.mu.Lock()
	if e.err != nil {
		c.drop(e)
	} else if !e.dropped {
		if before := c.newest[e.key.Slot]; before != nil && before.idle != nil {
			c.idle.MoveToBack(before.idle)
		}
		c.newest[e.key.Slot], e.ready = e, true
	}
	c.mu.Unlock()
	e.Release()
	close(e.built)
}

// Held returns a key's value if it has been built, or else nil.
func (c *Cache) Held(key Key) *Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[key]
	if e == nil || !e.ready {
		return nil
	}
	e.use()
	return e
}

// Newest returns the value that was last built in a slot, or nil.
func (c *Cache) Newest(slot string) *Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.newest[slot]
	if e != nil {
		e.use()
	}
	return e
}

func (e *Entry) use() {
	e.users++
	if e.idle != nil {
		e.cache.idle.Remove(e.idle)
		e.idle = nil
	}
}

// Release ends one use of an entry, which may be nil.
func (e *Entry) Release() {
	if e == nil {
		return
	}
	c := e.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	e.users--
	switch {
	case e.users > 0:
	case e.dropped:
		c.used -= e.size
	case c.newest[e.key.Slot] == e:
		e.idle = c.idle.PushFront(e)
	default:
		e.idle = c.idle.PushBack(e)
	}
}
