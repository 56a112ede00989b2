package counter

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
)

const (
	namesAtOnce  = 2000
	queryTimeout = 5 * time.Second
	// A read waits this long for the database. Once one has failed, the others give it only a moment.
	readWait       = 2 * time.Second
	readWaitIfDown = 100 * time.Millisecond
)

// ErrDown means that the database is not answering.
var ErrDown = model.Unavailable(errors.New("the database is not answering"))

// Reading is some namespaces at one instant.
type Reading struct {
	// Namespaces are in the order asked for. One that has never been published is at revision 0.
	Namespaces []model.Namespace
	// Statement orders readings. It is 0 for one that was put together from several.
	Statement uint64
	// Era changes when a counter has gone backwards. A revision number means one thing only within an era.
	Era uint64
}

// Tracker reads counters and wakes those who wait for them.
type Tracker struct {
	query   func(context.Context, []model.Name) (map[model.Name]model.Namespace, error)
	rewound func(model.Name)

	mu sync.Mutex
	// queue has the batches that have not started. They run one at a time, so that their answers are in order.
	queue   []*batch
	running bool
	started uint64
	era     uint64
	down    bool
	// known has every published namespace that has been asked about, and every name that is watched.
	known map[model.Name]*entry
	// invalidated is entry.invalidated for all entries.
	invalidated uint64
}

// batch is one statement, and all who wait for it.
type batch struct {
	names map[model.Name]bool
	done  chan struct{}

	found       map[model.Name]model.Namespace
	err         error
	number, era uint64
}

// New returns a tracker. query must be one statement. rewound is told when a counter has gone backwards.
func New(query func(context.Context, []model.Name) (map[model.Name]model.Namespace, error), rewound func(model.Name)) *Tracker {
	return &Tracker{query: query, rewound: rewound, known: map[model.Name]*entry{}}
}

// Down reports whether the latest statement has failed or is overdue.
func (t *Tracker) Down() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.down
}

// Era returns that of the next Reading.
func (t *Tracker) Era() uint64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.era
}

// Read returns the published revisions of some namespaces.
func (t *Tracker) Read(ctx context.Context, names []model.Name) (Reading, error) {
	t.mu.Lock()
	b, limit := t.join(names...), readWait
	if t.down {
		limit = readWaitIfDown
	}
	t.mu.Unlock()
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case <-b.done:
	case <-timer.C:
		return Reading{}, ErrDown
	case <-ctx.Done():
		return Reading{}, ctx.Err()
	}
	reading := Reading{Namespaces: make([]model.Namespace, len(names)), Statement: b.number, Era: b.era}
	for i, name := range names {
		reading.Namespaces[i] = b.found[name]
		reading.Namespaces[i].Name = name
	}
	return reading, b.err
}

// join adds names to a batch that has not started, which is what keeps a read fresh. t.mu must be held.
func (t *Tracker) join(names ...model.Name) *batch {
	if len(t.queue) == 0 || len(t.queue[len(t.queue)-1].names)+len(names) > namesAtOnce {
		t.queue = append(t.queue, &batch{names: map[model.Name]bool{}, done: make(chan struct{})})
	}
	b := t.queue[len(t.queue)-1]
	for _, name := range names {
		b.names[name] = true
	}
	if !t.running {
		t.running = true
		go t.drain()
	}
	return b
}

func (t *Tracker) drain() {
	for b := t.next(); b != nil; b = t.next() {
		b.err = loop.Catching(func() error { return t.run(b) })()
		t.finish(b)
		close(b.done)
	}
}

func (t *Tracker) next() *batch {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.queue) == 0 {
		t.running = false
		return nil
	}
	b := t.queue[0]
	t.queue = slices.Delete(t.queue, 0, 1)
	t.started++
	b.number = t.started
	return b
}

func (t *Tracker) run(b *batch) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), queryTimeout)
	defer cancel()
	overdue := time.AfterFunc(readWait, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.down = t.down || (t.running && t.started == b.number)
	})
	defer overdue.Stop()
	b.found, err = t.query(ctx, slices.Collect(maps.Keys(b.names)))
	return err
}

func (t *Tracker) finish(b *batch) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.down = b.err != nil
	if b.err != nil {
		// The others would only fail in turn, and the queue would grow for as long as the outage lasts.
		for _, queued := range t.queue {
			queued.err = b.err
			close(queued.done)
		}
		t.queue = nil
		return
	}
	for name := range b.names {
		ns := b.found[name]
		ns.Name = name
		t.learn(ns, b.number)
	}
	b.era = t.era
}
