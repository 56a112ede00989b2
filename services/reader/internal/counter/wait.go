package counter

import (
	"context"
	"time"

	"github.com/sluice/sluice/internal/model"
)

// entry is what the process last learnt of a namespace.
type entry struct {
	ns model.Namespace
	// read is the statement that it was learnt from. invalidated is the latest that had started when an event about it came.
	read, invalidated uint64
	watchers          map[chan struct{}]bool
}

// learn records a counter, and wakes its watchers if it has moved. t.mu must be held.
func (t *Tracker) learn(ns model.Namespace, statement uint64) {
	e := t.known[ns.Name]
	if e == nil {
		if ns.Revision > 0 {
			t.known[ns.Name] = &entry{ns: ns, read: statement}
		}
		return
	}
	if ns.Revision < e.ns.Revision || (e.ns.Revision > 0 && ns.ID != e.ns.ID) {
		t.beginEra(ns.Name)
	}
	if ns != e.ns {
		for wake := range e.watchers {
			select {
			case wake <- struct{}{}:
			default:
			}
		}
	}
	e.ns, e.read = ns, statement
}

// beginEra forgets the counters that nobody watches, so that each does not begin another era when it is next read.
func (t *Tracker) beginEra(cause model.Name) {
	t.era++
	t.invalidated = t.started
	for name, e := range t.known {
		if len(e.watchers) == 0 && name != cause {
			delete(t.known, name)
		}
	}
	t.rewound(cause)
}

// Wait is Read, once moved says yes of the counters, limit has passed, or stop has closed.
// moved is also asked about counters that may be out of date.
func (t *Tracker) Wait(
	ctx context.Context, names []model.Name, limit time.Duration, stop <-chan struct{}, moved func([]model.Namespace) bool,
) (Reading, error) {
	wake := make(chan struct{}, 1)
	arrived := t.watch(names, wake)
	defer t.unwatch(names, wake)
	timer := time.NewTimer(limit)
	defer timer.Stop()
	for over := false; ; {
		var readAfter uint64
		if over {
			// Even "nothing has changed" must rest on a statement that started after the request. The poll is usually that one.
			readAfter = arrived
		}
		recalled, trusted := t.recall(names, readAfter)
		hasMoved := moved(recalled.Namespaces)
		switch {
		case over && trusted && !hasMoved:
			return recalled, nil
		case hasMoved && trusted && recalled.Statement > arrived:
			// The statement that woke the watcher has read all that it wants.
			return recalled, nil
		case hasMoved || !trusted:
			reading, err := t.Read(ctx, names)
			if over || (err != nil && hasMoved) || (err == nil && moved(reading.Namespaces)) {
				return reading, err
			}
		}
		select {
		case <-wake:
		case <-timer.C:
			over = true
		case <-stop:
			over = true
		case <-ctx.Done():
			return Reading{}, ctx.Err()
		}
	}
}

// recall returns watched counters from memory. They are trusted if they were read after
// a given statement, and nothing since suggests that they are wrong.
func (t *Tracker) recall(names []model.Name, after uint64) (reading Reading, trusted bool) {
	reading.Namespaces = make([]model.Namespace, len(names))
	t.mu.Lock()
	defer t.mu.Unlock()
	reading.Era, reading.Statement, trusted = t.era, t.known[names[0]].read, !t.down
	for i, name := range names {
		e := t.known[name]
		reading.Namespaces[i] = e.ns
		if e.read != reading.Statement {
			reading.Statement = 0
		}
		trusted = trusted && e.read > max(after, e.invalidated, t.invalidated)
	}
	return reading, trusted
}

// watch returns the latest statement that has started.
func (t *Tracker) watch(names []model.Name, wake chan struct{}) uint64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, name := range names {
		e := t.known[name]
		if e == nil {
			e = &entry{ns: model.Namespace{Name: name}}
			t.known[name] = e
		}
		if e.watchers == nil {
			e.watchers = map[chan struct{}]bool{}
		}
		e.watchers[wake] = true
	}
	return t.started
}

func (t *Tracker) unwatch(names []model.Name, wake chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, name := range names {
		delete(t.known[name].watchers, wake)
	}
}
