package bus

import (
	"context"
	"log/slog"
	"regexp"
	"slices"
	"strings"
)

var legalTopic = regexp.MustCompile(`^[A-Za-z0-9._-]{1,249}$`)

// LegalTopic reports whether Kafka allows a topic of this name.
func LegalTopic(name string) bool { return legalTopic.MatchString(name) && name != "." && name != ".." }

// Owns reports whether Kafka's topic of this name is one of Sluice's.
func (c KafkaConfig) Owns(name string) bool {
	short, prefixed := strings.CutPrefix(name, c.TopicPrefix)
	return prefixed && (slices.Contains(allTopics, short) || short == OutboxBell)
}

// NewForeign returns a publisher for one topic that belongs to other programs. The name gets no prefix, and the topic's
// settings are not judged. It has connections of its own, so that its failures cost Sluice's topics nothing.
func NewForeign(cfg KafkaConfig, topic string, log *slog.Logger) (*Kafka, error) {
	cfg.TopicPrefix = ""
	cfg.Partitions = 1
	k, err := NewKafka(cfg, log, nil)
	if err != nil {
		return nil, err
	}
	k.foreign = true
	k.transport.MetadataTopics = []string{topic}
	return k, nil
}

// createIfMissing does not wait for the new topic's leader, since the caller retries.
func (k *Kafka) createIfMissing(ctx context.Context, topic string) error {
	_, err := k.partitions(ctx, topic)
	if !isMissingTopic(err) {
		return err
	}
	brokers, _, err := k.describeTopics(ctx, []string{topic})
	if err != nil {
		return err
	}
	return k.create(ctx, []string{topic}, brokers)
}
