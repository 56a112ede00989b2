//go:build stack

package bus_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

// Of two partitions, these keys have one each.
const left, right = "a", "d"

func TestFailingPartitionHoldsUpOnlyItself(t *testing.T) {
	t.Parallel()
	r := newRig(t, 2)
	var mended atomic.Bool
	got := make(chan string, 100)
	consume(t, r, bus.ImportBatches, "applier", func(_ context.Context, msg *message.Message) error {
		if string(msg.Payload) == "1" && !mended.Load() {
			return errors.New("the database is down")
		}
		got <- string(msg.Payload)
		return nil
	})
	require.NoError(t, r.Publish(bus.ImportBatches, keyed(left, "1")))
	wait.Until(t, "it comes again", func() bool { return r.metric("sluice_redeliveries_total") >= 2 })
	require.NoError(t, r.Publish(bus.ImportBatches, keyed(left, "2"), keyed(left, "3"), keyed(right, "other")))
	require.Equal(t, "other", receive(t, got))
	wait.Until(t, "the lag counts messages never fetched", func() bool { return r.metric("sluice_consumer_lag") == 3 })
	r.awaitAppliers(1, 3)

	mended.Store(true)
	require.Equal(t, []string{"1", "2", "3"}, []string{receive(t, got), receive(t, got), receive(t, got)})
	wait.Until(t, "the lag clears", func() bool { return r.metric("sluice_consumer_lag") == 0 })
	require.Zero(t, r.metric("sluice_dead_letters_total"))
}

func TestRebalanceWaitsForTheHandler(t *testing.T) {
	t.Parallel()
	r := newRig(t, 2)
	require.NoError(t, r.Publish(bus.ImportBatches,
		keyed(left, "done"), keyed(left, "slow"), keyed(left, "after"), keyed(right, "done"), keyed(right, "slow"), keyed(right, "after")))

	busy := map[string]*atomic.Bool{left: {}, right: {}}
	interrupted := map[string]*atomic.Bool{left: {}, right: {}}
	seen := map[string]chan string{left: make(chan string, 100), right: make(chan string, 100)}
	var handledBySecond atomic.Int32
	handle := func(ctx context.Context, msg *message.Message) error {
		key := msg.Metadata[bus.KeyHeader]
		assert.False(t, busy[key].Swap(true), "two handlers on one partition")
		defer busy[key].Store(false)
		seen[key] <- string(msg.Payload)
		if string(msg.Payload) == "slow" && !interrupted[key].Swap(true) {
			<-ctx.Done()
			time.Sleep(time.Second) // a slow rollback
			return ctx.Err()
		}
		return nil
	}
	expect := func(payloads ...string) {
		for _, want := range payloads {
			require.Equal(t, []string{want, want}, []string{receive(t, seen[left]), receive(t, seen[right])})
		}
	}

	consume(t, r, bus.ImportBatches, "applier", handle)
	expect("done", "slow")
	consume(t, openRig(t, r.cfg), bus.ImportBatches, "applier", func(ctx context.Context, msg *message.Message) error {
		handledBySecond.Add(1)
		return handle(ctx, msg)
	})
	expect("slow", "after")
	r.awaitAppliers(2, 0)
	require.EqualValues(t, 2, handledBySecond.Load(), "one partition moved")
}

func TestStoppingCommitsWhatWasAcked(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1)
	r.send("old")
	got, stop := collect(t, r)
	receive(t, got)
	stop()
	r.send("new")
	got, _ = collect(t, r)
	require.Equal(t, "new", string(receive(t, got).Payload))
}

func TestKilledMembersPartitionsMove(t *testing.T) {
	const child = "BUS_TEST_CHILD_PREFIX"
	if prefix := os.Getenv(child); prefix != "" {
		brokers := strings.Split(stacktest.Getenv(t, "SLUICE_KAFKA_BROKERS"), ",")
		consume(t, openRig(t, bus.KafkaConfig{Brokers: brokers, TopicPrefix: prefix}), bus.ImportBatches, "applier",
			func(context.Context, *message.Message) error {
				fmt.Println("handling")
				select {}
			})
		_, _ = io.ReadAll(os.Stdin) // returns if the parent dies
		os.Exit(1)
	}

	t.Parallel()
	r := newRig(t, 1)
	r.send("orphan")
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), child+"="+r.cfg.TopicPrefix)
	_, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	said := make(chan string, 1)
	go func() { line, _ := bufio.NewReader(out).ReadString('\n'); said <- line }()
	require.Equal(t, "handling\n", receive(t, said))

	require.NoError(t, cmd.Process.Kill())
	require.Error(t, cmd.Wait())
	killed := time.Now()
	got, _ := collect(t, r)
	require.Equal(t, "orphan", string(receive(t, got).Payload))
	t.Log("taken over after", time.Since(killed))
}
