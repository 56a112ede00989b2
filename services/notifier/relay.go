package notifier

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

const (
	noticesPerPass = 200
	// Revisions are small, and a pass looks at enough of them to find every namespace that a burst of events has changed.
	revisionsPerPass = 1000
	// maxWaves keeps a busy namespace from holding up the next pass.
	maxWaves = 25
	// holdFor is how long a notice of which no form could be sent is passed over.
	holdFor = 30 * time.Second
)

// A relay sends the notices of one topic.
type relay struct {
	*Service
	topic string
	// waiting fires when it may have something to send.
	waiting loop.Signal
	// held are passed over until heldUntil. A held revision holds the rest of its namespace too.
	held      []store.Notice
	heldUntil time.Time
}

// pass sends the oldest notices that may go, and returns how many it sent or held.
func (r *relay) pass(ctx context.Context) (handled int, err error) {
	defer r.survive(&err)
	if time.Now().After(r.heldUntil) {
		r.held = nil
	}
	limit := noticesPerPass
	if r.topic == events.TopicConfigChanged {
		limit = revisionsPerPass
	}
	pending, err := r.Store.Sendable(ctx, r.topic, r.held, limit)
	if err != nil || len(pending) == 0 {
		return 0, err
	}
	if r.topic == store.TopicRolloutMoved {
		return len(pending), r.markSent(ctx, pending)
	}
	var sent []store.Notice
	for _, wave := range inWaves(pending) {
		var some []store.Notice
		some, err = r.sendWave(ctx, wave)
		handled, sent = handled+len(wave), append(sent, some...)
		if err != nil || len(some) < len(wave) {
			break
		}
	}
	if len(sent) == 0 {
		return handled, err
	}
	crash.At(crash.AfterAck)
	return handled, errors.Join(err, r.markSent(ctx, sent))
}

// sendWave sends notices in one write if it can, and returns those that the broker has taken.
func (r *relay) sendWave(ctx context.Context, notices []store.Notice) (sent []store.Notice, err error) {
	whole := r.whole
	if r.topic == events.TopicConfigChanged && len(notices) > 1 {
		whole = r.readAhead(ctx, notices)
	}
	if err = r.send(ctx, notices, whole); err == nil {
		sent = notices
	} else if unsendable(err) {
		sent, err = r.sendSingly(ctx, notices)
	}
	for _, n := range sent {
		r.announced(n)
	}
	return sent, err
}

// markSent takes notices out of the outbox. Refreshes are queued here and not by the publish, so that only the
// notifier needs the setting, and no process queues what the notifier will not send.
func (r *relay) markSent(ctx context.Context, sent []store.Notice) error {
	if (r.topic == events.TopicConfigChanged || r.topic == store.TopicRolloutMoved) && r.SpringBus.on() {
		return r.sentThenRefresh(ctx, sent)
	}
	ids := make([]int64, len(sent))
	for i, n := range sent {
		ids[i] = n.ID
	}
	return r.Store.Sent(ctx, ids)
}

// inWaves puts at most one revision of a namespace in each wave, because the messages of one write can succeed and
// fail apart. Other notices are all in the first. What fits in no wave is left for the next pass.
func inWaves(pending []store.Notice) (waves [][]store.Notice) {
	next := map[int64]int{} // by namespace
	for _, n := range pending {
		at := next[n.Namespace.ID]
		if at == maxWaves || (at < len(waves) && len(waves[at]) == noticesPerPass) {
			next[n.Namespace.ID] = maxWaves
			continue
		}
		if at == len(waves) {
			waves = append(waves, nil)
		}
		waves[at] = append(waves[at], n)
		if n.Topic == events.TopicConfigChanged {
			next[n.Namespace.ID]++
		}
	}
	return waves
}

// A form makes a notice's event.
type form func(context.Context, store.Notice) ([]byte, error)

func (s *Service) whole(ctx context.Context, n store.Notice) ([]byte, error) {
	switch n.Topic {
	case events.TopicConfigChanged:
		return s.configChanged(ctx, n)
	case store.TopicRefresh:
		return encodeRefresh(n)
	}
	return []byte(n.Payload), nil
}

func (r *relay) send(ctx context.Context, notices []store.Notice, payloadOf form) (err error) {
	defer r.survive(&err)
	messages := make([]*message.Message, len(notices))
	for i, n := range notices {
		payload, err := payloadOf(ctx, n)
		if err != nil {
			return err
		}
		key := n.Key
		if n.Topic == events.TopicConfigChanged {
			key = n.Namespace.String()
		}
		messages[i] = message.NewMessageWithContext(ctx, fmt.Sprint(n.ID), payload)
		messages[i].Metadata = message.Metadata{bus.KeyHeader: key}
		if n.Topic != store.TopicRefresh {
			messages[i].Metadata["content-type"] = events.ContentType
		}
		if n.TraceParent != "" {
			messages[i].Metadata["traceparent"] = n.TraceParent
		}
	}
	if r.topic == store.TopicRefresh {
		return r.SpringBus.Publisher.Publish(r.SpringBus.Topic, messages...)
	}
	return r.Bus.Publish(r.topic, messages...)
}

func (s *Service) announced(n store.Notice) {
	switch n.Topic {
	case events.TopicConfigChanged:
		s.delay.Observe(time.Since(n.CreatedAt).Seconds())
		s.Log.Debug("revision announced", subject(n)...)
	case store.TopicRefresh:
		s.Log.Debug("refresh sent", subject(n)...)
	case events.TopicImportProposed:
		s.Log.Info("proposal announced", subject(n)...)
	default:
		s.Log.Info("completion announced", subject(n)...)
	}
}

// subject names a notice in the log.
func subject(n store.Notice) []any {
	switch n.Topic {
	case events.TopicConfigChanged:
		return []any{"import", n.Ref, "namespace", n.Namespace.String(), "revision", n.Namespace.Revision}
	case events.TopicImportCompleted, events.TopicImportProposed:
		return []any{"import", n.Ref}
	case store.TopicRefresh:
		return []any{"import", n.Ref, "app", n.Key}
	}
	return []any{"task", n.Ref}
}
