package client

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
)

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
