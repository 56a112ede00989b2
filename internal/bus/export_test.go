//go:build stack

package bus

import (
	"context"

	"github.com/ThreeDotsLabs/watermill/message"
)

// SeeAllTopics lets a bus that has not been used yet reach topics other than Sluice's own.
func (k *Kafka) SeeAllTopics() { k.transport.MetadataTopics = nil }

// EnsureTopic makes such a topic.
func (k *Kafka) EnsureTopic(ctx context.Context, topic string) error {
	return k.retry(ctx, patientTries, func() error { return k.ensure(ctx, []string{topic}) })
}

// PartitionOf tells where a consumed message came from.
func PartitionOf(msg *message.Message) int { return positionOf(msg).partition }
