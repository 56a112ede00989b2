package notifier

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/followers"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

// springTopic records the destinations of the refreshes that it takes.
type springTopic struct {
	message.Publisher
	failure  atomic.Pointer[error]
	attempts atomic.Int64
	mu       sync.Mutex
	taken    []string
}

func (s *springTopic) Publish(topic string, messages ...*message.Message) error {
	s.attempts.Add(1)
	if failure := s.failure.Load(); failure != nil {
		return *failure
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range messages {
		var event refreshEvent
		if err := json.Unmarshal(m.Payload, &event); err != nil {
			return err
		}
		s.taken = append(s.taken, topic+" "+event.Destination)
	}
	return nil
}

func (s *springTopic) destinations() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.taken)
}

func newSpringRig(t *testing.T) (*rig, *springTopic) {
	r, topic := newRig(t), &springTopic{}
	r.bus.judge = func(string, *message.Message) error { return nil }
	cfg := r.Config
	cfg.Metrics = prometheus.NewRegistry()
	cfg.SpringBus = SpringBus{Publisher: topic, Topic: "bus"}
	r.Service = New(cfg)
	r.exec("INSERT INTO namespaces (id, app, env, revision) VALUES (3, 'billing', 'prod', 9), (4, 'application', 'base', 9)")
	return r, topic
}

func (r *rig) awaitEmptyOutbox() {
	r.t.Helper()
	wait.Until(r.t, "the outbox empties", func() bool { return r.number("SELECT COUNT(*) FROM outbox") == 0 })
}

// changedWidely queues more revisions of shop than one pass sends.
func (r *rig) changedWidely(ref string) {
	r.exec(`WITH RECURSIVE n(id) AS (SELECT 100 UNION ALL SELECT id + 1 FROM n WHERE id < 100 + ?)
		INSERT INTO namespaces (id, app, env, revision) SELECT id, 'shop', 'env' || id, 1 FROM n`, 2*noticesPerPass)
	r.exec("INSERT INTO outbox (topic, ns, rev, ref, traceparent, created_at) SELECT ?, id, 1, ?, '', 0 FROM namespaces WHERE id >= 100",
		events.TopicConfigChanged, ref)
}

func TestAnImportRefreshesEachOfItsAppsOnce(t *testing.T) {
	r, topic := newSpringRig(t)
	r.changedWidely("large")
	r.changed("large", 3, 1)
	r.changed("next", 3, 2)
	r.run()
	r.awaitEmptyOutbox()
	require.Equal(t, []string{"bus shop:**", "bus billing:**", "bus billing:**"}, topic.destinations())
}

func TestARefreshGoesToEveryAppThatAChangeReachesAsItSpellsItself(t *testing.T) {
	r, topic := newSpringRig(t)
	r.exec("INSERT INTO namespaces (id, app, env, revision) VALUES (5, 'orderservice', 'base', 1)")
	r.exec("INSERT INTO versions (ns, rev, k, value, description, hot_reload, secret, deleted, replaces) "+
		"VALUES (5, 1, ?, 'billing', '', 0, 0, 0, 0)", layers.IncludeKey)
	for _, f := range []followers.Follower{
		{Stack: layers.Of("orderservice", "prod"), Spellings: []string{"OrderService"}},
		{Stack: layers.Stack{Apps: []string{"billing", "web"}, Envs: []string{"prod"}}, Spellings: []string{"billing", "web"}},
		{Stack: layers.Of("shop", "prod"), Spellings: []string{"Shop"}},
	} {
		require.NoError(t, followers.Remember(t.Context(), r.Store, f))
	}
	r.exec("UPDATE followers SET seen_at = 0") // they have been running for a long time
	r.changed("edit", 3, 1)
	r.run()
	r.awaitEmptyOutbox()
	require.Equal(t, []string{"bus OrderService:**", "bus billing:**", "bus orderservice:**", "bus web:**"}, topic.destinations())
}

func TestASharedChangeRefreshesEveryAppOnce(t *testing.T) {
	for _, sharedFirst := range []bool{true, false} {
		t.Run(fmt.Sprint("shared first: ", sharedFirst), func(t *testing.T) {
			r, topic := newSpringRig(t)
			if sharedFirst {
				r.changed("large", 4, 1)
			}
			r.changedWidely("large")
			if !sharedFirst {
				r.changed("large", 4, 1)
			}
			r.run()
			r.awaitEmptyOutbox()
			require.Equal(t, []string{"bus **"}, topic.destinations())
		})
	}
}

func TestAFailingSpringTopicHoldsNothingElseBack(t *testing.T) {
	r, topic := newSpringRig(t)
	failure := errors.New("not authorized")
	topic.failure.Store(&failure)
	r.changed("a", 1, 1)
	r.run()
	wait.Until(t, "a refresh fails", func() bool { return topic.attempts.Load() > 0 })

	r.changed("b", 1, 2)
	r.completed(events.TopicImportCompleted, "b")
	wait.Until(t, "the other events are sent", func() bool { return len(r.bus.ids()) == 3 })
	require.Empty(t, topic.destinations())

	topic.failure.Store(nil)
	r.awaitEmptyOutbox()
	require.Equal(t, []string{"bus shop:**", "bus shop:**"}, topic.destinations())
}

func TestARefusedRefreshIsKept(t *testing.T) {
	r, topic := newSpringRig(t)
	topic.failure.Store(&bus.ErrRefused)
	r.changed("a", 1, 1)
	r.run()
	wait.Until(t, "it is refused with others and alone", func() bool { return topic.attempts.Load() == 2 })

	topic.failure.Store(nil)
	r.changed("b", 3, 1)
	wait.Until(t, "a later one passes it", func() bool { return slices.Contains(topic.destinations(), "bus billing:**") })
	require.EqualValues(t, 1, r.number("SELECT COUNT(*) FROM outbox WHERE ref = 'a'"))
}

func TestWithNoSpringTopicNoRefreshIsQueuedOrLeft(t *testing.T) {
	r := newRig(t)
	r.bus.judge = func(string, *message.Message) error { return nil }
	r.exec("INSERT INTO outbox (topic, ref, message_key, traceparent, created_at) VALUES (?, 'old', 'shop', '', 0)", store.TopicRefresh)
	r.run()
	r.awaitEmptyOutbox()
	r.changed("a", 1, 1)
	r.awaitEmptyOutbox()
	require.Equal(t, []string{"a/shop/prod@1"}, r.bus.ids())
}

func TestAnAppsNameIsNotTakenForAPattern(t *testing.T) {
	require.Equal(t, "order-service.v2:**", destination("order-service.v2"))
	require.Equal(t, "??:**", destination("**"))
	require.Equal(t, "?app?:**", destination("{app}"))
}
