package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/sluice/sluice/pkg/events"
)

// Kafka says where the config-changed events are.
type Kafka struct {
	Brokers []string
	// Topic is the whole name. Empty is "sluice.config-changed".
	Topic string
	// Dialer carries TLS and SASL settings. Nil is kafka.DefaultDialer.
	Dialer *kafka.Dialer
}

// FollowKafka keeps the cache current from config-changed events, until ctx ends.
// It joins no consumer group, because every cache needs every event. While Kafka is
// away it still fetches now and then.
func (c *Cache) FollowKafka(ctx context.Context, k Kafka) {
	k.Topic = cmp.Or(k.Topic, "sluice."+events.TopicConfigChanged)
	k.Dialer = cmp.Or(k.Dialer, kafka.DefaultDialer)
	stale := make(chan struct{}, 1)
	askForFetch := func() {
		select {
		case stale <- struct{}{}:
		default:
		}
	}
	var reading sync.WaitGroup
	defer reading.Wait()
	reading.Go(func() {
		for ctx.Err() == nil {
			c.reportError(ctx, c.readTopic(ctx, k, askForFetch))
			newPacer().pause(ctx)
		}
	})
	retries := newPacer()
	for ctx.Err() == nil {
		before := c.Snapshot()
		// No event tells of an abort, so the cache long polls for as long as it has a rollout.
		wait := time.Duration(0)
		if before.Rollouts() != nil {
			wait = 30 * time.Second
		}
		if c.reportError(ctx, c.fetch(ctx, wait)) {
			retries.pause(ctx)
			continue
		}
		retries.Reset()
		next := c.config.Refresh
		switch after := c.Snapshot(); {
		case !slices.Equal(before.includes, after.includes):
			continue // an event about a new layer may have gone by unheeded
		case after.Rollouts() != nil:
			next = min(next, time.Second)
		}
		select {
		case <-ctx.Done():
		case <-stale:
		case <-time.After(next):
		}
	}
}

// readTopic reads every partition from its end, until one of them fails.
func (c *Cache) readTopic(ctx context.Context, k Kafka, askForFetch func()) error {
	var partitions []kafka.Partition
	err := errors.New("no Kafka brokers are given")
	for _, broker := range k.Brokers {
		lookup, cancel := context.WithTimeout(ctx, 10*time.Second)
		partitions, err = k.Dialer.LookupPartitions(lookup, "tcp", broker, k.Topic)
		cancel()
		if err == nil {
			break
		}
	}
	if err != nil {
		return fmt.Errorf("find the partitions of %s: %w", k.Topic, err)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var readers sync.WaitGroup
	for _, p := range partitions {
		readers.Go(func() { stop(c.readPartition(ctx, k, p.ID, askForFetch)) })
	}
	readers.Wait()
	return context.Cause(ctx)
}

func (c *Cache) readPartition(ctx context.Context, k Kafka, partition int, askForFetch func()) error {
	reader := kafka.NewReader(kafka.ReaderConfig{
		Brokers: k.Brokers, Topic: k.Topic, Partition: partition, Dialer: k.Dialer, MaxWait: time.Second, MaxBytes: 2 << 20,
	})
	defer reader.Close()
	// Choose the starting offset before asking for a fetch, so that no revision falls between the fetch and the first event.
	end, err := lastOffset(ctx, k, partition)
	if err == nil {
		err = reader.SetOffset(end)
	}
	askForFetch()
	for err == nil {
		var m kafka.Message
		m, err = reader.FetchMessage(ctx)
		if app, env, _ := strings.Cut(string(m.Key), "/"); err != nil || !c.follows(app, env) {
			continue
		}
		var changed events.ConfigChanged
		e, decodeErr := events.Decode(nil, m.Value)
		applied := decodeErr == nil && json.Unmarshal(e.Data, &changed) == nil && c.applyWithoutFetch(changed)
		if !applied {
			askForFetch()
		}
	}
	return fmt.Errorf("read partition %d of %s: %w", partition, k.Topic, err)
}

func lastOffset(ctx context.Context, k Kafka, partition int) (end int64, err error) {
	for _, broker := range k.Brokers {
		dial, cancel := context.WithTimeout(ctx, 10*time.Second)
		var leader *kafka.Conn
		leader, err = k.Dialer.DialLeader(dial, "tcp", broker, k.Topic, partition)
		cancel()
		if err == nil {
			defer leader.Close()
			if err := leader.SetDeadline(time.Now().Add(10 * time.Second)); err != nil {
				return 0, err
			}
			return leader.ReadLastOffset()
		}
	}
	return 0, err
}
