package notifier

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

const (
	noticesPerPass = 200
	// holdFor is how long a notice of which no form could be sent is passed over.
	holdFor = 30 * time.Second
)

// A relay sends the notices of one topic.
type relay struct {
	*Service
	topic string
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
	pending, err := r.Store.Sendable(ctx, r.topic, r.held, noticesPerPass)
	if err != nil || len(pending) == 0 {
		return 0, err
	}
	if r.topic == store.TopicRolloutMoved {
		return len(pending), r.markSent(ctx, pending)
	}
	notices := firstOfEachNamespace(pending)
	sent := notices
	whole := r.whole
	if r.topic == events.TopicConfigChanged && len(notices) > 1 {
		whole = r.readAhead(ctx, notices)
	}
	err = r.send(ctx, notices, whole)
	if unsendable(err) {
		sent, err = r.sendSingly(ctx, notices)
	} else if err != nil {
		return 0, err
	}
	if len(sent) == 0 {
		return len(notices), err
	}
	crash.At(crash.AfterAck)
	for _, n := range sent {
		r.announced(n)
	}
	return len(notices), errors.Join(err, r.markSent(ctx, sent))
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

// firstOfEachNamespace picks at most one revision of each namespace, because the messages of
// one write can succeed and fail apart. It keeps every completion.
func firstOfEachNamespace(pending []store.Notice) (picked []store.Notice) {
	seen := map[int64]bool{}
	for _, n := range pending {
		if n.Topic != events.TopicConfigChanged || !seen[n.Namespace.ID] {
			picked = append(picked, n)
		}
		seen[n.Namespace.ID] = true
	}
	return picked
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
