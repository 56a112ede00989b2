package bus_test

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/test/keytest"
)

// patience is how long a test waits for something that should happen.
const patience = time.Minute

var quiet = slog.New(slog.DiscardHandler)

// Watermill's reconnect test leaves a goroutine of its own waiting on a channel that it never closes.
var suiteLeak = goleak.IgnoreTopFunction("github.com/ThreeDotsLabs/watermill/pubsub/tests.TestReconnect.func2")

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, suiteLeak,
		// Watermill's suite abandons the goroutines with which it merges subscribers.
		goleak.IgnoreAnyFunction("github.com/ThreeDotsLabs/watermill/internal/subscriber.(*multiplier).Subscribe.func2"),
		goleak.IgnoreAnyFunction("github.com/ThreeDotsLabs/watermill/internal/subscriber.(*multiplier).Subscribe.func3"))
}

func keyed(key, payload string) *message.Message {
	msg := message.NewMessage("", []byte(payload))
	msg.Metadata.Set(bus.KeyHeader, key)
	return msg
}

type handler = func(context.Context, *message.Message) error

// consume runs a consumer until stop is called or the test ends.
func consume(t testing.TB, b bus.Bus, topic, group string, handle handler) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	consumer := bus.Consumer{Bus: b, Topic: topic, Group: group, Log: quiet, Keys: keysOf(t), Handle: handle}
	go func() { done <- consumer.Run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		assert.NoError(t, receive(t, done))
	})
	t.Cleanup(stop)
	return stop
}

// collect consumes as the applier does, and accepts everything.
func collect(t testing.TB, b bus.Bus) (_ <-chan *message.Message, stop func()) {
	got := make(chan *message.Message, 10000)
	return got, consume(t, b, bus.ImportBatches, "applier", func(_ context.Context, msg *message.Message) error {
		got <- msg
		return nil
	})
}

func receive[T any](t testing.TB, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(patience):
		require.FailNow(t, "nothing came")
		panic("unreachable")
	}
}

var testKeys sync.Map

// keysOf returns the data keys that a test's consumers share.
func keysOf(t testing.TB) *secret.Keys {
	keys, _ := testKeys.LoadOrStore(t, keytest.New(t))
	return keys.(*secret.Keys)
}
