//go:build stack

package bus_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/segmentio/kafka-go"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

// A rig is one process's bus, with ways to look at it and to go behind its back.
type rig struct {
	*bus.Kafka
	t       testing.TB
	cfg     bus.KafkaConfig
	metrics *prometheus.Registry
}

func newRig(t testing.TB, partitions int) *rig {
	brokers, prefix := stacktest.Kafka(t)
	return openRig(t, bus.KafkaConfig{Brokers: brokers, TopicPrefix: prefix, Partitions: partitions})
}

func openRig(t testing.TB, cfg bus.KafkaConfig) *rig {
	metrics := prometheus.NewRegistry()
	k, err := bus.NewKafka(cfg, quiet, metrics)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, k.Close()) })
	return &rig{Kafka: k, t: t, cfg: cfg, metrics: metrics}
}

func (r *rig) batches() string { return r.cfg.TopicPrefix + bus.ImportBatches }

// send publishes to ImportBatches; each payload is its own key.
func (r *rig) send(payloads ...string) {
	r.t.Helper()
	for _, payload := range payloads {
		require.NoError(r.t, r.Publish(bus.ImportBatches, keyed(payload, payload)))
	}
}

// metric returns the value for ImportBatches, or -1 if there is none.
func (r *rig) metric(name string) float64 {
	families, err := r.metrics.Gather()
	require.NoError(r.t, err)
	for _, family := range families {
		for _, m := range family.GetMetric() {
			if family.GetName() == name && m.GetLabel()[0].GetValue() == bus.ImportBatches {
				return m.GetGauge().GetValue() + m.GetCounter().GetValue()
			}
		}
	}
	return -1
}

// awaitAppliers waits until the group has this many members and this many uncommitted messages.
func (r *rig) awaitAppliers(members int, lag int64) {
	r.t.Helper()
	want := bus.GroupReport{Name: r.cfg.TopicPrefix + "applier", Topic: r.batches(), Members: members, Lag: lag}
	wait.Until(r.t, "the appliers' group settles", func() bool {
		report, err := r.Inspect(r.t.Context())
		return err == nil && len(report.Groups) == 3 && report.Groups[1] == want
	})
}

// admin is a client with nothing cached.
func (r *rig) admin() *kafka.Client {
	transport := &kafka.Transport{}
	r.t.Cleanup(transport.CloseIdleConnections)
	return &kafka.Client{Addr: kafka.TCP(r.cfg.Brokers...), Transport: transport, Timeout: patience}
}

// java runs testdata/Foreign.java on ImportBatches.
func (r *rig) java(input string, args ...string) {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "java", "-XX:TieredStopAtLevel=1", "-cp", stacktest.Getenv(r.t, "STACK_KAFKA_CLASSPATH"),
		"testdata/Foreign.java", strings.Join(r.cfg.Brokers, ","), r.batches())
	cmd.Args = append(cmd.Args, args...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	require.NoError(r.t, err, "%s", out)
}
