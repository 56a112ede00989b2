package bus_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/test/wait"
)

func newMemory(t *testing.T) bus.Bus {
	b := bus.Memory(quiet)
	t.Cleanup(func() { require.NoError(t, b.Close()) })
	return b
}

func applier(t *testing.T, b bus.Bus, handle handler) (stop func()) {
	stop = consume(t, b, bus.ImportBatches, "applier", handle)
	wait.Until(t, "the applier subscribes", func() bool { return b.Ping(t.Context()) == nil })
	return stop
}

func TestMemoryPingNeedsAnApplier(t *testing.T) {
	b := newMemory(t)
	require.Error(t, b.Ping(t.Context()))
	stop := applier(t, b, func(context.Context, *message.Message) error { return nil })
	stop()
	require.Error(t, b.Ping(t.Context()))
	require.NoError(t, b.Publish(bus.ConfigChanged, keyed("a", "nobody listens")))
}

func TestErrorsAndPanicsAreRedeliveredInOrder(t *testing.T) {
	b := newMemory(t)
	var seen []string
	applier(t, b, func(_ context.Context, msg *message.Message) error {
		seen = append(seen, msg.Metadata[bus.KeyHeader])
		msg.Metadata[bus.KeyHeader] = "scribbled on"
		switch len(seen) {
		case 1:
			return errors.New("the database is down")
		case 2:
			panic("a bug")
		}
		return nil
	})
	require.NoError(t, b.Publish(bus.ImportBatches, keyed("a", ""), keyed("b", "")))
	require.Equal(t, []string{"a", "a", "a", "b"}, seen)
}

func TestUndecodableGoesToDeadLetters(t *testing.T) {
	b := newMemory(t)
	letters, err := b.Subscriber("test").Subscribe(t.Context(), bus.DeadLetters)
	require.NoError(t, err)
	applier(t, b, func(context.Context, *message.Message) error {
		return fmt.Errorf("batch: %w", bus.Undecodable(errors.New("not JSON")))
	})
	published := make(chan error, 1)
	go func() { published <- b.Publish(bus.ImportBatches, keyed("a", "{")) }()

	letter := receive(t, letters)
	letter.Ack()
	require.NoError(t, receive(t, published))
	require.True(t, secret.IsSealed(letter.Payload))
	require.Equal(t, message.Metadata{
		bus.KeyHeader: "a", "sluice-dead-topic": bus.ImportBatches, "sluice-dead-reason": "batch: not JSON", "sluice-dead-sealed-bytes": "1",
	}, letter.Metadata)
}

func TestMemoryPublishFailsUnlessAcked(t *testing.T) {
	for _, quitter := range []string{"publisher", "consumer"} {
		t.Run(quitter, func(t *testing.T) {
			b := newMemory(t)
			started, returned := make(chan struct{}), false
			stop := applier(t, b, func(ctx context.Context, _ *message.Message) error {
				close(started)
				<-ctx.Done()
				returned = true
				return ctx.Err()
			})
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			published := make(chan error, 1)
			go func() { published <- b.Publish(bus.ImportBatches, message.NewMessageWithContext(ctx, "", nil)) }()

			receive(t, started)
			map[string]func(){"publisher": cancel, "consumer": stop}[quitter]()
			require.Error(t, receive(t, published))
			stop()
			require.True(t, returned, "Run returned before its handler")
		})
	}
}

func TestRunFailsWhenTheBusClosesUnderIt(t *testing.T) {
	b := newMemory(t)
	done := make(chan error, 1)
	go func() { done <- bus.Consumer{Bus: b, Topic: bus.ImportBatches, Group: "applier"}.Run(t.Context()) }()
	wait.Until(t, "the applier subscribes", func() bool { return b.Ping(t.Context()) == nil })
	require.NoError(t, b.Close())
	require.ErrorContains(t, receive(t, done), "closed")
	require.ErrorContains(t, b.Publish(bus.ImportBatches, keyed("a", "")), "closed")
}

func TestAMessageThatAlwaysPanicsGoesToDeadLetters(t *testing.T) {
	b := newMemory(t)
	letters := make(chan *message.Message, 1)
	subscription, err := b.Subscriber("test").Subscribe(t.Context(), bus.DeadLetters)
	require.NoError(t, err)
	go func() {
		for letter := range subscription {
			letters <- letter
			letter.Ack()
		}
	}()
	applier(t, b, func(_ context.Context, msg *message.Message) error {
		if len(msg.Payload) > 0 {
			panic("a bug that quotes " + string(msg.Payload))
		}
		return nil
	})
	require.NoError(t, b.Publish(bus.ImportBatches, keyed("a", "hunter2"), keyed("a", "")))
	reason := receive(t, letters).Metadata["sluice-dead-reason"]
	require.Contains(t, reason, "panic")
	require.NotContains(t, reason, "hunter2")
}

func TestMemoryHoldsABatchUntilTheApplierSubscribes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newMemory(t)
		published := make(chan error, 1)
		go func() { published <- b.Publish(bus.ImportBatches, keyed("a", "early")) }()
		synctest.Wait()
		got, _ := collect(t, b)
		require.Equal(t, "early", string(receive(t, got).Payload))
		require.NoError(t, receive(t, published))
	})
}
