package snapshot

import (
	"context"
	"errors"
	"strconv"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/services/reader/internal/memo"
)

const (
	// MaxSpan is the most revisions that a delta crosses. After a restore, the counters are moved
	// much further than this, because a revision from before it may belong to a lost history.
	MaxSpan = 10_000
	// maxVersions is the most versions that those revisions may have written.
	maxVersions = 10_000
)

// Delta is what has changed between two revisions.
type Delta struct {
	// Items are the newest versions of the keys that were written, tombstones included, in key order.
	Items []*Item
}

// Delta returns what has changed in a namespace since an earlier revision, or nil if that cannot be told.
func (l *Lease) Delta(ctx context.Context, ns model.Namespace, since int64) (*Delta, error) {
	if since < 1 || since >= ns.Revision || ns.Revision-since > MaxSpan {
		return nil, nil
	}
	key := l.key("changes", ns)
	key.Version += " " + strconv.FormatInt(since, 10)
	value, err := l.get(ctx, key, func(ctx context.Context, meter *memo.Meter) (any, error) {
		return l.loadDelta(ctx, meter, ns, since)
	})
	if errors.Is(err, memo.ErrNoRoom) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return value.(*Delta), nil
}

func (l *Loader) loadDelta(ctx context.Context, meter *memo.Meter, ns model.Namespace, since int64) (*Delta, error) {
	keys, known, err := l.Store.KeysSince(ctx, ns, since, maxVersions)
	if err != nil || !known {
		return nil, err
	}
	changed := collector{meter: meter}
	err = l.Store.LookupEach(ctx, ns, keys, func(_ int, item *Item) bool {
		// A key has no version if retention has just removed its tombstone.
		known = item != nil
		return known && changed.add(item)
	})
	if !known || errors.Is(changed.err, memo.ErrTooLarge) {
		meter.Reset()
		return nil, err
	}
	if err := errors.Join(err, changed.err); err != nil {
		return nil, err
	}
	l.Loaded("changes")
	return &Delta{changed.items}, nil
}
