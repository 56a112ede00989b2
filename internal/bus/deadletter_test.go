//go:build stack

package bus_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/segmentio/kafka-go"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
)

// pickyApplier can decode only the payload "good", until it is mended.
func pickyApplier(r *rig) (_ <-chan *message.Message, mended *atomic.Bool) {
	got, mended := make(chan *message.Message, 100), new(atomic.Bool)
	require.NoError(r.t, r.EnsureTopics(r.t.Context()))
	consume(r.t, r, bus.ImportBatches, "applier", func(_ context.Context, msg *message.Message) error {
		if string(msg.Payload) != "good" && !mended.Load() {
			return bus.Undecodable(errors.New("cannot read " + string(msg.Payload)))
		}
		got <- msg
		return nil
	})
	return got, mended
}

func TestDeadLetterAndReplay(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	got, mended := pickyApplier(r)
	r.sendForeign(0, "erp", "{", kafka.Header{Key: "ce_id", Value: []byte("7")},
		kafka.Header{Key: "sluice-dead-topic", Value: []byte(bus.ConfigChanged)})
	r.send("good")
	require.Equal(t, "good", string(receive(t, got).Payload))

	letters, err := r.DeadLetters(t.Context(), 10)
	require.NoError(t, err)
	require.Len(t, letters, 1)
	l := letters[0]
	require.Equal(t, []any{"0-0", bus.ImportBatches, "cannot read {", "erp", 1}, []any{l.ID, l.Topic, l.Reason, l.Key, l.Size})
	require.WithinDuration(t, time.Now(), l.Time, time.Hour)
	require.EqualValues(t, 1, r.metric("sluice_dead_letters_total"))

	raw, err := r.Subscriber("operator").Subscribe(t.Context(), bus.DeadLetters)
	require.NoError(t, err)
	stored := receive(t, raw)
	stored.Ack()
	require.Subset(t, stored.Metadata, message.Metadata{"sluice-dead-partition": "0", "sluice-dead-offset": "0"})
	require.NotContains(t, stored.Metadata, "ce_id", "the sender's headers are sealed")

	mended.Store(true)
	require.NoError(t, r.Replay(t.Context(), l.ID, keysOf(t)))
	replayed := receive(t, got)
	require.Equal(t, "{", string(replayed.Payload))
	require.Equal(t, message.Metadata{bus.KeyHeader: "erp", "ce_id": "7"}, replayed.Metadata)

	for _, id := range []string{"0-1", "9-0", "", "0", "0--2", "one-two"} {
		require.ErrorIs(t, r.Replay(t.Context(), id, keysOf(t)), bus.ErrNoDeadLetter, id)
	}
}

func TestHugeDeadLettersDoNotStall(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	got, mended := pickyApplier(r)
	const largest = 1<<20 + 12 - 72 // all that a batch of one record leaves for its value
	require.ErrorIs(t, r.Publish(bus.ImportBatches, keyed("", strings.Repeat("x", largest+1))), bus.ErrTooLarge)
	r.sendForeign(0, "", strings.Repeat("x", largest))
	r.sendForeign(kafka.Gzip, "", strings.Repeat("y", 20<<20))
	r.send("good")
	require.Equal(t, "good", string(receive(t, got).Payload))

	letters, err := r.DeadLetters(t.Context(), 10)
	require.NoError(t, err)
	require.Len(t, letters, 2)
	dropped, kept := letters[0], letters[1]
	require.Equal(t, []any{20 << 20, true, largest, false}, []any{dropped.Size, dropped.Dropped, kept.Size, kept.Dropped})

	mended.Store(true)
	require.ErrorContains(t, r.Replay(t.Context(), dropped.ID, keysOf(t)), `partition "0", offset "1"`)
	require.NoError(t, r.Replay(t.Context(), kept.ID, keysOf(t)))
	require.Equal(t, largest, len(receive(t, got).Payload))
}

func TestDeadLettersListsTheNewestOfAllPartitions(t *testing.T) {
	t.Parallel()
	r := newRig(t, 3)
	for i := range 20 {
		require.NoError(t, r.Publish(bus.DeadLetters, keyed(fmt.Sprint(i), "")))
		time.Sleep(2 * time.Millisecond) // Kafka's clock ticks in milliseconds
	}
	letters, err := r.DeadLetters(t.Context(), 4)
	require.NoError(t, err)
	var keys []string
	for _, letter := range letters {
		keys = append(keys, letter.Key)
	}
	require.Equal(t, []string{"19", "18", "17", "16"}, keys)
}
