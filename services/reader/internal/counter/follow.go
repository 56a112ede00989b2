package counter

import (
	"context"

	"github.com/sluice/sluice/internal/model"
)

// Doubt says that a namespace may have changed. It is read now if it is watched, and else by its next watcher.
func (t *Tracker) Doubt(name model.Name) {
	t.mu.Lock()
	defer t.mu.Unlock()
	e := t.known[name]
	if e == nil {
		return
	}
	e.doubted = t.started
	if len(e.watchers) > 0 {
		t.join(name)
	}
}

// DoubtAll is Doubt for every namespace.
func (t *Tracker) DoubtAll() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.doubted = t.started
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
