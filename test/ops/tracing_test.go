//go:build stack

package ops

import (
	"context"
	"encoding/json"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/wait"
)

// listen collects the events of some topics. heard returns the subject of the one on a topic that has a traceparent.
func listen(t *testing.T, kafka *bus.Kafka, topics ...string) (heard func(topic, traceParent string) (subject string)) {
	ctx, stop := context.WithCancel(context.Background())
	var subjects sync.Map
	var readers sync.WaitGroup
	t.Cleanup(func() { stop(); readers.Wait() })
	for _, topic := range topics {
		readers.Go(func() {
			assert.NoError(t, bus.Consumer{Bus: kafka, Topic: topic, Group: "test-" + topic, Log: slog.New(slog.DiscardHandler),
				Handle: func(_ context.Context, m *message.Message) error {
					event, err := events.Decode(m.Metadata, m.Payload)
					if assert.NoError(t, err) && assert.Equal(t, event.TraceParent, m.Metadata["traceparent"]) {
						subjects.Store(topic+event.TraceParent, event.Subject)
					}
					return nil
				}}.Run(ctx))
		})
	}
	return func(topic, traceParent string) string {
		var subject any
		wait.Until(t, traceParent+" on "+topic, func() (found bool) { subject, found = subjects.Load(topic + traceParent); return found })
		return subject.(string)
	}
}

func TestAnIDFindsItsLogLinesAndATraceparentItsEvents(t *testing.T) {
	c := newCluster(t)
	c.Configure("principals: [{name: ci, admin: true, sources: [ci]}]")
	processes := map[string]*cluster.Process{}
	for _, service := range node.Services {
		processes[service] = c.Start(service)
	}
	kafka, err := bus.NewKafka(bus.KafkaConfig{Brokers: c.Brokers, TopicPrefix: c.Prefix, Partitions: 2}, slog.New(slog.DiscardHandler), nil)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, kafka.Close()) })
	heard := listen(t, kafka, bus.ConfigChanged, bus.ImportCompleted, bus.ExportCompleted)
	trace := func(digit string) string { return "00-" + strings.Repeat(digit, 32) + "-00f067aa0ba902b7-01" }
	send := func(topic, traceParent string, data any) {
		event, err := events.New(topic, "ci", "1", time.Now(), data)
		require.NoError(t, err)
		event.TraceParent = traceParent
		payload, err := json.Marshal(event)
		require.NoError(t, err)
		require.NoError(t, kafka.Publish(topic, message.NewMessage("1", payload)))
	}

	const secret = "never-in-a-log"
	file := upload(3, secret)
	file.TraceParent = trace("1")
	imp := mustImport(t, processes[node.Ingest].Admin, file)
	send(bus.ImportRequested, trace("2"), map[string]any{"items": []map[string]string{{"app": "bank", "env": "prod", "key": "password", "value": secret}}})
	send(bus.ExportRequested, trace("3"), itemsReport)
	require.Equal(t, "shop/prod", heard(bus.ConfigChanged, trace("1")))
	require.Equal(t, imp.ID, heard(bus.ImportCompleted, trace("1")))
	require.Equal(t, "bank/prod", heard(bus.ConfigChanged, trace("2")))
	heard(bus.ImportCompleted, trace("2"))
	task := heard(bus.ExportCompleted, trace("3"))

	for field, services := range map[string][]string{
		`"import":"` + imp.ID + `"`: {node.Ingest, node.Applier, node.Notifier},
		`"task":"` + task + `"`:     {node.Exporter, node.Notifier},
	} {
		for _, service := range services {
			wait.Until(t, field+" in the log of "+service, func() bool { return strings.Contains(processes[service].Log(), field) })
		}
	}
	for _, p := range processes {
		require.Zero(t, p.Stop())
		require.NotContains(t, p.Log(), secret)
		require.NotContains(t, p.Log(), cluster.AdminToken)
		for line := range strings.Lines(p.Log()) {
			require.True(t, json.Valid([]byte(line)), line)
		}
	}
}
