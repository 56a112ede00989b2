package bus

import (
	"context"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/sluice/sluice/internal/loop"
)

const (
	commitInterval = time.Second
	watchInterval  = 5 * time.Second
)

// serve reads the generation's partitions, and commits what was acked: now and then, and at the end.
func (m *member) serve(ctx context.Context, generation *kafka.Generation) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var work sync.WaitGroup
	var readers []*reader
	var owned []int
	for _, assignment := range generation.Assignments[m.k.name(m.topic)] {
		r := &reader{member: m, partition: assignment.ID, committed: assignment.Offset}
		r.next.Store(assignment.Offset)
		readers = append(readers, r)
		owned = append(owned, assignment.ID)
		work.Go(func() { r.run(ctx) })
	}
	m.log.Info("joined the consumer group", "generation", generation.ID, "partitions", owned)

	work.Go(func() {
		defer cancel()
		if len(readers) == 0 {
			m.setLag(0)
		}
		for loop.Sleep(ctx, watchInterval, nil) && !m.partitionsChanged(ctx) {
			m.warn(ctx, "cannot measure the lag", m.measureLag(ctx, readers, owned))
		}
	})
	for loop.Sleep(ctx, commitInterval, nil) {
		m.warn(ctx, "cannot commit offsets; still trying", m.commit(generation, readers))
	}
	work.Wait()
	if err := m.commit(generation, readers); err != nil {
		m.log.Warn("cannot commit the last offsets; a few messages will come again", "error", err)
	}
}

func (m *member) commit(generation *kafka.Generation, readers []*reader) error {
	offsets := map[int]int64{}
	for _, r := range readers {
		if next := r.next.Load(); next >= 0 && next != r.committed {
			offsets[r.partition] = next
		}
	}
	if len(offsets) == 0 {
		return nil
	}
	if err := generation.CommitOffsets(map[string]map[int]int64{m.k.name(m.topic): offsets}); err != nil {
		return err
	}
	for _, r := range readers {
		if offset, sent := offsets[r.partition]; sent {
			r.committed = offset
		}
	}
	return nil
}

// measureLag asks the brokers, because a partition whose handler is stuck fetches nothing.
func (m *member) measureLag(ctx context.Context, readers []*reader, owned []int) error {
	if len(owned) == 0 {
		return nil
	}
	return m.k.retry(ctx, quickTries, func() error {
		end, err := m.k.offsets(ctx, m.topic, kafka.LastOffset, owned...)
		if err != nil {
			return err
		}
		var lag int64
		for _, r := range readers {
			if next := r.next.Load(); next >= 0 {
				lag += max(0, end[r.partition]-next)
			}
		}
		m.setLag(lag)
		return nil
	})
}

func (m *member) setLag(lag int64) {
	m.k.metrics.lag.WithLabelValues(m.topic).Add(float64(lag - m.lag))
	m.lag = lag
}
