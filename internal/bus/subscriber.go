package bus

import (
	"context"
	"sync"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/cenkalti/backoff/v5"

	"github.com/sluice/sluice/internal/loop"
)

// drainTimeout is how long a handler whose context has ended gets to answer. Heartbeats stop meanwhile,
// so it must stay well under sessionTimeout.
const drainTimeout = 3 * time.Second

// A feed sends a topic's messages to out until the context that it was opened with ends.
type feed func(out chan<- *message.Message)

// subscriber is the part of a Watermill subscriber that both buses share. It ends a subscription when its
// context ends, or when the subscriber or the bus is closed.
type subscriber struct {
	bus, own *scope
	open     func(ctx context.Context, topic string) (feed, error)
}

func (s subscriber) Subscribe(ctx context.Context, topic string) (<-chan *message.Message, error) {
	ctx, leaveBus, err := s.bus.enter(ctx)
	if err != nil {
		return nil, err
	}
	ctx, leaveOwn, err := s.own.enter(ctx)
	if err != nil {
		leaveBus()
		return nil, err
	}
	leave := func() { leaveOwn(); leaveBus() }
	run, err := s.open(ctx, topic)
	if err != nil {
		leave()
		return nil, err
	}
	out := make(chan *message.Message)
	go func() {
		defer leave()
		defer close(out)
		run(out)
	}()
	return out, nil
}

func (s subscriber) Close() error {
	s.own.close()
	return nil
}

// deliver offers fresh copies of msg until one is acked, and reports false if ctx ended first.
func deliver(ctx context.Context, msg *message.Message, out chan<- *message.Message, redelivered func()) bool {
	pauses := newBackoff()
	for !offer(ctx, msg.Copy(), out) {
		if !loop.Sleep(ctx, pauses.NextBackOff(), nil) {
			return false
		}
		redelivered()
	}
	return true
}

func offer(ctx context.Context, msg *message.Message, out chan<- *message.Message) (acked bool) {
	if ctx.Err() != nil {
		return false
	}
	handling, cancel := context.WithCancel(ctx)
	defer cancel()
	msg.SetContext(handling)
	select {
	case out <- msg:
	case <-ctx.Done():
		return false
	}

	// Once ctx ends, wait up to drainTimeout more, so that the partition does not move while its handler still runs.
	ending := ctx.Done()
	var drained <-chan time.Time
	for {
		select {
		case <-msg.Acked():
			return true
		case <-msg.Nacked():
			return false
		case <-ending:
			ending = nil
			drained = time.After(drainTimeout)
		case <-drained:
			return false
		}
	}
}

// newBackoff gives pauses that grow from 50 ms to at most 2 s, jitter included.
func newBackoff() *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval:     50 * time.Millisecond,
		Multiplier:          2,
		MaxInterval:         1500 * time.Millisecond,
		RandomizationFactor: 0.25,
	}
}

// A scope is work that Close cancels and then waits for.
type scope struct {
	ctx    context.Context
	cancel context.CancelFunc
	mu     sync.Mutex // orders entering before or after closing
	inside sync.WaitGroup
}

func newScope() *scope {
	ctx, cancel := context.WithCancel(context.Background())
	return &scope{ctx: ctx, cancel: cancel}
}

// enter returns a context that also ends when the scope closes.
func (s *scope) enter(ctx context.Context) (_ context.Context, leave func(), _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return nil, nil, errClosed
	}
	s.inside.Add(1)
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(s.ctx, cancel)
	return ctx, func() { stop(); cancel(); s.inside.Done() }, nil
}

func (s *scope) close() {
	s.mu.Lock()
	s.cancel()
	s.mu.Unlock()
	s.inside.Wait()
}
