package bus

import (
	"context"
	"log/slog"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"golang.org/x/time/rate"

	"github.com/sluice/sluice/internal/loop"
)

// OutboxBell is the topic of the Bell.
const OutboxBell = "outbox-bell"

// bellKept is the retention of the bell's topic. Nobody reads an old ring.
const bellKept = time.Hour

// Bell lets one process wake another, by an empty message. It only saves waiting for a poll, so nothing is lost if it fails.
type Bell struct {
	kafka *Kafka
	topic string
}

// NewBell connects to nothing yet. The bell has connections of its own, and makes its topic when it is first used.
func NewBell(cfg KafkaConfig, log *slog.Logger) (*Bell, error) {
	topic := cfg.TopicPrefix + OutboxBell
	k, err := NewForeign(cfg, topic, log)
	if err != nil {
		return nil, err
	}
	k.retention = bellKept
	return &Bell{k, topic}, nil
}

// RingAt rings after signal fires, until ctx ends. Those that come during a ring share the next.
func (b *Bell) RingAt(ctx context.Context, signal *loop.Signal) {
	warning := rate.Sometimes{Interval: time.Hour}
	for fired := signal.Next(); ; {
		select {
		case <-ctx.Done():
			return
		case <-fired:
		}
		fired = signal.Next()
		if err := b.kafka.Publish(b.topic, message.NewMessageWithContext(ctx, "", []byte{})); err != nil && ctx.Err() == nil {
			warning.Do(func() { b.kafka.log.Warn("cannot wake the notifier, so events wait for its poll", "error", err) })
			loop.Sleep(ctx, time.Second, nil)
		}
	}
}

// Listen calls heard after each ring, until ctx ends.
func (b *Bell) Listen(ctx context.Context, heard func()) {
	b.kafka.Follow(ctx, b.topic, func(string) { heard() }, heard)
}

// Close closes the connections.
func (b *Bell) Close() error { return b.kafka.Close() }
