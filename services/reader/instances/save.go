package instances

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/store"
	stored "github.com/sluice/sluice/internal/store/instances"
)

const (
	saveEvery  = time.Second
	renewEvery = stored.TrackerTTL / 6
	tidyEvery  = 30 * time.Second
)

// Run saves what has been seen, until ctx ends. What it has saved then expires by itself.
func (t *Tracker) Run(ctx context.Context) error {
	// Waiting first spares a short embedded command any write.
	if loop.Sleep(ctx, saveEvery, nil) {
		loop.Run(ctx, t.Log, "save instances", nil, func(ctx context.Context) (time.Duration, error) {
			return saveEvery, t.pass(ctx, time.Now())
		})
	}
	return nil
}

// pass runs the same statements with any number of instances, unless some have come, gone or moved.
func (t *Tracker) pass(ctx context.Context, now time.Time) error {
	if err := t.renew(ctx, now); err != nil {
		return err
	}
	t.expireLeavers(now)
	// Nothing else expires while saves fail, or its room would be given away before it had been forgotten.
	if err := t.save(ctx); err != nil || now.Sub(t.tidiedAt) < tidyEvery {
		return err
	}
	t.tidiedAt = now
	t.expire(now)
	t.warnIfFull()
	return errors.Join(t.save(ctx), stored.ClearDeadTrackers(ctx, t.Store))
}

// renew keeps the tracker alive. After an outage or a restore has ended it, it starts again under a new id.
func (t *Tracker) renew(ctx context.Context, now time.Time) error {
	if t.id != "" && now.Sub(t.renewedAt) < renewEvery {
		return nil
	}
	err := store.ErrMovedOn
	if t.id != "" {
		err = stored.RenewTracker(ctx, t.Store, t.id)
	}
	if errors.Is(err, store.ErrMovedOn) {
		err = t.startAgain(ctx)
	}
	if err == nil {
		t.renewedAt = now
	}
	return err
}

func (t *Tracker) startAgain(ctx context.Context) error {
	id := uuid.NewString()
	if err := stored.AddTracker(ctx, t.Store, id); err != nil {
		return err
	}
	t.id = id
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, e := range t.entries {
		t.unsaved[e] = struct{}{}
	}
	return nil
}

func (t *Tracker) save(ctx context.Context) error {
	t.mu.Lock()
	taken := t.unsaved
	t.unsaved = map[*entry]struct{}{}
	changed := make([]stored.Running, 0, len(taken))
	for e := range taken {
		changed = append(changed, e.Running)
	}
	t.mu.Unlock()

	err := stored.SaveInstances(ctx, t.Store, t.id, changed)

	t.mu.Lock()
	defer t.mu.Unlock()
	for e := range taken {
		_, changedAgain := t.unsaved[e]
		if err != nil {
			t.unsaved[e] = struct{}{}
		} else if len(e.Layers) == 0 && !changedAgain {
			delete(t.entries, e.Instance)
		}
	}
	if errors.Is(err, store.ErrMovedOn) {
		t.id = ""
		return nil
	}
	return err
}

func (t *Tracker) warnIfFull() {
	t.mu.Lock()
	turnedAway := t.turnedAway
	t.turnedAway = map[string]int{}
	t.mu.Unlock()
	for principal, reads := range turnedAway {
		t.Log.Warn("too many instances to track, so some are not listed; give each one a name that lasts, or add readers",
			"principal", principal, "reads", reads)
	}
}
