package notifier

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

const (
	maxCallers = 16
	// With waits that double from a second to an hour, this tries for about 13 hours.
	maxCallbackAttempts = 25
)

// PostCallbacks starts the callbacks that are due.
func (s *Service) PostCallbacks(ctx context.Context) (time.Duration, error) {
	due, err := s.Store.Due(ctx, store.CallbackWork, maxCallers)
	for _, d := range due {
		if err := s.callers.Acquire(ctx, 1); err != nil {
			return 0, err
		}
		lease, err := s.Store.Claim(ctx, d)
		if err != nil {
			s.callers.Release(1)
			if errors.Is(err, store.ErrMovedOn) {
				continue
			}
			return 0, err
		}
		s.calls.Go(func() {
			defer s.callers.Release(1)
			if err := s.call(ctx, lease); err != nil && ctx.Err() == nil {
				s.Log.Warn("a callback's outcome was not recorded, so it will be tried again", "error", err)
			}
		})
	}
	if len(due) == maxCallers {
		return 0, err
	}
	return 250 * time.Millisecond, err
}

func (s *Service) call(ctx context.Context, lease store.Lease) (err error) {
	defer s.survive(&err)
	c, err := s.Store.Callback(ctx, lease)
	if err != nil {
		return err
	}
	isProposal := c.URL == store.ProposalHook
	if isProposal {
		c.URL = s.Callbacks.ProposalURL
	}
	if c.URL == "" {
		return s.Store.DropCallback(ctx, lease)
	}
	event, failure := storedEvent(c)
	log := s.Log.With("import", c.Ref)
	if event.Type == events.Type(events.TopicExportCompleted) {
		log = s.Log.With("task", c.Ref)
	}
	if failure == nil && !isProposal {
		failure = s.Callbacks.Check(c.URL) // the settings may have changed since the request was accepted
	}
	possible := failure == nil
	if possible {
		failure = s.Store.WhileLeased(ctx, lease, func(ctx context.Context) error { return s.post(ctx, c, event) })
	}
	answer, _ := errors.AsType[rejection](failure)
	switch {
	case failure == nil:
		s.callbacks.WithLabelValues("delivered").Inc()
		log.Info("callback delivered")
	case possible && answer.status != http.StatusGone && (lease.Attempts < maxCallbackAttempts || ctx.Err() != nil):
		s.callbacks.WithLabelValues("retried").Inc()
		log.Warn("callback will be tried again", "attempt", lease.Attempts, "error", failure)
		return s.Store.Release(ctx, lease, max(loop.Backoff(lease.Attempts, time.Second, time.Hour), answer.retryAfter))
	default:
		s.callbacks.WithLabelValues("abandoned").Inc()
		log.Error("callback abandoned", "attempt", lease.Attempts, "error", failure)
	}
	return s.Store.DropCallback(ctx, lease)
}
