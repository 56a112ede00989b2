package bus

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/fetch"

	"github.com/sluice/sluice/internal/loop"
)

const (
	// fetchBytes bounds what a partition reads ahead. A larger message still comes, alone.
	fetchBytes = 1 << 20
	// fetchWait is how long the broker holds a fetch that has nothing to return. It answers as soon as a
	// message arrives, so this only sets the cost of being idle.
	fetchWait = requestTimeout / 2
)

// fetch returns the next few committed records from an offset on, and the offset at which to go on after them.
func (k *Kafka) fetch(ctx context.Context, topic string, partition int, from int64) (records []kafka.Message, next int64, err error) {
	for {
		response, err := k.requestFetch(ctx, topic, partition, from)
		if err != nil {
			return nil, from, err
		}
		if response.ErrorCode != 0 {
			return nil, from, kafka.Error(response.ErrorCode)
		}
		if len(response.Topics) > 0 && len(response.Topics[0].Partitions) > 0 {
			return committedRecords(&response.Topics[0].Partitions[0], from)
		}
		// A broker answers a client that is over its quota with no topics, and with how long to stay away.
		pause := time.Duration(response.ThrottleTimeMs) * time.Millisecond
		if pause <= 0 {
			return nil, from, errors.New("the broker answered a fetch with no partition")
		}
		k.throttled.Do(func() {
			k.log.Warn("Kafka is slowing fetches down; raise this user's quota", "topic", topic, "pause", pause)
		})
		if !loop.Sleep(ctx, pause, nil) {
			return nil, from, ctx.Err()
		}
	}
}

// requestFetch goes past kafka-go's Fetch, which drops the list of aborted transactions and takes throttling for a missing topic.
func (k *Kafka) requestFetch(ctx context.Context, topic string, partition int, from int64) (*fetch.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	response, err := k.transport.RoundTrip(ctx, k.client.Addr, &fetch.Request{
		ReplicaID: -1, SessionID: -1, SessionEpoch: -1, IsolationLevel: int8(kafka.ReadCommitted),
		MinBytes: 1, MaxBytes: fetchBytes, MaxWaitTime: int32(fetchWait.Milliseconds()),
		Topics: []fetch.RequestTopic{{Topic: k.name(topic), Partitions: []fetch.RequestPartition{{
			Partition: int32(partition), FetchOffset: from, PartitionMaxBytes: fetchBytes, CurrentLeaderEpoch: -1, LogStartOffset: -1,
		}}}},
	})
	if err != nil {
		return nil, err
	}
	return response.(*fetch.Response), nil
}

// committedRecords leaves out the records of aborted transactions. The broker sends those too, with where each such
// transaction begins. It ends at its producer's next marker.
func committedRecords(p *fetch.ResponsePartition, from int64) (records []kafka.Message, next int64, err error) {
	if p.ErrorCode != 0 {
		return nil, from, kafka.Error(p.ErrorCode)
	}
	stream, ok := p.RecordSet.Records.(*protocol.RecordStream)
	if !ok {
		return nil, from, nil
	}
	next, aborted := from, p.AbortedTransactions
	for _, batch := range stream.Records {
		keep := true
		switch b := batch.(type) {
		case *protocol.ControlBatch:
			keep = false
			aborted = slices.DeleteFunc(aborted, begunBy(b.ProducerID, b.BaseOffset))
		case *protocol.RecordBatch:
			keep = !b.Attributes.Transactional() || !slices.ContainsFunc(aborted, begunBy(b.ProducerID, b.BaseOffset))
		}
		read, err := readBatch(batch, int(p.Partition))
		if err != nil {
			return nil, from, err
		}
		for _, record := range read {
			// What is left out is stepped over too, or it would be fetched again and again without a pause.
			next = max(next, record.Offset+1)
			if keep && record.Offset >= from { // brokers send whole batches, which may begin earlier
				records = append(records, record)
			}
		}
	}
	return records, next, nil
}

// begunBy matches the transactions that a producer had begun by an offset.
func begunBy(producer, offset int64) func(fetch.ResponseTransaction) bool {
	return func(t fetch.ResponseTransaction) bool { return t.ProducerID == producer && t.FirstOffset <= offset }
}

func readBatch(batch protocol.RecordReader, partition int) (records []kafka.Message, err error) {
	for {
		raw, err := batch.ReadRecord()
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return nil, err
		}
		key, keyErr := copyBytes(raw.Key)
		value, valueErr := copyBytes(raw.Value)
		if err := errors.Join(keyErr, valueErr); err != nil {
			return nil, err
		}
		records = append(records, kafka.Message{
			Partition: partition, Offset: raw.Offset, Time: raw.Time.In(time.UTC), Key: key, Value: value, Headers: raw.Headers,
		})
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
