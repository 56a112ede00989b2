//go:build stack

package reading

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

func backend(t *testing.T) nodetest.Option { return nodetest.OnStack(t) }

// Each import writes its number, which is also the revision that it makes, to two layers.
func TestTwoReadersAreFreshAndNeverShowHalfAnImport(t *testing.T) {
	t.Parallel()
	const imports = 30
	c := cluster.New(t, "SLUICE_KAFKA_PARTITIONS=3")
	writer := c.Start("").Admin
	readers := []server{{t, c.Start("reader").URL}, {t, c.Start("reader").URL}}
	publish := func(n int) {
		rows := fmt.Sprintf("application,base,shared,%d\nshop,prod,own,%[1]d\n", n)
		file := client.Upload{Name: "a.csv", Content: strings.NewReader(header + rows)}
		imp := nodetest.Settle(t, writer)(writer.Import(t.Context(), file))
		require.Equal(t, events.Success, imp.Status)
	}
	check := func(got answer, atLeast int64) int64 {
		var resolved events.Resolved
		if !assert.NoError(t, json.Unmarshal([]byte(got.body), &resolved)) || !assert.Len(t, resolved.Items, 2, got.body) {
			return imports
		}
		revision := resolved.Layers[0].Revision
		assert.False(t, got.stale)
		assert.GreaterOrEqual(t, revision, atLeast)
		assert.Equal(t, revision, resolved.Layers[1].Revision)
		assert.Equal(t, []string{fmt.Sprint(revision), fmt.Sprint(revision)}, []string{resolved.Items[0].Value, resolved.Items[1].Value})
		return revision
	}
	checkBoth := func(atLeast int64) {
		for _, reader := range readers {
			check(reader.get(admin, "/resolved/shop/prod"), atLeast)
			// A watcher that gives up at once must not be told that the revision before is current.
			assert.Equal(t, 200, reader.get(admin, fmt.Sprint("/configs/shop/prod?wait=1ns&after=", atLeast-1)).status)
		}
	}
	publish(1)

	kafka, err := bus.NewKafka(bus.KafkaConfig{Brokers: c.Brokers, TopicPrefix: c.Prefix}, slog.New(slog.DiscardHandler), nil)
	require.NoError(t, err)
	defer kafka.Close()
	ctx, stop := context.WithCancel(t.Context())
	messages, err := kafka.Subscriber("test").Subscribe(ctx, bus.ConfigChanged)
	require.NoError(t, err)
	var others sync.WaitGroup
	defer others.Wait()
	defer stop()
	var heard atomic.Int64
	others.Go(func() {
		for m := range messages {
			var e struct{ Data events.ConfigChanged }
			assert.NoError(t, json.Unmarshal(m.Payload, &e))
			checkBoth(e.Data.Revision)
			heard.Add(1)
			m.Ack()
		}
	})
	wait.Until(t, "the first events have come", func() bool { return heard.Load() >= 2 })
	for _, reader := range readers {
		for _, query := range []string{"", "?wait=10s"} {
			others.Go(func() {
				var etag string
				for seen := int64(1); seen < imports && ctx.Err() == nil; {
					got := reader.get(admin, "/resolved/shop/prod"+query, "If-None-Match", etag)
					if got.status != 304 {
						seen, etag = check(got, seen), got.etag
					}
				}
			})
		}
	}
	for n := 2; n <= imports; n++ {
		publish(n)
		checkBoth(int64(n))
	}
	wait.Until(t, "every event has been checked", func() bool { return heard.Load() >= 2*imports })
	for _, reader := range readers {
		wait.Until(t, "each reader has heard every event", func() bool { return reader.metric("events_total") >= 2*(imports-1) })
	}
}
