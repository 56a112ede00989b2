package notifier

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

func TestATopicThatHangsHoldsUpNoOther(t *testing.T) {
	r := newRig(t)
	r.bus.judge = func(topic string, m *message.Message) error {
		if topic == events.TopicImportCompleted {
			<-m.Context().Done()
		}
		return m.Context().Err()
	}
	for i := range 250 { // more than one pass reads
		r.completed(events.TopicImportCompleted, fmt.Sprint(i))
	}
	r.changed("a", 1, 1)
	r.completed(events.TopicExportCompleted, "task")
	r.run()
	wait.Until(t, "the others are sent", func() bool { return len(r.bus.ids()) == 2 })
}

func TestACompletionWaitsOnlyForItsOwnRevisions(t *testing.T) {
	r := newRig(t)
	var mended atomic.Bool
	r.bus.judge = func(topic string, _ *message.Message) error {
		if topic == events.TopicConfigChanged && !mended.Load() {
			return errors.New("not enough replicas")
		}
		return nil
	}
	r.changed("a", 1, 1)
	r.completed(events.TopicImportCompleted, "a")
	r.changed("b", 1, 2)
	r.completed(events.TopicImportCompleted, "failed")
	r.run()
	wait.Until(t, "the import without revisions is sent", func() bool { return len(r.bus.ids()) > 0 })
	require.Equal(t, []string{"failed"}, r.bus.ids())

	mended.Store(true)
	wait.Until(t, "the rest is sent", func() bool { return r.number("SELECT COUNT(*) FROM outbox") == 0 })
	ids := r.bus.ids()
	require.Equal(t, "a/shop/prod@1", ids[1])
	require.ElementsMatch(t, []string{"a", "b/shop/prod@2"}, ids[2:])
}

func TestAnEventThatNoFormOfCanBeSentIsKeptAndPassed(t *testing.T) {
	for name, refuse := range map[string]func() error{
		"too large": func() error { return bus.ErrTooLarge },
		"invalid":   func() error { return bus.ErrRefused },
		"panicking": func() error { panic("a bug") },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.bus.judge = func(_ string, m *message.Message) error {
				if m.UUID == "1" || m.Metadata[bus.KeyHeader] == "bad" {
					return refuse()
				}
				return nil
			}
			r.changed("a", 1, 1)
			r.completed(events.TopicImportCompleted, "a")
			r.completed(events.TopicImportCompleted, "bad")
			const later = 250
			for i := range later {
				r.changed("later", 1, 2+i)
			}
			r.changed("b", 2, 1)
			r.completed(events.TopicImportCompleted, "b")
			r.run()
			wait.Until(t, "the others are sent", func() bool { return slices.Contains(r.bus.ids(), "b") })
			require.Equal(t, []string{"b/shop/test@1", "b"}, r.bus.ids(), "no revision is skipped")
			wait.Until(t, "the rest is kept", func() bool { return r.number("SELECT COUNT(*) FROM outbox") == 3+later })
		})
	}
}

func TestTheDutyIsGivenUpOnlyWhenTheWholeBusIsOutOfReach(t *testing.T) {
	wait.Slow(t)
	r := newRig(t)
	var attempts atomic.Int32
	r.bus.judge = func(string, *message.Message) error {
		attempts.Add(1)
		return errors.New("not allowed")
	}
	const epoch = "SELECT epoch FROM duties WHERE name = 'outbox'"
	r.changed("a", 1, 1)
	r.run()
	wait.Until(t, "a run of failures", func() bool { return attempts.Load() > maxFailures })
	require.EqualValues(t, 1, r.number(epoch))
	r.bus.down.Store(true)
	wait.Until(t, "the duty is released", func() bool { return r.number(epoch) > 1 })
}
