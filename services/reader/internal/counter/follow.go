package counter

import (
	"context"

	"github.com/sluice/sluice/internal/model"
)

// Invalidate says that a namespace may have changed. It is read now if it is watched, and else by its next watcher.
func (t *Tracker) Invalidate(name model.Name) {
	t.mu.Lock()
	defer t.mu.Unlock()
	e := t.known[name]
	if e == nil {
		return
	}
	e.invalidated = t.started
	if len(e.watchers) > 0 {
		t.join(name)
	}
}

// InvalidateAll is Invalidate for every namespace.
func (t *Tracker) InvalidateAll() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.invalidated = t.started
	for name, e := range t.known {
		if len(e.watchers) > 0 {
			t.join(name)
		}
	}
}

// Poll reads every watched counter. With none it still runs a statement, to learn whether the database is there.
func (t *Tracker) Poll(ctx context.Context) error {
	t.mu.Lock()
	last := t.join()
	for name, e := range t.known {
		if len(e.watchers) > 0 {
			last = t.join(name)
		} else if e.ns.Revision == 0 {
			delete(t.known, name)
		}
	}
	t.mu.Unlock()
	select {
	case <-last.done:
		return last.err
	case <-ctx.Done():
		return ctx.Err()
	}
}
