package bus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
)

const (
	// fetchBytes bounds what a partition reads ahead. A larger message still comes, alone.
	fetchBytes = 1 << 20
	// fetchWait is how long the broker holds a fetch that has nothing to return. It answers as soon as a
	// message arrives, so this only sets the cost of being idle.
	fetchWait = requestTimeout / 2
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

// fetch returns the next few records from an offset on, and the offset at which to go on after them.
func (k *Kafka) fetch(ctx context.Context, topic string, partition int, from int64) (records []kafka.Message, next int64, err error) {
	response, err := k.client.Fetch(ctx, &kafka.FetchRequest{
		Topic: k.name(topic), Partition: partition, Offset: from,
		MinBytes: 1, MaxBytes: fetchBytes, MaxWait: fetchWait,
	})
	if err != nil {
		return nil, from, err
	} else if response.Error != nil {
		return nil, from, response.Error
	}

	next = from
	if stream, ok := response.Records.(*protocol.RecordStream); ok {
		// The stream hides a transaction's closing marker, which has an offset too. Not stepping over
		// one at the end of a partition would mean fetching it again and again without a pause.
		for _, batch := range stream.Records {
			if marker, ok := batch.(*protocol.ControlBatch); ok {
				next = max(next, marker.BaseOffset+1)
			}
		}
	}
	for {
		raw, err := response.Records.ReadRecord()
		if errors.Is(err, io.EOF) {
			return records, next, nil
		} else if err != nil {
			return nil, from, err
		}
		key, keyErr := copyBytes(raw.Key)
		value, valueErr := copyBytes(raw.Value)
		if err := errors.Join(keyErr, valueErr); err != nil {
			return nil, from, err
		}
		if raw.Offset >= from { // brokers send whole batches, which may begin earlier
			records = append(records, kafka.Message{
				Partition: partition, Offset: raw.Offset, Time: raw.Time.In(time.UTC),
				Key: key, Value: value, Headers: raw.Headers,
			})
			next = max(next, raw.Offset+1)
		}
	}
}

// copyBytes copies bytes out of kafka-go's pooled pages and releases them.
func copyBytes(b kafka.Bytes) ([]byte, error) {
	if b == nil {
		return nil, nil
	}
	defer b.Close()
	return kafka.ReadAll(b)
}

// produce appends one batch, and returns nil once every in-sync replica has it.
func (k *Kafka) produce(ctx context.Context, topic string, partition int, batch []kafka.Message) error {
	records := make([]kafka.Record, len(batch))
	for i, m := range batch {
		records[i] = kafka.Record{Key: kafka.NewBytes(m.Key), Value: kafka.NewBytes(m.Value), Headers: m.Headers}
	}
	response, err := k.client.Produce(ctx, &kafka.ProduceRequest{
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
	return response.Error
}
