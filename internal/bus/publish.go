package bus

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/segmentio/kafka-go"
	"golang.org/x/sync/errgroup"
)

// publishTimeout covers one batch with its retries: enough for a leader election or one silent connection.
const publishTimeout = 15 * time.Second

// Publish implements Bus. The payloads must not be changed afterwards if it fails, since a write that was
// given up on may still be under way.
func (k *Kafka) Publish(topic string, messages ...*message.Message) error {
	if len(messages) == 0 {
		return nil
	}
	records := make([]kafka.Message, len(messages))
	for i, msg := range messages {
		records[i] = toRecord(msg)
	}
	if err := k.publish(messages[0].Context(), topic, records); err != nil {
		return fmt.Errorf("publish to %s: %w", k.name(topic), err)
	}
	if topic == DeadLetters {
		for _, msg := range messages {
			if from := msg.Metadata[topicHeader]; groups[from] != "" {
				k.metrics.deadLetters.WithLabelValues(from).Inc()
			}
		}
	}
	return nil
}

func (k *Kafka) publish(ctx context.Context, topic string, records []kafka.Message) error {
	limit := cmp.Or(k.writes.messageBytes, sizeLimit(topic))
	for _, record := range records {
		if size := contentSize(record); size > limit {
			return fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, size, limit)
		}
	}
	ctx, leave, err := k.scope.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()

	var partitions []int
	err = k.retryStep(ctx, topic, func(ctx context.Context) (err error) {
		partitions, err = k.partitions(ctx, topic)
		return err
	})
	if err != nil {
		return err
	}
	shares := map[int][]kafka.Message{}
	for _, record := range records {
		partition := kafka.Murmur2Balancer{}.Balance(record, partitions...)
		shares[partition] = append(shares[partition], record)
	}

	writers, ctx := errgroup.WithContext(ctx)
	for partition, share := range shares {
		writers.Go(func() error {
			// A batch waits for the one before it, so that a failure leaves no hole in the partition.
			for _, batch := range cutBatches(share, k.writes.batchBytes) {
				err := k.retryStep(ctx, topic, func(ctx context.Context) error { return k.produce(ctx, topic, partition, batch) })
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	return writers.Wait()
}

// retryStep retries one step of a publish until its time is up, making sure first that the topics exist.
func (k *Kafka) retryStep(ctx context.Context, topic string, step func(context.Context) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, k.writes.whole)
	defer cancel()
	return k.retry(ctx, untilDeadline, func() error {
		if err := k.ensureTopicsIfNeeded(ctx, topic); err != nil {
			return err
		}
		return step(ctx)
	})
}

// cutBatches keeps records in order, in batches that fit a topic's size limit, which Kafka applies to a
// batch as a whole. A record that fills a batch goes alone.
func cutBatches(records []kafka.Message, limit int) [][]kafka.Message {
	// The most that Kafka's framing adds to a batch, a record and a header.
	const perBatch, perRecord, perHeader = 61, 36, 10

	var batches [][]kafka.Message
	start, size := 0, perBatch
	for i, record := range records {
		more := contentSize(record) + perRecord + perHeader*len(record.Headers)
		if i > start && size+more > limit {
			batches = append(batches, records[start:i])
			start, size = i, perBatch
		}
		size += more
	}
	return append(batches, records[start:])
}
