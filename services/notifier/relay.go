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
	// idlePoll bounds the delay from a commit in another process to its event.
	idlePoll = 50 * time.Millisecond
	// eagerPoll replaces it while an import of at most fewBatches is staging, for which the wait would be much of the whole.
	eagerPoll  = 8 * time.Millisecond
	fewBatches = 64
)

// Relay sends the head of the outbox, and returns how long to wait before the next pass.
func (s *Service) Relay(ctx context.Context) (time.Duration, error) {
	switch now, soon, err := s.Store.HasNotices(ctx, fewBatches); {
	case err != nil, !now && !soon:
		return idlePoll, err
	case !now:
		return eagerPoll, nil
	}
	pending, err := s.Store.Outbox(ctx, 200)
	if err != nil || len(pending) == 0 {
		return idlePoll, err
	}
	byTopic := map[string][]store.Notice{}
	for _, n := range sendable(pending) {
		byTopic[n.Topic] = append(byTopic[n.Topic], n)
	}
	// Changes go first, so that whoever sees a completion can expect them.
	var sent []int64
	for _, topic := range []string{events.TopicConfigChanged, events.TopicImportCompleted, events.TopicExportCompleted} {
		if err = s.send(ctx, topic, byTopic[topic]); err != nil {
			break
		}
		for _, n := range byTopic[topic] {
			sent = append(sent, n.ID)
		}
	}
	if len(sent) == 0 {
		return idlePoll, err
	}
	crash.At(crash.AfterAck)
	return 0, errors.Join(err, s.Store.Sent(ctx, sent))
}

// sendable picks at most one revision of each namespace, because the messages of
// one write can succeed and fail apart. An import's completion waits for its revisions.
func sendable(pending []store.Notice) (picked []store.Notice) {
	seen, held := map[int64]bool{}, map[string]bool{}
	for _, n := range pending {
		if n.Topic == events.TopicConfigChanged {
			if seen[n.Namespace.ID] {
				held[n.Ref] = true
				continue
			}
			seen[n.Namespace.ID] = true
		} else if held[n.Ref] {
			continue
		}
		picked = append(picked, n)
	}
	return picked
}

func (s *Service) send(ctx context.Context, topic string, notices []store.Notice) error {
	if len(notices) == 0 {
		return nil
	}
	messages := make([]*message.Message, len(notices))
	for i, n := range notices {
		key, payload := n.Key, []byte(n.Payload)
		if topic == events.TopicConfigChanged {
			var err error
			if payload, err = s.configChanged(ctx, n); err != nil {
				return err
			}
			key = n.Namespace.String()
		}
		messages[i] = message.NewMessageWithContext(ctx, fmt.Sprint(n.ID), payload)
		messages[i].Metadata = message.Metadata{bus.KeyHeader: key, "content-type": events.ContentType}
		if n.TraceParent != "" {
			messages[i].Metadata["traceparent"] = n.TraceParent
		}
	}
	if err := s.Bus.Publish(topic, messages...); err != nil {
		return err
	}
	for _, n := range notices {
		switch topic {
		case events.TopicConfigChanged:
			s.delay.Observe(time.Since(n.CreatedAt).Seconds())
			s.Log.Debug("revision announced", "import", n.Ref, "namespace", n.Namespace.String(), "revision", n.Namespace.Revision)
		case events.TopicImportCompleted:
			s.Log.Info("completion announced", "import", n.Ref)
		default:
			s.Log.Info("completion announced", "task", n.Ref)
		}
	}
	return nil
}
