//go:build stack

package bus_test

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/pubsub/tests"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/test/stacktest"
)

// suiteSubscriber lets the suite create the topics that it invents. It also gives each topic a group of its
// own, as Sluice does, or the suite's parallel tests would keep rebalancing one another.
type suiteSubscriber struct {
	kafka *bus.Kafka
	group string
}

func (s suiteSubscriber) SubscribeInitialize(topic string) error {
	return s.kafka.EnsureTopic(context.Background(), topic)
}

func (s suiteSubscriber) Subscribe(ctx context.Context, topic string) (<-chan *message.Message, error) {
	return s.kafka.Subscriber(s.group+"."+topic).Subscribe(ctx, topic)
}

func (s suiteSubscriber) Close() error { return s.kafka.Close() }

// The suite's deadlines are fixed, so it does not share the processors with the other tests' brokers.
func TestWatermillSuite(t *testing.T) {
	// The suite kills the broker twice within one deadline. By default each new one waits nine seconds for the last one's session to end.
	quickRestart := stacktest.KafkaSettings("broker.session.timeout.ms=2000", "broker.heartbeat.interval.ms=200")
	stack := stacktest.Private(t, stacktest.Only(stacktest.KafkaServer), quickRestart)
	// One partition, because the suite expects order across a whole topic.
	cfg := bus.KafkaConfig{Brokers: stack.Brokers(), Partitions: 1}

	var mu sync.Mutex
	var opened []*bus.Kafka
	t.Cleanup(func() {
		var closing sync.WaitGroup
		for _, k := range opened {
			closing.Go(func() { k.Close() })
		}
		closing.Wait()
	})
	open := func(t *testing.T) *bus.Kafka {
		k, err := bus.NewKafka(cfg, slog.New(slog.DiscardHandler), nil)
		require.NoError(t, err)
		k.SeeAllTopics()
		mu.Lock()
		defer mu.Unlock()
		opened = append(opened, k)
		return k
	}
	inGroup := func(t *testing.T, group string) (message.Publisher, message.Subscriber) {
		return open(t), suiteSubscriber{open(t), group}
	}
	tests.TestPubSub(t,
		tests.Features{
			ConsumerGroups: true, GuaranteedOrder: true, Persistent: true, NewSubscriberReceivesOldMessages: true,
			RestartServiceCommand: stack.CrashCommand(stacktest.KafkaServer), ForceShort: true,
		},
		func(t *testing.T) (message.Publisher, message.Subscriber) {
			if strings.Contains(t.Name(), "NewSubscriber") { // to Kafka, a new subscriber is a new group
				return inGroup(t, watermill.NewShortUUID())
			}
			return inGroup(t, "suite")
		},
		inGroup)
}
