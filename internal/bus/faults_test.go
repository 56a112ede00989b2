//go:build stack

package bus_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/segmentio/kafka-go"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

// expectInOrder lets any payload come again, but none for the first time out of turn.
func expectInOrder(t *testing.T, got <-chan *message.Message, seen map[string]bool, payloads ...string) {
	t.Helper()
	for _, want := range payloads {
		payload := string(receive(t, got).Payload)
		for seen[payload] {
			payload = string(receive(t, got).Payload)
		}
		require.Equal(t, want, payload)
		seen[payload] = true
	}
}

func TestOffsetsRewoundOrOutOfRange(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	r.send("0", "1", "2", "3")
	r.java("", "delete-before", "2")
	r.awaitAppliers(0, 2)
	for offset, want := range map[int64]string{0: "2", 3: "3", 99: "2"} {
		response, err := r.admin().OffsetCommit(t.Context(), &kafka.OffsetCommitRequest{
			GroupID: r.cfg.TopicPrefix + "applier", GenerationID: -1,
			Topics: map[string][]kafka.OffsetCommit{r.batches(): {{Offset: offset}}},
		})
		require.NoError(t, err)
		require.NoError(t, response.Topics[r.batches()][0].Error)

		got, stop := collect(t, r)
		require.Equal(t, want, string(receive(t, got).Payload), "from offset %d", offset)
		stop()
	}
}

func (r *rig) deleteBatchesTopic() {
	r.t.Helper()
	response, err := r.admin().DeleteTopics(r.t.Context(), &kafka.DeleteTopicsRequest{Topics: []string{r.batches()}})
	require.NoError(r.t, err)
	require.NoError(r.t, response.Errors[r.batches()])
	// The controller answers before the broker has acted, and a write in between would go to the old topic.
	wait.Until(r.t, "the topic is gone, or is back and empty", func() bool {
		response, err := r.admin().ListOffsets(r.t.Context(), &kafka.ListOffsetsRequest{
			Topics: map[string][]kafka.OffsetRequest{r.batches(): {kafka.LastOffsetOf(0)}},
		})
		return err == nil && response.Topics[r.batches()][0].LastOffset <= 0
	})
}

func TestDeletedTopicIsMadeAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, 2)
	got, _ := collect(t, r)
	r.send(left, right)
	receive(t, got)
	receive(t, got)

	r.deleteBatchesTopic()
	require.NoError(t, r.Publish(bus.ImportBatches, keyed(left, "new"), keyed(right, "new")))
	for range 2 {
		require.Equal(t, "new", string(receive(t, got).Payload))
	}
}

// The hard case: the reader's offset is valid in the new topic too, and no fetch ever fails.
func TestTopicReplacedAndRefilledDuringAHandler(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	got, release := make(chan *message.Message, 100), make(chan struct{})
	consume(t, r, bus.ImportBatches, "applier", func(_ context.Context, msg *message.Message) error {
		got <- msg
		<-release
		return nil
	})
	defer close(release)
	r.send("old")
	receive(t, got)

	r.deleteBatchesTopic()
	r.send("0", "1", "2")
	time.Sleep(time.Second) // a handler is slow once it has taken this long
	for _, want := range []string{"0", "1", "2"} {
		release <- struct{}{}
		require.Equal(t, want, string(receive(t, got).Payload))
	}
}

func TestAddedPartitionIsRead(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	got, _ := collect(t, r)
	r.send(left)
	receive(t, got)

	response, err := r.admin().CreatePartitions(t.Context(), &kafka.CreatePartitionsRequest{
		Topics: []kafka.TopicPartitionsConfig{{Name: r.batches(), Count: 2}},
	})
	require.NoError(t, err)
	require.NoError(t, response.Errors[r.batches()])
	wait.Until(t, "the partition appears", func() bool {
		report, err := r.Inspect(t.Context())
		return err == nil && report.Topics[1].Partitions == 2
	})
	r.send(right)
	require.Equal(t, 1, bus.PartitionOf(receive(t, got)))
}

func TestBrokerFaults(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", stacktest.FreePort(t)))
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	stack := stacktest.Private(t, stacktest.Only(stacktest.KafkaServer), stacktest.AdvertiseKafka(listener.Addr().(*net.TCPAddr).Port))
	silence := proxy(listener, stack.Getenv("STACK_KAFKA_DIRECT_BROKERS"))

	cfg := bus.KafkaConfig{Brokers: stack.Brokers(), Partitions: 1}
	r, seen := openRig(t, cfg), map[string]bool{}
	got, _ := collect(t, r)
	r.send("first")
	expectInOrder(t, got, seen, "first")

	t.Log("every open connection goes silent")
	silence()
	began := time.Now()
	r.send("through silence")
	expectInOrder(t, got, seen, "through silence")
	t.Log("delivered after", time.Since(began))

	t.Log("the broker crashes, and another service starts meanwhile")
	stack.Kill(stacktest.KafkaServer)
	require.Error(t, r.Ping(t.Context()))
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	require.Error(t, r.Publish(bus.ImportBatches, message.NewMessageWithContext(ctx, "", []byte("never sent"))))
	late, lateGot := openRig(t, cfg), make(chan *message.Message, 100)
	err = late.EnsureTopics(t.Context())
	require.Error(t, err)
	require.NotErrorIs(t, err, bus.ErrMisconfigured)
	consume(t, late, bus.ImportBatches, "latecomer", func(_ context.Context, msg *message.Message) error {
		lateGot <- msg
		return nil
	})

	stack.Start(stacktest.KafkaServer)
	began = time.Now()
	wait.Until(t, "Ping recovers", func() bool { return r.Ping(t.Context()) == nil })
	r.send("after the crash")
	expectInOrder(t, got, seen, "after the crash")
	t.Log("delivered after", time.Since(began))
	expectInOrder(t, lateGot, map[string]bool{}, "first", "through silence", "after the crash")
}

// proxy forwards connections until the listener closes. silence turns those open at that moment into black
// holes, as a firewall that forgets them does.
func proxy(listener net.Listener, upstream string) (silence func()) {
	var era atomic.Int32
	forward := func(client net.Conn, born int32) {
		defer client.Close()
		server, err := net.Dial("tcp", upstream)
		if err != nil {
			return
		}
		defer server.Close()
		silent := func() bool { return era.Load() != born }
		go func() {
			_, _ = io.Copy(valve{client, silent}, server)
			if !silent() {
				client.Close()
			}
		}()
		_, _ = io.Copy(valve{server, silent}, client)
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go forward(client, era.Load())
		}
	}()
	return func() { era.Add(1) }
}

type valve struct {
	to   io.Writer
	shut func() bool
}

func (v valve) Write(p []byte) (int, error) {
	if v.shut() {
		return len(p), nil
	}
	return v.to.Write(p)
}
