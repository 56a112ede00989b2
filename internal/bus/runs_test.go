//go:build stack

package bus_test

import (
	"context"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/test/wait"
)

func TestRunsAndSingleMessagesAreHandledOnceAndInOrder(t *testing.T) {
	t.Parallel()
	const count = 100
	r := newRig(t, 1)
	var waiting []*message.Message
	for i := range count {
		waiting = append(waiting, keyed("k", strconv.Itoa(i)))
	}
	require.NoError(t, r.Publish(bus.ImportBatches, waiting...))

	got, longest := make(chan string, 2*count), new(atomic.Int64)
	consumer := bus.Consumer{
		Keys: keysOf(t),
		Bus:  r, Topic: bus.ImportBatches, Group: "applier", Log: quiet,
		Handle: func(_ context.Context, m *message.Message) error { got <- string(m.Payload); return nil },
		// A run takes no number that ends in 0, and panics if it starts with 50.
		HandleRun: func(_ context.Context, run []*message.Message) (done int) {
			if string(run[0].Payload) == "50" {
				panic("a bug")
			}
			for ; done < len(run) && run[done].Payload[len(run[done].Payload)-1] != '0'; done++ {
				got <- string(run[done].Payload)
			}
			longest.Store(max(longest.Load(), int64(done)))
			return done
		},
	}
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- consumer.Run(ctx) }()
	for i := range count {
		require.Equal(t, strconv.Itoa(i), receive(t, got))
	}
	r.awaitAppliers(1, 0)
	stop()
	require.NoError(t, receive(t, ended))
	require.Empty(t, got)
	require.Greater(t, longest.Load(), int64(1))
}

func TestTheBellIsHeardInAnotherProcess(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	run := func(work func(*bus.Bell)) {
		bell, err := bus.NewBell(r.cfg, quiet)
		require.NoError(t, err)
		ended := make(chan error, 1)
		go func() { work(bell); ended <- bell.Close() }()
		t.Cleanup(func() { require.NoError(t, receive(t, ended)) })
	}
	var committed loop.Signal
	var heard atomic.Int64
	run(func(b *bus.Bell) { b.RingAt(t.Context(), &committed) })
	run(func(b *bus.Bell) { b.Listen(t.Context(), func() { heard.Add(1) }) })
	// A listener is also woken whenever it connects, so one ring would prove nothing.
	wait.Until(t, "many rings are heard", func() bool { committed.Fire(); return heard.Load() >= 50 })
}
