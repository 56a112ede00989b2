package bus

import (
	"context"
	"time"

	"github.com/segmentio/kafka-go"
	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/loop"
)

// Follow calls heard with the key of every message that a topic gets from now on, until ctx ends or the bus
// closes. It joins no group, so each follower hears everything and leaves nothing behind on the broker.
//
// After a failure it starts again from the topic's end. So each time that it has found the end, it calls
// missed: whatever came before then has to be learnt some other way. heard is called concurrently.
func (k *Kafka) Follow(ctx context.Context, topic string, heard func(key string), missed func()) {
	ctx, leave, err := k.scope.enter(ctx)
	if err != nil {
		return
	}
	defer leave()
	var warned time.Time
	for pauses := newBackoff(); ctx.Err() == nil; loop.Sleep(ctx, pauses.NextBackOff(), nil) {
		err := k.followFromEnd(ctx, topic, heard, missed)
		if err != nil && ctx.Err() == nil && time.Since(warned) > time.Minute {
			warned = time.Now()
			k.log.Warn("cannot follow a topic; still trying", "topic", topic, "error", err)
		}
	}
}

// followFromEnd returns when a partition fails, or the topic has gained one.
func (k *Kafka) followFromEnd(ctx context.Context, topic string, heard func(key string), missed func()) error {
	var ends map[int]int64
	err := k.retry(ctx, quickTries, func() (err error) {
		if err := k.ensureTopicsIfNeeded(ctx, topic); err != nil {
			return err
		}
		ends, err = k.offsets(ctx, topic, kafka.LastOffset)
		return err
	})
	if err != nil {
		return err
	}
	missed()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	for partition, end := range ends {
		group.Go(func() error { return k.followPartition(ctx, topic, partition, end, heard) })
	}
	for loop.Sleep(ctx, 10*time.Second, nil) {
		partitions, err := k.partitions(ctx, topic)
		if err == nil && len(partitions) != len(ends) {
			stop()
		}
	}
	return group.Wait()
}

func (k *Kafka) followPartition(ctx context.Context, topic string, partition int, from int64, heard func(key string)) error {
	for {
		records, next, err := k.fetch(ctx, topic, partition, from)
		if ctx.Err() != nil {
			return nil //nolint:nilerr // being stopped is no failure
		}
		if err != nil {
			return err
		}
		for _, record := range records {
			heard(string(record.Key))
		}
		from = next
	}
}
