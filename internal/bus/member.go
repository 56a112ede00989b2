package bus

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/segmentio/kafka-go"
	"golang.org/x/time/rate"

	"github.com/sluice/sluice/internal/loop"
)

const (
	// sessionTimeout is how long a dead member keeps its partitions.
	sessionTimeout    = 10 * time.Second
	heartbeatInterval = time.Second
	// leaveTimeout is the time to commit and leave the group at shutdown, on top of drainTimeout.
	leaveTimeout = 2 * time.Second
)

// Subscriber implements Bus. Subscribe returns at once, and joins the group whenever Kafka can be reached.
// A group that has committed nothing starts at the oldest message.
func (k *Kafka) Subscriber(group string) message.Subscriber {
	return subscriber{bus: k.scope, own: newScope(), open: func(ctx context.Context, topic string) (feed, error) {
		if group == "" {
			return nil, errors.New("a Kafka subscriber needs a group")
		}
		k.metrics.watch(topic)
		return func(out chan<- *message.Message) {
			m := &member{k: k, topic: topic, group: group, out: out, log: k.log.With("topic", topic, "group", group)}
			m.warnings.Interval = 30 * time.Second
			m.run(ctx)
		}, nil
	}}
}

// A member is one subscription's place in a consumer group.
type member struct {
	k            *Kafka
	topic, group string
	out          chan<- *message.Message
	log          *slog.Logger
	warnings     rate.Sometimes
	balancer     balancer
	lag          int64 // this member's part of the gauge
}

func (m *member) run(ctx context.Context) {
	defer m.setLag(0)
	for pauses := newBackoff(); ; {
		err := m.k.retry(ctx, 1, func() error { return m.joinAndServe(ctx, pauses.Reset) })
		m.warn(ctx, "cannot join the consumer group; still trying", err)
		if !loop.Sleep(ctx, pauses.NextBackOff(), nil) {
			return
		}
	}
}

// warn keeps an outage from flooding the log.
func (m *member) warn(ctx context.Context, text string, err error) {
	if err != nil && ctx.Err() == nil {
		m.warnings.Do(func() { m.log.Warn(text, "error", err) })
	}
}

// joinAndServe joins the group and serves one generation after another, until joining fails or ctx ends.
func (m *member) joinAndServe(ctx context.Context, joined func()) error {
	// Joining asks a broker to create a missing topic with its own defaults, so make sure of it first.
	if err := m.k.ensureTopicsIfNeeded(ctx, m.topic); err != nil {
		return err
	}
	if _, err := m.k.partitions(ctx, m.topic); err != nil {
		return err
	}

	connected, disconnect := context.WithCancel(context.WithoutCancel(ctx))
	defer disconnect()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(drainTimeout+leaveTimeout, disconnect) })()
	// kafka-go sticks to the first broker that accepts a connection, even if that one never answers.
	brokers := slices.Clone(m.k.cfg.Brokers)
	rand.Shuffle(len(brokers), func(i, j int) { brokers[i], brokers[j] = brokers[j], brokers[i] })

	group, err := kafka.NewConsumerGroup(kafka.ConsumerGroupConfig{
		ID:      m.k.name(m.group),
		Topics:  []string{m.k.name(m.topic)},
		Brokers: brokers,
		Dialer: &kafka.Dialer{
			ClientID: clientID, Timeout: m.k.connector.timeout(), DialFunc: m.k.connector.dialWhile(connected),
		},
		GroupBalancers:    []kafka.GroupBalancer{&m.balancer},
		SessionTimeout:    sessionTimeout,
		RebalanceTimeout:  sessionTimeout,
		HeartbeatInterval: heartbeatInterval,
		StartOffset:       kafka.FirstOffset,
	})
	if err != nil {
		return err
	}
	defer group.Close()

	for {
		generation, err := group.Next(ctx)
		if errors.Is(err, kafka.RebalanceInProgress) {
			continue
		} else if err != nil {
			return err
		}
		joined()
		served := make(chan struct{})
		generation.Start(func(current context.Context) {
			defer close(served)
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(current, cancel)()
			m.serve(ctx, generation)
		})
		<-served
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := m.k.partitions(ctx, m.topic); isMissingTopic(err) {
			return err
		}
	}
}

// partitionsChanged is true if this member leads the group, and the topic no longer has the partitions that it assigned.
// kafka-go's own watcher rejoins hundreds of times a second while a topic is missing.
func (m *member) partitionsChanged(ctx context.Context) bool {
	assigned := m.balancer.assigned.Load()
	if assigned == nil {
		return false
	}
	partitions, err := m.k.partitions(ctx, m.topic)
	return isMissingTopic(err) || err == nil && len(partitions) != *assigned
}

// balancer notes how many partitions this member assigned, if it leads the current generation.
type balancer struct {
	kafka.RangeGroupBalancer
	assigned atomic.Pointer[int]
}

// UserData is called at the start of every join.
func (b *balancer) UserData() ([]byte, error) {
	b.assigned.Store(nil)
	return b.RangeGroupBalancer.UserData()
}

func (b *balancer) AssignGroups(members []kafka.GroupMember, partitions []kafka.Partition) kafka.GroupMemberAssignments {
	b.assigned.Store(new(len(partitions)))
	return b.RangeGroupBalancer.AssignGroups(members, partitions)
}
