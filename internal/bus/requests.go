package bus

import (
	"context"
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"
)

// partitions lists a topic's partitions from the transport's cache, which is at most six seconds old.
func (k *Kafka) partitions(ctx context.Context, topic string) ([]int, error) {
	cluster, err := k.client.Metadata(ctx, &kafka.MetadataRequest{Topics: []string{k.name(topic)}})
	if err != nil {
		return nil, err
	}
	t := cluster.Topics[0]
	if t.Error == nil && len(t.Partitions) == 0 {
		t.Error = kafka.LeaderNotAvailable
	}
	if t.Error != nil {
		return nil, fmt.Errorf("topic %s: %w", t.Name, t.Error)
	}
	ids := make([]int, len(t.Partitions))
	for i := range ids {
		ids[i] = i
	}
	return ids, nil
}

// offsets returns the kafka.FirstOffset or the kafka.LastOffset (one past the newest message) of the given
// partitions, or of all if none is given.
func (k *Kafka) offsets(ctx context.Context, topic string, which int64, partitions ...int) (_ map[int]int64, err error) {
	if len(partitions) == 0 {
		if partitions, err = k.partitions(ctx, topic); err != nil {
			return nil, err
		}
	}
	name := k.name(topic)
	wanted := make([]kafka.OffsetRequest, len(partitions))
	for i, partition := range partitions {
		wanted[i] = kafka.OffsetRequest{Partition: partition, Timestamp: which}
	}
	response, err := k.client.ListOffsets(ctx, &kafka.ListOffsetsRequest{Topics: map[string][]kafka.OffsetRequest{name: wanted}})
	if err != nil {
		return nil, err
	}
	offsets := make(map[int]int64, len(partitions))
	for _, p := range response.Topics[name] {
		if p.Error != nil {
			return nil, fmt.Errorf("topic %s, partition %d: %w", name, p.Partition, p.Error)
		}
		offsets[p.Partition] = max(p.FirstOffset, p.LastOffset) // the one not asked for is -1
	}
	return offsets, nil
}

func (k *Kafka) bounds(ctx context.Context, topic string) (first, end map[int]int64, err error) {
	if first, err = k.offsets(ctx, topic, kafka.FirstOffset); err == nil {
		end, err = k.offsets(ctx, topic, kafka.LastOffset)
	}
	return first, end, err
}

// produce appends one batch, and returns nil once every in-sync replica has it.
func (k *Kafka) produce(ctx context.Context, topic string, partition int, batch []kafka.Message) error {
	records := make([]kafka.Record, len(batch))
	for i, m := range batch {
		records[i] = kafka.Record{Key: kafka.NewBytes(m.Key), Value: kafka.NewBytes(m.Value), Headers: m.Headers}
	}
	producer := *k.client
	producer.Timeout = k.writes.attempt
	response, err := producer.Produce(ctx, &kafka.ProduceRequest{
		Topic: k.name(topic), Partition: partition,
		RequiredAcks: kafka.RequireAll,
		Records:      kafka.NewRecordReader(records...),
	})
	if err != nil {
		return err
	}
	if isAny(response.Error, kafka.MessageSizeTooLarge, kafka.RecordListTooLarge) {
		return fmt.Errorf("%w for the topic's max.message.bytes", ErrTooLarge)
	}
	if errors.Is(response.Error, kafka.InvalidRecord) {
		return fmt.Errorf("%w: %w", ErrRefused, response.Error)
	}
	return response.Error
}
