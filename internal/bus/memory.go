package bus

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/pubsub/gochannel"
)

type memory struct {
	scope  *scope
	topics map[string]*memoryTopic
}

// Each topic has a GoChannel to itself. A blocked Publish holds its GoChannel's lock, so with a shared one
// a handler that publishes would deadlock against anybody who subscribes.
type memoryTopic struct {
	*gochannel.GoChannel
	subscribers atomic.Int32
	departures  atomic.Int64
}

// Memory returns a bus for one process. Its Publish waits until every subscriber has acked.
func Memory(log *slog.Logger) Bus {
	quiet := watermill.NewSlogLoggerWithLevelMapping(log, map[slog.Level]slog.Level{slog.LevelInfo: slog.LevelDebug})
	m := &memory{scope: newScope(), topics: map[string]*memoryTopic{}}
	for _, name := range allTopics {
		channel := gochannel.NewGoChannel(gochannel.Config{BlockPublishUntilSubscriberAck: true}, quiet)
		m.topics[name] = &memoryTopic{GoChannel: channel}
	}
	return m
}

func (m *memory) topic(name string) (*memoryTopic, error) {
	if t := m.topics[name]; t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("there is no topic %q", name)
}

func (m *memory) Publish(topic string, messages ...*message.Message) error {
	t, err := m.topic(topic)
	if err != nil || len(messages) == 0 {
		return err
	}
	ctx, leave, err := m.scope.enter(messages[0].Context())
	if err != nil {
		return err
	}
	defer leave()
	for _, msg := range messages {
		if err := t.publish(ctx, topic, msg.Copy()); err != nil {
			return fmt.Errorf("publish to %s: %w", topic, err)
		}
	}
	return nil
}

// publish adds what GoChannel lacks: a way to stop waiting, and an error when nobody acked.
func (t *memoryTopic) publish(ctx context.Context, topic string, msg *message.Message) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	departures := t.departures.Load()
	timeout := time.After(publishTimeout)
	// Sluice's own reader starts beside the sender, so it may be a moment late. GoChannel would drop the message.
	for groups[topic] != "" && t.subscribers.Load() == 0 {
		select {
		case <-time.After(time.Millisecond):
		case <-timeout:
			return fmt.Errorf("nobody subscribed within %s", publishTimeout)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	done := make(chan error, 1)
	go func() { done <- t.Publish(topic, msg) }()
	select {
	case err := <-done:
		if err == nil && t.departures.Load() != departures {
			return errors.New("a subscriber stopped, and may not have handled the message")
		}
		return err
	case <-timeout:
		return fmt.Errorf("not handled within %s", publishTimeout)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (m *memory) Subscriber(string) message.Subscriber {
	return subscriber{bus: m.scope, own: newScope(), open: m.open}
}

func (m *memory) open(ctx context.Context, topic string) (feed, error) {
	t, err := m.topic(topic)
	if err != nil {
		return nil, err
	}
	// Ending the subscription releases a blocked publisher. That must wait until the departure is counted,
	// or the publisher would take its message for handled.
	subscribed, unsubscribe := context.WithCancel(context.WithoutCancel(ctx))
	in, err := t.Subscribe(subscribed, topic)
	if err != nil {
		unsubscribe()
		return nil, err
	}
	t.subscribers.Add(1)
	return func(out chan<- *message.Message) {
		defer unsubscribe()
		defer t.departures.Add(1)
		defer t.subscribers.Add(-1)
		for {
			select {
			case msg := <-in:
				if !deliver(ctx, msg, out, func() {}) {
					return
				}
				msg.Ack()
			case <-ctx.Done():
				return
			}
		}
	}, nil
}

func (m *memory) Ping(context.Context) error {
	if m.topics[ImportBatches].subscribers.Load() == 0 {
		return errors.New("no applier is reading import batches")
	}
	return nil
}

func (m *memory) Close() error {
	m.scope.close()
	var errs []error
	for _, t := range m.topics {
		errs = append(errs, t.Close())
	}
	return errors.Join(errs...)
}
