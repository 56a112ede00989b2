package bus

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/stretchr/testify/require"
)

func TestBadSettingsAreRefusedByName(t *testing.T) {
	const password = "hunter2"
	for want, change := range map[string]func(*KafkaConfig){
		"no brokers":                      func(c *KafkaConfig) { c.Brokers = nil },
		"broker 2 of":                     func(c *KafkaConfig) { c.Brokers = append(c.Brokers, "kafka://me:"+password+"@kafka:9092") },
		"broker 1 of":                     func(c *KafkaConfig) { c.Brokers = []string{"kafka"} },
		"SLUICE_TOPIC_PREFIX":             func(c *KafkaConfig) { c.TopicPrefix = "a b" },
		"SLUICE_KAFKA_PARTITIONS":         func(c *KafkaConfig) { c.Partitions = -1 },
		"SLUICE_KAFKA_REPLICATION_FACTOR": func(c *KafkaConfig) { c.ReplicationFactor = -1 },
		"TLS is off":                      func(c *KafkaConfig) { c.CAFile = "ca.pem" },
		"holds no PEM certificate":        func(c *KafkaConfig) { c.TLS, c.CAFile = true, "doc.go" },
		"SLUICE_KAFKA_KEY_FILE":           func(c *KafkaConfig) { c.TLS, c.CertFile = true, "doc.go" },
		"SLUICE_KAFKA_SASL_MECHANISM":     func(c *KafkaConfig) { c.Username, c.Password = "me", password },
		"PLAIN needs":                     func(c *KafkaConfig) { c.SASLMechanism, c.Password = "plain", password },
		"SCRAM forbids":                   func(c *KafkaConfig) { c.SASLMechanism, c.Username, c.Password = "SCRAM-SHA-256", "me", password+"\a" },
	} {
		t.Run(want, func(t *testing.T) {
			cfg := KafkaConfig{Brokers: []string{"kafka:9092"}}
			change(&cfg)
			_, err := NewKafka(cfg, nil, nil)
			require.ErrorIs(t, err, ErrMisconfigured)
			require.ErrorContains(t, err, want)
			require.NotContains(t, err.Error(), password)
		})
	}
}

func TestMinInSyncReplicas(t *testing.T) {
	for _, c := range []struct {
		replicas, minimum int
		wrong             string
	}{
		{1, 1, ""}, {2, 1, ""}, {2, 2, ""}, {3, 2, ""}, {5, 3, ""},
		{3, 1, "can lose acknowledged messages"},
		{1, 2, "more than the replication factor"},
	} {
		topic := TopicReport{CleanupPolicy: "delete", MaxMessageBytes: maxMessageBytes, ReplicationFactor: c.replicas, MinInSyncReplicas: c.minimum}
		wrong := strings.Join(topic.wrongSettings(), "; ")
		require.Equal(t, c.wrong == "", wrong == "", "%+v: %s", c, wrong)
		require.Contains(t, wrong, c.wrong)
	}
}

func TestBatchesKeepOrderAndFit(t *testing.T) {
	var records []kafka.Message
	for _, size := range []int{maxMessageBytes, 1, 500_000, 500_000, 50_000, 900_000, 900_000} {
		records = append(records, kafka.Message{Value: make([]byte, size)})
	}
	batches := cutBatches(records, maxBatchBytes)
	var lengths []int
	for _, batch := range batches {
		lengths = append(lengths, len(batch))
	}
	require.Equal(t, []int{1, 3, 2, 1}, lengths)
	require.Equal(t, records, slices.Concat(batches...))
}

func TestPausesStayUnderTwoSeconds(t *testing.T) {
	pauses := newBackoff()
	for range 1000 {
		require.LessOrEqual(t, pauses.NextBackOff(), 2*time.Second)
	}
}

func TestFramesAreCountedHoweverTheyAreSplit(t *testing.T) {
	stream := []byte("\x00\x00\x00\x03abc\x00\x00\x00\x00\x00\x00\x00\x05abcde")
	for size := 1; size <= len(stream); size++ {
		var frames frameCounter
		for piece := range slices.Chunk(stream[:len(stream)-1], size) {
			frames.add(piece)
		}
		require.Equal(t, 2, frames.whole)
		require.NotEmpty(t, frames.size)
		frames.add([]byte("e"))
		require.Equal(t, 3, frames.whole)
		require.Empty(t, frames.size)
	}
}
