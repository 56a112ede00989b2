//go:build stack

package bus_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/segmentio/kafka-go"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

const saslSession = 2 * time.Second

// A strictBroker has ACLs, quotas and short SASL sessions. Its plaintext listener is the administrator's.
type strictBroker struct{ *stacktest.Stack }

func TestAStrictBroker(t *testing.T) {
	t.Parallel()
	b := strictBroker{stacktest.Private(t, stacktest.Only(stacktest.KafkaServer), stacktest.KafkaSettings(
		"authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer", "super.users=User:ANONYMOUS",
		fmt.Sprint("connections.max.reauth.ms=", saslSession.Milliseconds()), "quota.window.num=2"))}
	t.Run("topic settings cannot be read", b.unreadableSettings)
	t.Run("one topic cannot be made again", b.lostTopic)
	t.Run("sessions expire", b.expiringSessions)
	t.Run("fetches are throttled", b.throttledFetches)
}

// logBook keeps what a bus logs.
type logBook struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logBook) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logBook) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// open makes the topics as the administrator, and returns a bus whose user may read and write them, and no more.
func (b strictBroker) open(t *testing.T, prefix, mechanism string) (admin, user *rig, log *logBook) {
	admin = openRig(t, bus.KafkaConfig{Brokers: b.Brokers(), TopicPrefix: prefix, Partitions: 1})
	require.NoError(t, admin.EnsureTopics(t.Context()))
	allow := func(resource kafka.ResourceType, operation kafka.ACLOperationType) kafka.ACLEntry {
		return kafka.ACLEntry{
			ResourceType: resource, ResourceName: prefix, ResourcePatternType: kafka.PatternTypePrefixed,
			Principal: "User:sluice", Host: "*", Operation: operation, PermissionType: kafka.ACLPermissionTypeAllow,
		}
	}
	_, err := admin.admin().CreateACLs(t.Context(), &kafka.CreateACLsRequest{ACLs: []kafka.ACLEntry{
		allow(kafka.ResourceTypeTopic, kafka.ACLOperationTypeRead), allow(kafka.ResourceTypeTopic, kafka.ACLOperationTypeWrite),
		allow(kafka.ResourceTypeGroup, kafka.ACLOperationTypeRead),
	}})
	require.NoError(t, err)

	cert := b.Getenv("STACK_KAFKA_CERT_FILE")
	cfg := bus.KafkaConfig{
		Brokers: []string{b.Getenv("STACK_KAFKA_SECURE_BROKERS")}, TopicPrefix: prefix, Partitions: 1,
		TLS: true, CAFile: cert, CertFile: cert, KeyFile: b.Getenv("STACK_KAFKA_KEY_FILE"),
		SASLMechanism: mechanism, Username: "sluice", Password: b.Getenv("STACK_KAFKA_PASSWORD"),
	}
	log = &logBook{}
	k, err := bus.NewKafka(cfg, slog.New(slog.NewTextHandler(log, nil)), nil)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, k.Close()) })
	wait.Until(t, "the broker has the ACLs", func() bool {
		_, err := k.DeadLetters(t.Context(), 1)
		return err == nil
	})
	return admin, &rig{Kafka: k, t: t, cfg: cfg}, log
}

func (b strictBroker) unreadableSettings(t *testing.T) {
	_, r, log := b.open(t, "unreadable.", "PLAIN")
	require.NoError(t, r.EnsureTopics(t.Context()))
	require.Regexp(t, "WARN.*DescribeConfigs", log.String())
	r.send("1")
	report, err := r.Inspect(t.Context())
	require.NoError(t, err)
	require.Empty(t, report.Topics[0].Problems)
	require.Contains(t, fmt.Sprint(report.Topics[0]), "DescribeConfigs")
}

func (b strictBroker) lostTopic(t *testing.T) {
	admin, r, _ := b.open(t, "lost.", "PLAIN")
	r.send("1")
	_, err := admin.admin().DeleteTopics(t.Context(), &kafka.DeleteTopicsRequest{Topics: []string{"lost." + bus.ExportCompleted}})
	require.NoError(t, err)
	wait.Until(t, "the topic is missed", func() bool { return r.Publish(bus.ExportCompleted, keyed("a", "")) != nil })
	require.NoError(t, r.Publish(bus.ConfigChanged, keyed("a", "")))
	require.ErrorIs(t, r.Publish(bus.ExportCompleted, keyed("a", "")), bus.ErrMisconfigured)
}

func (b strictBroker) expiringSessions(t *testing.T) {
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			t.Parallel()
			_, r, log := b.open(t, mechanism+".", mechanism)
			got, _ := collect(t, r)
			r.send("joined")
			receive(t, got)
			for end := time.Now().Add(3 * saslSession); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
				payload := time.Now().String() + strings.Repeat("x", 100_000) // more than one write
				require.NoError(t, r.Publish(bus.ImportBatches, keyed("a", payload)))
				require.True(t, payload == string(receive(t, got).Payload), "a message came twice")
			}
			require.Equal(t, 1, strings.Count(log.String(), "joined the consumer group"), log.String())
			require.NotContains(t, log.String(), "still trying")
		})
	}
}

func (b strictBroker) throttledFetches(t *testing.T) {
	admin, r, log := b.open(t, "throttled.", "PLAIN")
	response, err := admin.admin().AlterClientQuotas(t.Context(), &kafka.AlterClientQuotasRequest{Entries: []kafka.AlterClientQuotaEntry{{
		Entities: []kafka.AlterClientQuotaEntity{{EntityType: "user", EntityName: "sluice"}},
		Ops:      []kafka.AlterClientQuotaOps{{Key: "consumer_byte_rate", Value: 100_000}},
	}}})
	require.NoError(t, err)
	require.NoError(t, response.Entries[0].Error)
	const count = 8
	for i := range count {
		require.NoError(t, admin.Publish(bus.ImportBatches, keyed(fmt.Sprint(i), strings.Repeat("x", 40_000))))
	}
	got := make(chan string, 100)
	consume(t, r, bus.ImportBatches, "applier", func(_ context.Context, msg *message.Message) error {
		got <- msg.Metadata[bus.KeyHeader]
		return nil
	})
	for i := range count {
		require.Equal(t, fmt.Sprint(i), receive(t, got))
	}
	require.NotContains(t, log.String(), "cannot fetch")
	require.Contains(t, log.String(), "quota")
}
