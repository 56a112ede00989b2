// Package loop schedules passes of work: on a timer, and at once when this
// process knows that there is something to do. Other processes are only ever
// noticed by the timer.
package loop

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// Signal wakes everyone who is waiting on it. The zero value is ready to use.
type Signal struct {
	mu sync.Mutex
	ch chan struct{}
}

// Next returns a channel that closes at the next Fire. Take it before looking
// for work, so that nothing fired meanwhile is missed.
func (s *Signal) Next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ch == nil {
		s.ch = make(chan struct{})
	}
	return s.ch
}

// Fire wakes the waiters.
func (s *Signal) Fire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ch != nil {
		close(s.ch)
		s.ch = nil
	}
}

// Sleep waits for d or for wake, which may be nil. It returns false once ctx has ended.
func Sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
	case <-timer.C:
	case <-wake:
	}
	return ctx.Err() == nil
}

// Run calls pass until ctx ends. A pass returns how long to wait for the next,
// which wake (if not nil) cuts short. An error is logged, and costs a second.
func Run(ctx context.Context, log *slog.Logger, name string, wake *Signal, pass func(context.Context) (time.Duration, error)) {
	for {
		var woken <-chan struct{}
		if wake != nil {
			woken = wake.Next()
		}
		wait, err := pass(ctx)
		if err != nil && ctx.Err() == nil {
			log.Warn("pass failed and will be tried again", "pass", name, "error", err)
			wait = time.Second
			woken = nil
		}
		if !Sleep(ctx, wait, woken) {
			return
		}
	}
}

// Until calls done, ever less often, until it says yes or fails, or limit has passed.
func Until(ctx context.Context, limit time.Duration, wake *Signal, done func() (bool, error)) error {
	deadline := time.Now().Add(limit)
	for pause := 10 * time.Millisecond; ; pause = min(pause*5/4, 250*time.Millisecond) {
		woken := wake.Next()
		if ok, err := done(); ok || err != nil || !time.Now().Before(deadline) {
			return err
		}
		// The first sleep keeps a busy process from turning every waiter into a busy loop.
		if !Sleep(ctx, 5*time.Millisecond, nil) || !Sleep(ctx, min(pause, time.Until(deadline)), woken) {
			return nil
		}
	}
}

// Backoff is the wait after a stored count of attempts: first, doubled each time, up to limit.
func Backoff(attempts int, first, limit time.Duration) time.Duration {
	return min(first<<min(max(attempts-1, 0), 20), limit)
}
