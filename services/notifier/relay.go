package notifier

import (
	"context"
	"encoding/json"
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
	// A revision with more changes, or a larger event, is announced without its changes.
	maxChanges    = 500
	maxEventBytes = 256 << 10
)

// Relay sends the head of the outbox, and returns how long to wait before the next pass.
func (s *Service) Relay(ctx context.Context) (time.Duration, error) {
	switch now, soon, err := s.Store.Outlook(ctx, fewBatches); {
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

// configChanged builds a revision's event from its versions, which never change, so a repeat is identical.
func (s *Service) configChanged(ctx context.Context, n store.Notice) ([]byte, error) {
	items, err := s.Store.Written(ctx, n.Namespace, "", maxChanges+1)
	if err != nil && !errors.Is(err, store.ErrBelowFloor) {
		return nil, err
	}
	if err == nil && len(items) <= maxChanges {
		if changes := publicChanges(items); changes != nil {
			if payload, err := encode(n, changes); err != nil || len(payload) <= maxEventBytes {
				return payload, err
			}
		}
	}
	return encode(n, nil)
}

// publicChanges returns nil if the items hold a secret value or are plainly too large.
func publicChanges(items []store.Item) []events.Change {
	changes, size := make([]events.Change, len(items)), 0
	for i, item := range items {
		if size += len(item.Value); size > maxEventBytes || (item.Secret && !item.Deleted) {
			return nil
		}
		if changes[i] = (events.Change{Key: item.Key, Action: events.ActionDelete}); !item.Deleted {
			changes[i] = events.Change{Key: item.Key, Action: events.ActionSet, Value: &items[i].Value, HotReload: item.HotReload}
		}
	}
	return changes
}

func encode(n store.Notice, changes []events.Change) ([]byte, error) {
	ns := n.Namespace
	event, err := events.New(events.TopicConfigChanged, events.Source, fmt.Sprintf("%s/%s@%d", n.Ref, ns.Name, ns.Revision), n.CreatedAt, events.ConfigChanged{
		NamespaceRef: events.NamespaceRef{App: ns.App, Env: ns.Env, Revision: ns.Revision},
		ImportID:     n.Ref, ChangesIncluded: changes != nil, Changes: append([]events.Change{}, changes...),
	})
	if err != nil {
		return nil, err
	}
	event.Subject, event.TraceParent = ns.String(), n.TraceParent
	return json.Marshal(event)
}
