package snapshot

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/services/reader/internal/memo"
	"github.com/sluice/sluice/services/reader/internal/share"
)

const (
	// A namespace with fewer items is one page, which is cheaper to read again than its changes are.
	incrementalFrom = 200
	// A namespace that was too large is taken to be so for this long, whatever is published in it.
	tooLargeFor = time.Minute
	loadTimeout = 2 * time.Minute
)

// Loader is what the loads of a process share.
type Loader struct {
	Store *store.Store
	Cache *memo.Cache
	// Turns bounds the loads that use the database at once.
	Turns *share.Turns
	// GiveUp returns an error if waiting for the database is pointless.
	GiveUp func() error
	// Loaded is told of each load: whole, incremental, changes or too_large.
	Loaded func(kind string)
}

// Lease is one request's use of snapshots, which count toward the budget until Release. It is for one goroutine.
type Lease struct {
	*Loader
	// Principal is whose turns the loads take.
	Principal string
	// Era is that of the counters which the request has read.
	Era uint64

	entries []*memo.Entry
}

// Release ends the use of all that the lease has returned. It may be repeated.
func (l *Lease) Release() {
	for _, e := range l.entries {
		e.Release()
	}
	l.entries = nil
}

func (l *Lease) keep(e *memo.Entry) any {
	l.entries = append(l.entries, e)
	return e.Value
}

func (l *Lease) key(kind string, ns model.Namespace) memo.Key {
	slot := kind + " " + strconv.FormatUint(l.Era, 10) + " " + strconv.FormatInt(ns.ID, 10)
	return memo.Key{Slot: slot, Version: strconv.FormatInt(ns.Revision, 10)}
}

// Held returns a revision's snapshot if it has been loaded, or else nil.
func (l *Lease) Held(ns model.Namespace) *Snapshot {
	e := l.Cache.Held(l.key("items", ns))
	if e == nil {
		return nil
	}
	return l.keep(e).(*Snapshot)
}

// Load returns the snapshot of a published revision.
func (l *Lease) Load(ctx context.Context, ns model.Namespace) (*Snapshot, error) {
	ns.Overlay = model.Overlay{} // all callers share the snapshot
	if held := l.Held(ns); held != nil {
		return held, nil
	}
	key, before := l.key("items", ns), &Snapshot{}
	if e := l.Cache.Newest(key.Slot); e != nil {
		defer e.Release()
		before = e.Value.(*Snapshot)
	}
	var delta *Delta
	if len(before.items) >= incrementalFrom {
		var err error
		delta, err = l.Delta(ctx, ns, before.Revision)
		if err != nil {
			return nil, err
		}
	}
	value, err := l.get(ctx, key, func(ctx context.Context, meter *memo.Meter) (any, error) {
		return l.build(ctx, meter, ns, before, delta)
	})
	if errors.Is(err, memo.ErrNoRoom) {
		return Stored(l.Store, ns), nil
	} else if err != nil {
		return nil, err
	}
	return value.(*Snapshot), nil
}

// get shares a load between requests, so it outlives the one that started it.
func (l *Lease) get(ctx context.Context, key memo.Key, load func(context.Context, *memo.Meter) (any, error)) (any, error) {
	e, err := l.Cache.Get(ctx, key, l.GiveUp, func(meter *memo.Meter) (any, error) {
		ctx, cancel := context.WithTimeout(context.Background(), loadTimeout)
		defer cancel()
		done, err := l.Turns.Take(ctx, l.Principal)
		if err != nil {
			return nil, model.Unavailable(err)
		}
		defer done()
		return load(ctx, meter)
	})
	if err != nil {
		return nil, err
	}
	return l.keep(e), nil
}

func (l *Loader) build(ctx context.Context, meter *memo.Meter, ns model.Namespace, before *Snapshot, delta *Delta) (*Snapshot, error) {
	if time.Since(before.tooLargeAt) < tooLargeFor {
		return &Snapshot{Namespace: ns, store: l.Store, tooLargeAt: before.tooLargeAt}, nil
	}
	var items []*Item
	var err error
	kind := "whole"
	if delta != nil {
		// Shared items are charged to each snapshot, since either may be evicted first.
		kind, items = "incremental", apply(before.items, delta.Items)
		err = meter.Add(sizeOfAll(items))
	} else {
		all := collector{meter: meter}
		err = l.Store.Items(ctx, ns, "", all.add)
		items, err = all.items, errors.Join(err, all.err)
	}
	if errors.Is(err, memo.ErrTooLarge) {
		meter.Reset()
		l.Loaded("too_large")
		return &Snapshot{Namespace: ns, store: l.Store, tooLargeAt: time.Now()}, nil
	} else if err != nil {
		return nil, err
	}
	l.Loaded(kind)
	return Of(ns, items), nil
}

// collector copies items, for as long as the budget has room for them.
type collector struct {
	meter *memo.Meter
	items []*Item
	err   error
}

func (c *collector) add(item *Item) bool {
	c.err = c.meter.Add(sizeOf(item))
	c.items = append(c.items, new(*item))
	return c.err == nil
}
