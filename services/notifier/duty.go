package notifier

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

const (
	// idlePoll bounds the delay from a commit in another process to its event, if the bell is not heard.
	idlePoll = 50 * time.Millisecond
	// maxFailures in a row make a relay ask whether the bus can be reached at all.
	maxFailures = 3
)

var topics = []string{events.TopicConfigChanged, events.TopicImportCompleted, events.TopicImportProposed, events.TopicExportCompleted}

// holdOutbox relays for as long as it keeps the duty. Two relays of one topic would reorder events.
func (s *Service) holdOutbox(ctx context.Context) (time.Duration, error) {
	lease, err := s.Store.ClaimDuty(ctx, store.OutboxDuty)
	if errors.Is(err, store.ErrMovedOn) {
		return 500 * time.Millisecond, nil
	} else if err != nil {
		return 0, err
	}
	s.Log.Info("relaying the outbox")
	err = s.Store.WhileLeased(ctx, lease, s.relayUntilCutOff)
	return time.Second, errors.Join(err, s.Store.Release(ctx, lease, 0))
}

// A duty is one spell of relaying.
type duty struct {
	*Service
	giveUp context.CancelFunc
}

// relayUntilCutOff relays each topic by itself, so that one that fails or hangs holds up no other, until ctx ends.
// It also stops when the bus is out of reach, in case only this process is cut off.
func (s *Service) relayUntilCutOff(ctx context.Context) error {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	d := &duty{Service: s, giveUp: giveUp}
	var running sync.WaitGroup
	for _, r := range s.relays {
		running.Go(func() { d.run(ctx, r) })
	}
	if !s.SpringBus.on() {
		running.Go(func() { s.dropRefreshes(ctx) })
	}
	if s.Bell != nil {
		running.Go(func() { s.Bell.Listen(ctx, func() { d.wake(events.TopicConfigChanged, events.TopicImportCompleted) }) })
	}
	loop.Run(ctx, s.Log, "watch the outbox", &s.Store.Noticed, d.watch)
	running.Wait()
	return nil
}

// watch polls for all the relays, so that an idle outbox costs one query, and a full one is not searched for what it lacks.
func (d *duty) watch(ctx context.Context) (time.Duration, error) {
	waiting, err := d.Store.WaitingTopics(ctx)
	d.wake(waiting...)
	return idlePoll, err
}

func (d *duty) wake(topics ...string) {
	for _, r := range d.relays {
		if slices.Contains(topics, r.topic) {
			r.waiting.Fire()
		}
	}
}

func (d *duty) run(ctx context.Context, r *relay) {
	for failures := 0; ctx.Err() == nil; {
		woken := r.waiting.Next()
		handled, err := r.pass(ctx)
		if err != nil && ctx.Err() == nil {
			failures++
			d.failed(ctx, r.topic, failures, err)
			continue
		}
		failures = 0
		if handled == 0 {
			loop.Sleep(ctx, time.Hour, woken)
		} else if r.topic == events.TopicConfigChanged {
			d.wake(events.TopicImportCompleted, store.TopicRefresh) // those wait for their revisions
		}
	}
}

// failed reports a failed pass, and pauses.
func (d *duty) failed(ctx context.Context, topic string, failures int, err error) {
	d.Store.DB.CountRetry(err)
	d.Log.Warn("events are waiting in the outbox", "topic", topic, "error", err)
	if failures >= maxFailures {
		if err := d.Bus.Ping(ctx); err != nil {
			d.giveUp()
		}
	}
	loop.Sleep(ctx, time.Second, nil)
}
