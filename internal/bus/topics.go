package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/sluice/sluice/internal/loop"
)

const (
	// maxMessageBytes is Kafka's own default, so topics that somebody else made usually pass.
	maxMessageBytes = 1<<20 + 12
	// maxBatchBytes is the most that Sluice puts in one write, and the least that it asks of a topic. It is Redpanda's default.
	maxBatchBytes = 1 << 20
	ensureTimeout = 20 * time.Second
)

// sizeLimit leaves a dead letter room for a message of the largest size and for the reason.
func sizeLimit(topic string) int {
	if topic == DeadLetters {
		return 2 * maxMessageBytes
	}
	return maxMessageBytes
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

// EnsureProposalTopic creates import-proposed if it is missing, so that others can subscribe before the first proposal.
func (k *Kafka) EnsureProposalTopic(ctx context.Context) error {
	return k.runShared(ctx, "ensure proposals", ensureTimeout, func(ctx context.Context) error {
		return k.retry(ctx, quickTries, func() error { return k.ensure(ctx, []string{ImportProposed}) })
	})
}

// ensureTopicsIfNeeded ensures the topics if that has not been done, or if one has gone missing since.
// A fault in any but the topic that the caller needs is no reason to stop the caller.
func (k *Kafka) ensureTopicsIfNeeded(ctx context.Context, needed string) error {
	if k.foreign || needed == ImportProposed {
		return k.createIfMissing(ctx, needed)
	}
	_, sound := k.sound.Load(needed)
	if sound || k.ensured.Load() {
		return nil
	}
	err := k.EnsureTopics(ctx)
	if !errors.Is(err, ErrMisconfigured) {
		return err
	}
	if err := k.ensure(ctx, []string{needed}); err != nil {
		return err
	}
	k.sound.Store(needed, true)
	return nil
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
		case !created || (leaderless == 0 && k.serving(ctx, topics)): // an old partition that is offline is no reason to hold up the others
			k.warnOnce(reports)
			return nil
		}
		if !loop.Sleep(ctx, pauses.NextBackOff(), nil) {
			return fmt.Errorf("new topics are not ready: %w", ctx.Err())
		}
		k.transport.CloseIdleConnections()
	}
}

// serving reports whether every partition's leader answers. The metadata names a new partition's leader before it does.
func (k *Kafka) serving(ctx context.Context, topics []string) bool {
	return !slices.ContainsFunc(topics, func(topic string) bool {
		_, err := k.offsets(ctx, topic, kafka.LastOffset)
		return isAny(err, kafka.NotLeaderForPartition, kafka.LeaderNotAvailable)
	})
}

// warnOnce logs the warnings that this process has not logged yet.
func (k *Kafka) warnOnce(reports []TopicReport) {
	for _, w := range Warnings(reports) {
		_, logged := k.warned.LoadOrStore(w.Text, true)
		if !logged {
			k.log.Warn("check Kafka's topics", "topics", w.Topics, "reason", w.Text)
		}
	}
}

func (k *Kafka) create(ctx context.Context, topics []string, brokers int) error {
	if brokers == 0 {
		return kafka.BrokerNotAvailable
	}
	replicas := cmp.Or(k.cfg.ReplicationFactor, min(3, brokers))
	request := &kafka.CreateTopicsRequest{}
	for _, topic := range topics {
		settings := []kafka.ConfigEntry{
			{ConfigName: "cleanup.policy", ConfigValue: "delete"},
			{ConfigName: "max.message.bytes", ConfigValue: strconv.Itoa(sizeLimit(topic))},
			{ConfigName: uncleanElection, ConfigValue: "false"}, // MSK's default is true
			{ConfigName: "min.insync.replicas", ConfigValue: strconv.Itoa(minInSync(replicas))},
		}
		if k.retention > 0 {
			ms := strconv.FormatInt(k.retention.Milliseconds(), 10)
			settings = append(settings,
				kafka.ConfigEntry{ConfigName: "retention.ms", ConfigValue: ms}, kafka.ConfigEntry{ConfigName: "segment.ms", ConfigValue: ms})
		}
		request.Topics = append(request.Topics, kafka.TopicConfig{
			Topic: k.name(topic), NumPartitions: k.cfg.Partitions, ReplicationFactor: replicas, ConfigEntries: settings,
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
