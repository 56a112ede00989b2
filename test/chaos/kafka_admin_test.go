//go:build stack

package chaos

import (
	"errors"
	"math/rand/v2"

	"github.com/segmentio/kafka-go"
)

// backlog returns how many messages of a topic a group has yet to read, or -1 while the broker is away.
func (k *directKafka) backlog(group, topic string) (behind int64) {
	err := k.call(func(c *kafka.Client) error {
		offsets, err := c.OffsetFetch(k.t.Context(), &kafka.OffsetFetchRequest{GroupID: prefix + group, Topics: map[string][]int{prefix + topic: {0, 1, 2}}})
		if err != nil {
			return err
		}
		for _, p := range offsets.Topics[prefix+topic] {
			end, err := k.end(partition{topic, p.Partition})
			if err != nil {
				return err
			}
			behind += end - max(p.CommittedOffset, 0)
		}
		if len(offsets.Topics[prefix+topic]) < partitions {
			return errors.New("the coordinator has no answer yet")
		}
		return offsets.Error
	})
	if err != nil {
		return -1
	}
	return behind
}

// rewind moves a group to the start of its topic. The broker refuses while the group has members.
func (k *directKafka) rewind(group, topic string) error {
	return k.call(func(c *kafka.Client) error {
		answer, err := c.OffsetCommit(k.t.Context(), &kafka.OffsetCommitRequest{
			GroupID: prefix + group, GenerationID: -1,
			Topics: map[string][]kafka.OffsetCommit{prefix + topic: {{Partition: 0}, {Partition: 1}, {Partition: 2}}},
		})
		if err != nil {
			return err
		}
		for _, p := range answer.Topics[prefix+topic] {
			if p.Error != nil {
				return p.Error
			}
		}
		return nil
	})
}

func (k *directKafka) deleteTopic(topic string) error {
	return k.call(func(c *kafka.Client) error {
		answer, err := c.DeleteTopics(k.t.Context(), &kafka.DeleteTopicsRequest{Topics: []string{prefix + topic}})
		if err != nil {
			return err
		}
		return answer.Errors[prefix+topic]
	})
}

// leader returns the number of the broker that leads one of a topic's partitions.
func (k *directKafka) leader(topic string) (broker int, err error) {
	err = k.call(func(c *kafka.Client) error {
		cluster, err := c.Metadata(k.t.Context(), &kafka.MetadataRequest{Topics: []string{prefix + topic}})
		if err == nil && len(cluster.Topics[0].Partitions) == partitions {
			broker = cluster.Topics[0].Partitions[rand.IntN(partitions)].Leader.ID
		}
		return err
	})
	return broker, err
}

// coordinator returns the number of the broker that coordinates a group.
func (k *directKafka) coordinator(group string) (broker int, err error) {
	err = k.call(func(c *kafka.Client) error {
		found, err := c.FindCoordinator(k.t.Context(), &kafka.FindCoordinatorRequest{Key: prefix + group})
		if err != nil {
			return err
		}
		broker = found.Coordinator.NodeID
		return found.Error
	})
	return broker, err
}

// inSync reports whether every broker has every partition's messages.
func (k *directKafka) inSync() bool {
	return k.call(func(c *kafka.Client) error {
		cluster, err := c.Metadata(k.t.Context(), &kafka.MetadataRequest{})
		if err != nil {
			return err
		}
		for _, topic := range cluster.Topics {
			for _, p := range topic.Partitions {
				if len(p.Isr) < len(k.addresses) {
					return errors.New("a replica is behind")
				}
			}
		}
		return nil
	}) == nil
}

// brokersKnown returns how many brokers one of them takes to be alive, or 0 if it does not answer.
func (k *directKafka) brokersKnown() (count int) {
	_ = k.call(func(c *kafka.Client) error {
		cluster, err := c.Metadata(k.t.Context(), &kafka.MetadataRequest{})
		if err == nil {
			count = len(cluster.Brokers)
		}
		return err
	})
	return count
}
