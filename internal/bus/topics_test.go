//go:build stack

package bus_test

import (
	"fmt"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/test/stacktest"
)

func TestSeveralProcessesEnsureTopicsAtOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, 0)
	for range 2 { // the second look shows that the first made nothing
		report, err := r.Inspect(t.Context())
		require.NoError(t, err)
		require.Len(t, report.Topics, 7)
		for _, topic := range report.Topics {
			require.False(t, topic.Exists)
			require.NotEmpty(t, topic.Problems)
		}
	}

	var processes errgroup.Group
	for range 5 {
		other := openRig(t, r.cfg)
		processes.Go(func() error { return other.EnsureTopics(t.Context()) })
	}
	require.NoError(t, processes.Wait())

	report, err := r.Inspect(t.Context())
	require.NoError(t, err)
	for _, topic := range report.Topics {
		require.Empty(t, topic.Problems, topic.Name)
		require.Equal(t, 6, topic.Partitions)
		require.Equal(t, 1, topic.ReplicationFactor)
	}
	require.NoError(t, r.Ping(t.Context()))
}

func TestNewTopicsTakeWritesAtOnce(t *testing.T) {
	t.Parallel()
	for range 5 {
		r := newRig(t, 6)
		require.NoError(t, r.EnsureTopics(t.Context()))
		for partition := range 6 {
			response, err := r.admin().Produce(t.Context(), &kafka.ProduceRequest{
				Topic: r.cfg.TopicPrefix + bus.DeadLetters, Partition: partition, RequiredAcks: kafka.RequireAll,
				Records: kafka.NewRecordReader(kafka.Record{Value: kafka.NewBytes([]byte("x"))}),
			})
			require.NoError(t, err)
			require.NoError(t, response.Error)
		}
	}
}

func TestWrongTopicIsRefused(t *testing.T) {
	t.Parallel()
	for setting, value := range map[string]string{"cleanup.policy": "compact", "max.message.bytes": "100000", "min.insync.replicas": "2"} {
		t.Run(setting, func(t *testing.T) {
			r := newRig(t, 1)
			created, err := r.admin().CreateTopics(t.Context(), &kafka.CreateTopicsRequest{Topics: []kafka.TopicConfig{{
				Topic: r.batches(), NumPartitions: 1, ReplicationFactor: 1,
				ConfigEntries: []kafka.ConfigEntry{{ConfigName: setting, ConfigValue: value}},
			}}})
			require.NoError(t, err)
			require.NoError(t, created.Errors[r.batches()])

			for _, err := range []error{r.Publish(bus.ImportBatches, keyed("a", "")), r.Ping(t.Context()), r.EnsureTopics(t.Context())} {
				require.ErrorIs(t, err, bus.ErrMisconfigured)
				require.ErrorContains(t, err, r.batches()+": "+setting)
			}
			report, err := r.Inspect(t.Context())
			require.NoError(t, err)
			require.Len(t, report.Topics[1].Problems, 1)
			require.Contains(t, report.Topics[1].Problems[0], setting)
		})
	}
}

func TestMoreReplicasThanBrokersIsRefused(t *testing.T) {
	t.Parallel()
	cfg := newRig(t, 1).cfg
	cfg.ReplicationFactor = 3
	err := openRig(t, cfg).EnsureTopics(t.Context())
	require.ErrorIs(t, err, bus.ErrMisconfigured)
	require.ErrorContains(t, err, "SLUICE_KAFKA_REPLICATION_FACTOR")
}

func secureConfig(t *testing.T, mechanism string) bus.KafkaConfig {
	_, prefix := stacktest.Kafka(t)
	cert := stacktest.Getenv(t, "STACK_KAFKA_CERT_FILE")
	return bus.KafkaConfig{
		Brokers: []string{stacktest.Getenv(t, "STACK_KAFKA_SECURE_BROKERS")}, TopicPrefix: prefix, Partitions: 1,
		TLS: true, CAFile: cert, CertFile: cert, KeyFile: stacktest.Getenv(t, "STACK_KAFKA_KEY_FILE"),
		SASLMechanism: mechanism,
		Username:      stacktest.Getenv(t, "STACK_KAFKA_USERNAME"), Password: stacktest.Getenv(t, "STACK_KAFKA_PASSWORD"),
	}
}

func TestTLSAndSASL(t *testing.T) {
	t.Parallel()
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			r := openRig(t, secureConfig(t, mechanism))
			r.send("secret")
			got, _ := collect(t, r)
			require.Equal(t, "secret", string(receive(t, got).Payload))
		})
	}
}

func TestWrongCredentialsSayWhatToCheck(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, advice string
		change       func(*bus.KafkaConfig)
		certain      bool // a broker that only hangs up might also be restarting
	}{
		{"SCRAM password", "SLUICE_KAFKA_PASSWORD", func(c *bus.KafkaConfig) { c.Password = "hunter2" }, true},
		{"PLAIN password", "SLUICE_KAFKA_PASSWORD", func(c *bus.KafkaConfig) { c.SASLMechanism, c.Password = "PLAIN", "hunter2" }, true},
		{"unknown authority", "SLUICE_KAFKA_CA_FILE", func(c *bus.KafkaConfig) { c.CAFile = "" }, true},
		{"no client certificate", "SLUICE_KAFKA_CERT_FILE", func(c *bus.KafkaConfig) { c.CertFile, c.KeyFile = "", "" }, true},
		{"SASL where none is wanted", "SLUICE_KAFKA_SASL_MECHANISM", func(c *bus.KafkaConfig) {
			c.Brokers = []string{stacktest.Getenv(t, "SLUICE_KAFKA_BROKERS")}
			c.TLS, c.CAFile, c.CertFile, c.KeyFile = false, "", "", ""
		}, true},
		{"no SASL", "TLS and SASL settings", func(c *bus.KafkaConfig) { c.SASLMechanism, c.Username, c.Password = "", "", "" }, false},
		{"no TLS", "TLS and SASL settings", func(c *bus.KafkaConfig) { c.TLS, c.CAFile, c.CertFile, c.KeyFile = false, "", "", "" }, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			cfg := secureConfig(t, "SCRAM-SHA-512")
			c.change(&cfg)
			err := openRig(t, cfg).EnsureTopics(t.Context())
			t.Log(err)
			require.ErrorContains(t, err, c.advice)
			if cfg.Password != "" {
				require.NotContains(t, err.Error(), cfg.Password)
			}
			if c.certain {
				require.ErrorIs(t, err, bus.ErrMisconfigured)
			}
		})
	}
}

// Redpanda has no min.insync.replicas.
func TestASettingThatIsNotReportedIsAWarning(t *testing.T) {
	t.Parallel()
	admin := newRig(t, 1)
	require.NoError(t, admin.EnsureTopics(t.Context()))
	for _, setting := range []string{"min.insync.replicas", "max.message.bytes", "cleanup.policy"} {
		r := openRig(t, admin.cfg)
		r.Garble(setting)
		require.NoError(t, r.EnsureTopics(t.Context()))
		report, err := r.Inspect(t.Context())
		require.NoError(t, err)
		require.Empty(t, report.Topics[1].Problems)
		require.Contains(t, fmt.Sprint(report.Topics[1]), "does not report "+setting)
	}
}
