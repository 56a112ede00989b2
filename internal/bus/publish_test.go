//go:build stack

package bus_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/segmentio/kafka-go"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/test/wait"
)

func TestKeysLandWhereJavaPutsThem(t *testing.T) {
	t.Parallel()
	r := newRig(t, 6)
	keys := []string{"a", "ab", "abc", "abcd", "billing/prod", "计费/生产", "urn:erp:é🙂"}
	for i := range 100 {
		keys = append(keys, fmt.Sprint("0193a7c2/", i))
	}
	var ours []*message.Message
	for _, key := range keys {
		ours = append(ours, keyed(key, "go"))
	}
	require.NoError(t, r.Publish(bus.ImportBatches, ours...))
	r.java(strings.Join(keys, "\n"), "send-keys")

	got, _ := collect(t, r)
	partitions := map[string]map[string]int{"go": {}, "java": {}}
	used := map[int]bool{}
	for range 2 * len(keys) {
		msg := receive(t, got)
		partitions[string(msg.Payload)][msg.Metadata[bus.KeyHeader]] = bus.PartitionOf(msg)
		used[bus.PartitionOf(msg)] = true
	}
	require.Len(t, partitions["java"], len(keys))
	require.Equal(t, partitions["java"], partitions["go"])
	require.Len(t, used, 6)
}

func TestLargeMessagesKeepTheirOrder(t *testing.T) {
	t.Parallel()
	r := newRig(t, 2)
	var sent []*message.Message
	for i, size := range []int{900_000, 10, 900_000, 300_000, 700_000, 0, 1_000_000} {
		msg := keyed("one key", strings.Repeat(fmt.Sprint(i), size))
		msg.UUID = fmt.Sprint("uuid-", i)
		msg.Metadata.Set("content-type", "文本")
		sent = append(sent, msg)
	}
	require.NoError(t, r.Publish(bus.ImportBatches, sent...))
	got, _ := collect(t, r)
	for _, want := range sent {
		require.True(t, want.Equals(receive(t, got)), want.UUID)
	}
}

func TestRefusedPublishSendsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	require.ErrorIs(t, r.Publish(bus.ImportBatches, keyed("a", "small"), keyed("a", strings.Repeat("x", 2<<20))), bus.ErrTooLarge)
	require.ErrorIs(t, r.Publish(bus.ImportBatches, keyed("a", strings.Repeat("x", 1<<20))), bus.ErrTooLarge, "by the broker")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, r.Publish(bus.ImportBatches, message.NewMessageWithContext(ctx, "", nil)), context.Canceled)
	r.awaitAppliers(0, 0)
}

func TestAnInvalidRecordIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	_, err := r.admin().CreateTopics(t.Context(), &kafka.CreateTopicsRequest{Topics: []kafka.TopicConfig{{
		Topic: r.batches(), NumPartitions: 1, ReplicationFactor: 1,
		ConfigEntries: []kafka.ConfigEntry{{ConfigName: "cleanup.policy", ConfigValue: "compact"}}, // which needs keys
	}}})
	require.NoError(t, err)
	r.Garble("cleanup.policy")
	require.ErrorIs(t, r.Publish(bus.ImportBatches, keyed("", "no key")), bus.ErrRefused)
}

func TestForeignTransactionMarkerIsSteppedOver(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	require.NoError(t, r.EnsureTopics(t.Context()))
	r.java("", "send-in-transaction", "no key, no UUID")
	r.awaitAppliers(0, 2) // the message and the marker

	got, _ := collect(t, r)
	require.True(t, message.NewMessage("", []byte("no key, no UUID")).Equals(receive(t, got)))
	r.awaitAppliers(1, 0)
	require.Empty(t, got)
}

// sendForeign writes a record as another producer would, past the checks of Publish.
func (r *rig) sendForeign(codec kafka.Compression, key, value string, headers ...kafka.Header) {
	r.t.Helper()
	wait.Until(r.t, "the partition has a leader", func() bool { return r.Ping(r.t.Context()) == nil })
	record := kafka.Record{Value: kafka.NewBytes([]byte(value)), Headers: headers}
	if key != "" {
		record.Key = kafka.NewBytes([]byte(key))
	}
	response, err := r.admin().Produce(r.t.Context(), &kafka.ProduceRequest{
		Topic: r.batches(), RequiredAcks: kafka.RequireAll, Compression: codec, Records: kafka.NewRecordReader(record),
	})
	require.NoError(r.t, err)
	require.NoError(r.t, response.Error)
}

func BenchmarkPublishToHandler(b *testing.B) {
	r := newRig(b, 6)
	got, _ := collect(b, r)
	r.send("joined")
	receive(b, got)
	for i := 0; b.Loop(); i++ {
		r.send(fmt.Sprint(i))
		receive(b, got)
	}
}

func BenchmarkOnePartition(b *testing.B) {
	r := newRig(b, 1)
	got, _ := collect(b, r)
	messages := make([]*message.Message, 1000)
	for i := range messages {
		messages[i] = keyed("a", strings.Repeat("x", 200))
	}
	for b.Loop() {
		require.NoError(b, r.Publish(bus.ImportBatches, messages...))
		for range messages {
			receive(b, got)
		}
	}
	b.ReportMetric(float64(b.N*len(messages))/b.Elapsed().Seconds(), "messages/s")
}
