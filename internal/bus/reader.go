package bus

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/sluice/sluice/internal/loop"
)

// A reader hands over one partition's messages, in order, for the length of a generation.
type reader struct {
	*member
	partition int
	// next is the offset after the last acked message, or negative for "the oldest there is".
	next      atomic.Int64
	committed int64

	// A topic that is deleted and created again reuses its offsets. So after a failed fetch, or a gap of over a
	// second between fetches, the reader fetches the last acked message again and checks that it is the same one.
	last        *position
	mustRecheck bool

	// ahead is how many records the next message brings along. It follows how many the
	// handler took last, so that one who takes few does not look at the same ones again and again.
	ahead       int
	redelivered func()
}

func (r *reader) run(ctx context.Context) {
	r.redelivered = r.k.metrics.redeliveries.WithLabelValues(r.topic).Inc
	for pauses := newBackoff(); ctx.Err() == nil; {
		var records []kafka.Message
		var next int64
		err := r.k.retry(ctx, quickTries, func() (err error) {
			records, next, err = r.poll(ctx)
			r.mustRecheck = err != nil
			return err
		})
		if err != nil {
			r.warn(ctx, "cannot fetch messages; still trying", err)
			loop.Sleep(ctx, pauses.NextBackOff(), nil)
			continue
		}
		pauses.Reset()

		fetched := time.Now()
		for len(records) > 0 {
			handled := r.deliver(ctx, records)
			if handled == 0 {
				return
			}
			r.last = positionAt(records[handled-1])
			r.next.Store(r.last.offset + 1)
			records = records[handled:]
		}
		r.next.Store(next)
		r.mustRecheck = time.Since(fetched) > time.Second
	}
}

// deliver hands over the first of records, and returns how many have been handled with it, or 0 if ctx ended first.
func (r *reader) deliver(ctx context.Context, records []kafka.Message) (handled int) {
	at := positionAt(records[0])
	at.following = records[1:min(1+r.ahead, len(records))]
	if !deliver(context.WithValue(ctx, positionKey{}, at), fromRecord(records[0]), r.out, r.redelivered) {
		return 0
	}
	handled = 1 + at.alsoHandled
	r.ahead = min(2*handled, maxRun-1)
	return handled
}

// poll returns the next records, if any, and the offset at which to go on after them.
func (r *reader) poll(ctx context.Context) ([]kafka.Message, int64, error) {
	if err := r.k.ensureTopicsIfNeeded(ctx, r.topic); err != nil {
		return nil, 0, err
	}
	from := r.next.Load()
	if from < 0 {
		return r.restart(ctx)
	}
	recheck := r.mustRecheck && r.last != nil
	if recheck {
		from = r.last.offset
	}
	records, next, err := r.k.fetch(ctx, r.topic, r.partition, from)
	switch {
	case errors.Is(err, kafka.OffsetOutOfRange):
		return r.restart(ctx)
	case err != nil || !recheck:
		return records, next, err
	case len(records) == 0 || records[0].Offset != from || !records[0].Time.Equal(r.last.time):
		return r.restart(ctx)
	default:
		return records[1:], next, nil
	}
}

// restart goes on from the oldest message there is. That may repeat messages, but it skips none.
func (r *reader) restart(ctx context.Context) ([]kafka.Message, int64, error) {
	oldest, err := r.k.offsets(ctx, r.topic, kafka.FirstOffset, r.partition)
	if err != nil {
		return nil, 0, err
	}
	first := oldest[r.partition]
	wanted := r.next.Load()
	if wanted >= 0 && first > wanted {
		r.log.Error("messages were deleted before they were read; check the topic's retention",
			"partition", r.partition, "offset", wanted, "lost", first-wanted)
	} else if first < wanted {
		r.log.Warn("the partition was replaced or cut short; reading it from its oldest message",
			"partition", r.partition, "offset", wanted, "oldest", first)
	}
	r.last = nil
	return nil, first, nil
}
