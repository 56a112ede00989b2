package notifier

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

var errPanicked = errors.New("a panic, which is a bug in Sluice")

// survive, when deferred, turns a panic into an error.
func (s *Service) survive(err *error) {
	if cause := recover(); cause != nil {
		s.Log.Error("the notifier panicked", "panic", cause, "stack", string(debug.Stack()))
		*err = errPanicked
	}
}

// unsendable tells a fault in an event from one in the bus or the database, which would pass with time.
func unsendable(err error) bool {
	return errors.Is(err, bus.ErrTooLarge) || errors.Is(err, bus.ErrRefused) || errors.Is(err, errPanicked)
}

// sendSingly finds which notices spoiled a write. It sends those in a reduced form, or else holds them.
func (r *relay) sendSingly(ctx context.Context, notices []store.Notice) (sent []store.Notice, _ error) {
	for _, n := range notices {
		alone := []store.Notice{n}
		cause := r.send(ctx, alone, r.whole)
		err := cause
		if unsendable(cause) {
			err = r.sendReduced(ctx, n, cause)
		}
		switch {
		case unsendable(err):
			r.hold(n, err)
			continue
		case err != nil:
			return sent, err
		case cause != nil:
			r.unsendables.WithLabelValues(r.topic, "reduced").Inc()
			r.Log.Warn("an event was sent in a reduced form", append(subject(n), "error", cause)...)
		}
		sent = append(sent, n)
	}
	return sent, nil
}

// sendReduced sends the short form of an event. cause is why the bus did not take the whole one.
func (r *relay) sendReduced(ctx context.Context, n store.Notice, cause error) (err error) {
	defer r.survive(&err)
	if n.Topic == store.TopicRefresh {
		return cause // it has nothing to leave out
	}
	payload, err := reduced(n)
	if err != nil {
		return fmt.Errorf("%w, and %w", cause, err)
	}
	return r.send(ctx, []store.Notice{n}, func(context.Context, store.Notice) ([]byte, error) { return payload, nil })
}

func reduced(n store.Notice) ([]byte, error) {
	if n.Topic == events.TopicConfigChanged {
		return encode(n, nil)
	}
	return view.Reduce([]byte(n.Payload))
}

// hold leaves a notice in the outbox, to be tried again. Deleting it would skip a revision, or leave a request unanswered.
func (r *relay) hold(n store.Notice, cause error) {
	n.Payload = ""
	r.held, r.heldUntil = append(r.held, n), time.Now().Add(holdFor)
	r.unsendables.WithLabelValues(r.topic, "held").Inc()
	r.Log.Error("no form of an event can be sent, so it is held", append(subject(n), "error", cause)...)
}
