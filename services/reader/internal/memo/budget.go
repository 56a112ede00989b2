package memo

import "errors"

var (
	// ErrTooLarge means that one value would take more than a quarter of the budget.
	ErrTooLarge = errors.New("too large for the reader's memory")
	// ErrNoRoom means that values in use fill the budget.
	ErrNoRoom = errors.New("the reader's memory is all in use")
)

// overhead is about what the cache itself spends on an entry.
func (k Key) overhead() int { return 512 + len(k.Slot) + len(k.Version) }

// Meter charges a value to the budget while it is being built.
type Meter struct{ entry *Entry }

// Add makes room for more bytes. It fails with ErrTooLarge or ErrNoRoom.
func (m *Meter) Add(bytes int) error {
	e, c := m.entry, m.entry.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if e.size+int64(bytes) > c.budget/4 {
		return ErrTooLarge
	}
	for c.used+int64(bytes) > c.budget {
		if c.idle.Len() == 0 {
			return ErrNoRoom
		}
		c.drop(c.idle.Back().Value.(*Entry))
	}
	e.size += int64(bytes)
	c.used += int64(bytes)
	return nil
}

// Reset gives back all that was added.
func (m *Meter) Reset() {
	e, c := m.entry, m.entry.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	added := e.size - int64(e.key.overhead())
	c.used -= added
	e.size -= added
}

// drop forgets an entry. One that is in use stays charged until its last Release. c.mu must be held.
func (c *Cache) drop(e *Entry) {
	if e.dropped {
		return
	}
	e.dropped = true
	delete(c.entries, e.key)
	if c.newest[e.key.Slot] == e {
		delete(c.newest, e.key.Slot)
	}
	if e.idle != nil {
		c.idle.Remove(e.idle)
		c.used -= e.size
	}
}

// Clear forgets everything.
func (c *Cache) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.entries {
		c.drop(e)
	}
}

// Used returns the bytes that are charged.
func (c *Cache) Used() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.used
}
