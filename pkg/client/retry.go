package client

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// retryRead repeats a read for up to a minute while the server is away or busy.
func retryRead[T any](ctx context.Context, read func() (T, error)) (T, error) {
	pauses := &backoff.ExponentialBackOff{
		InitialInterval:     100 * time.Millisecond,
		Multiplier:          2,
		RandomizationFactor: 0.3,
		MaxInterval:         2 * time.Second,
	}
	return backoff.Retry(ctx, func() (T, error) {
		answer, err := read()
		if !isOutage(err) {
			err = backoff.Permanent(err)
		}
		return answer, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(time.Minute))
}

// await reads until settled says yes. progress, if not nil, sees each answer before that.
func await[T any](ctx context.Context, read func(wait time.Duration) (*T, error), settled func(*T) bool, progress func(*T)) (*T, error) {
	wait := 30 * time.Second
	if progress != nil {
		wait = 250 * time.Millisecond
	}
	for {
		answer, err := retryRead(ctx, func() (*T, error) { return read(wait) })
		if err != nil || settled(answer) {
			return answer, err
		}
		if progress != nil {
			progress(answer)
		}
	}
}

// pacer paces one loop's retries. Its pauses grow, and are spread widely, so that a
// fleet that lost Sluice at once does not come back at once.
type pacer struct{ backoff.ExponentialBackOff }

func newPacer() *pacer {
	return &pacer{backoff.ExponentialBackOff{
		InitialInterval:     500 * time.Millisecond,
		Multiplier:          2,
		RandomizationFactor: 0.8,
		MaxInterval:         8 * time.Second,
	}}
}

func (p *pacer) pause(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(p.NextBackOff()):
	}
}
