package client

import (
	"context"
	"net/http"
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
		if status := Code(err) / 100; status != 0 && status != http.StatusTooManyRequests && status < http.StatusInternalServerError {
			err = backoff.Permanent(err)
		}
		return answer, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(time.Minute))
}
