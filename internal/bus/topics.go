package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/segmentio/kafka-go"
)

const (
	// maxMessageBytes is Kafka's own default, so topics that somebody else made usually pass.
	maxMessageBytes = 1<<20 + 12
	ensureTimeout   = 20 * time.Second
)

// sizeLimit leaves a dead letter room for a message of the largest size and for the reason.
func sizeLimit(topic string) int {
	if topic == DeadLetters {
		return 2 * maxMessageBytes
	}
	return maxMessageBytes
}

// TopicReport is what Kafka says about one of Sluice's topics.
type TopicReport struct {
	Name              string `json:"name"`
	Exists            bool   `json:"exists"`
	Partitions        int    `json:"partitions"`
	ReplicationFactor int    `json:"replicationFactor"`
	MinInSyncReplicas int    `json:"minInSyncReplicas"`
	CleanupPolicy     string `json:"cleanupPolicy"`
	MaxMessageBytes   int    `json:"maxMessageBytes"`
	RetentionMillis   int64  `json:"retentionMillis"` // -1 is for ever
	// Problems each say what is wrong and how to mend it.
	Problems []string `json:"problems,omitempty"`

	leaderless int
}

// wrongSettings lists the settings with which Sluice refuses to use the topic.
func (t TopicReport) wrongSettings() []string {
	var wrong []string
	if t.CleanupPolicy != "delete" {
		wrong = append(wrong, fmt.Sprintf("cleanup.policy is %q, and compaction drops events; set it to delete", t.CleanupPolicy))
	}
	if t.MaxMessageBytes < maxMessageBytes {
		wrong = append(wrong, fmt.Sprintf("max.message.bytes is %d; set it to %d or more", t.MaxMessageBytes, maxMessageBytes))
	}
	if safe := minInSync(t.ReplicationFactor); t.MinInSyncReplicas < safe {
		wrong = append(wrong, fmt.Sprintf("min.insync.replicas is %d, so losing one broker can lose acknowledged messages; "+
			"set it to %d", t.MinInSyncReplicas, safe))
	} else if t.MinInSyncReplicas > t.ReplicationFactor {
		wrong = append(wrong, fmt.Sprintf("min.insync.replicas is %d, more than the replication factor of %d; set it to %d",
			t.MinInSyncReplicas, t.ReplicationFactor, safe))
	}
	return wrong
}

// minInSync asks for a second copy wherever one broker can be down and still leave two.
func minInSync(replicas int) int {
	if replicas >= 3 {
		return 2
	}
	return 1
}

// EnsureTopics creates the topics that are missing and checks the settings of all. Any number of processes
// may call it at once. An error that does not match ErrMisconfigured is worth trying again.
func (k *Kafka) EnsureTopics(ctx context.Context) error {
	return k.runShared(ctx, "ensure", ensureTimeout, func(ctx context.Context) error {
		k.transport.CloseIdleConnections() // judge fresh metadata
		err := k.retry(ctx, quickTries, func() error { return k.ensure(ctx, topics) })
		if err == nil || errors.Is(err, ErrMisconfigured) {
			k.ensured.Store(err == nil)
		}
		return err
	})
}

// ensureTopicsIfNeeded ensures the topics if that has not been done, or if one has gone missing since.
func (k *Kafka) ensureTopicsIfNeeded(ctx context.Context) error {
	if k.ensured.Load() {
		return nil
	}
	return k.EnsureTopics(ctx)
}

func (k *Kafka) ensure(ctx context.Context, topics []string) error {
	pauses := newBackoff()
	created := false
	for {
		brokers, reports, err := k.describeTopics(ctx, topics)
		if err != nil {
			return err
		}
		var missing []string
		var wrong []error
		leaderless := 0
		for i, t := range reports {
			if !t.Exists {
				missing = append(missing, topics[i])
				continue
			}
			leaderless += t.leaderless
			for _, problem := range t.wrongSettings() {
				wrong = append(wrong, fmt.Errorf("topic %s: %s", t.Name, problem))
			}
		}
		switch {
		case len(wrong) > 0:
			return misconfigured(errors.Join(wrong...))
		case len(missing) > 0:
			if err := k.create(ctx, missing, brokers); err != nil {
				return err
			}
			created = true
		case leaderless == 0 || !created: // an old partition that is offline is no reason to hold up the others
			return nil
		}
		if !sleep(ctx, pauses.NextBackOff()) {
			return fmt.Errorf("new topics are not ready: %w", ctx.Err())
		}
		k.transport.CloseIdleConnections()
	}
}

func (k *Kafka) create(ctx context.Context, topics []string, brokers int) error {
	if brokers == 0 {
		return kafka.BrokerNotAvailable
	}
	replicas := cmp.Or(k.cfg.ReplicationFactor, min(3, brokers))
	request := &kafka.CreateTopicsRequest{}
	for _, topic := range topics {
		request.Topics = append(request.Topics, kafka.TopicConfig{
			Topic:             k.name(topic),
			NumPartitions:     k.cfg.Partitions,
			ReplicationFactor: replicas,
			ConfigEntries: []kafka.ConfigEntry{
				{ConfigName: "cleanup.policy", ConfigValue: "delete"},
				{ConfigName: "max.message.bytes", ConfigValue: strconv.Itoa(sizeLimit(topic))},
				{ConfigName: "min.insync.replicas", ConfigValue: strconv.Itoa(minInSync(replicas))},
			},
		})
	}
	response, err := k.client.CreateTopics(ctx, request)
	if err != nil {
		return err
	}
	for _, name := range k.names(topics) {
		if err := response.Errors[name]; err == nil {
			k.log.Info("created Kafka topic", "name", name, "partitions", k.cfg.Partitions, "replicas", replicas)
		} else if !errors.Is(err, kafka.TopicAlreadyExists) {
			return fmt.Errorf("create topic %s: %w", name, err)
		}
	}
	return nil
}
