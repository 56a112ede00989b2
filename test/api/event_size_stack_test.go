//go:build stack

package api

import (
	"fmt"
	"strings"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/store/health"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

// shrink lowers topics' max.message.bytes under a running node.
func (r *rig) shrink(limit int, topics ...string) {
	require.NoError(r.t, r.Kafka.EnsureTopics(r.ctx))
	transport := &kafka.Transport{}
	defer transport.CloseIdleConnections()
	admin := &kafka.Client{Addr: kafka.TCP(r.Settings.Kafka.Brokers...), Transport: transport}
	for _, topic := range topics {
		name := r.Settings.Kafka.TopicPrefix + topic
		response := must(admin.IncrementalAlterConfigs(r.ctx, &kafka.IncrementalAlterConfigsRequest{
			Resources: []kafka.IncrementalAlterConfigsRequestResource{{
				ResourceType: kafka.ResourceTypeTopic, ResourceName: name,
				Configs: []kafka.IncrementalAlterConfigsRequestConfig{{Name: "max.message.bytes", Value: fmt.Sprint(limit)}},
			}},
		}))(r.t)
		require.NoError(r.t, response.Resources[0].Error)
		wait.Until(r.t, "the broker has the limit", func() bool {
			for _, t := range must(r.Kafka.Inspect(r.ctx))(r.t).Topics {
				if t.Name == name {
					return t.MaxMessageBytes == limit
				}
			}
			return false
		})
	}
}

func TestASmallTopicGetsReducedEvents(t *testing.T) {
	r := start(t, longEnum)
	changes, completions := follow[events.ConfigChanged](r, bus.ConfigChanged), follow[events.Import](r, bus.ImportCompleted)
	r.shrink(2000, bus.ConfigChanged, bus.ImportCompleted)
	imp := r.Import(header+manyRows("shop", 100, "x"), options{})
	r.set("billing", "prod", "large", strings.Repeat("x", 5000))
	r.set("billing", "prod", "small", "1")

	wait.Until(t, "the outbox is empty", func() bool { return must(health.ReadBacklog(r.ctx, r.Store))(t).Outbox.Depth == 0 })
	reduced := completions.await(3)[0]
	require.Equal(t, imp.ID, reduced.ID)
	require.Equal(t, imp.Status, reduced.data.Status)
	require.Equal(t, imp.Counts, reduced.data.Counts)
	require.Contains(t, fmt.Sprint(reduced.data.Warnings), "/imports/"+imp.ID)
	for i, change := range changes.await(2) {
		require.EqualValues(t, i+1, change.data.Revision)
		require.Equal(t, i == 1, change.data.ChangesIncluded)
	}
	require.NoError(t, r.Kafka.EnsureTopics(r.ctx), "a service starts on such topics")
}
