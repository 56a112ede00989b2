package ingest

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/internal/fair"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// Every import starts in the small lane, unless it is known to be large, and moves to the
// large one if it outgrows smallMemory. So the lanes bound a process's memory whatever an
// input expands to, and small imports never queue behind large ones.
const (
	smallWorkers = 6
	smallSpares  = 2
	smallMemory  = 32 << 20
)

// lane is some workers, and the memory that each may use.
type lane struct {
	*fair.Lane
	memory int64
}

func (s *Service) laneOf(c store.Candidate) *lane {
	if c.Large && c.Phase != events.PhaseStaging {
		return s.large
	}
	return s.small
}

// dispatch starts a worker on each import that can go ahead and has room in its lane.
func (s *Service) dispatch(ctx context.Context) (time.Duration, error) {
	candidates, err := s.Store.Candidates(ctx)
	if err != nil || len(candidates) == 0 {
		return 200 * time.Millisecond, err
	}
	busUp := sync.OnceValue(func() bool { return s.Bus.Ping(ctx) == nil })
	ready := map[*lane][]store.Candidate{}
	for _, c := range candidates {
		// With the bus down, taking namespaces would only lock people out of them.
		if !c.Blocked && (c.Phase != events.PhaseWaiting || busUp()) {
			ready[s.laneOf(c)] = append(ready[s.laneOf(c)], c)
		}
	}
	for l, waiting := range ready {
		for _, c := range fair.InTurn(l.Lane, waiting, func(c store.Candidate) string { return c.Operator }) {
			leave, ok := l.TryEnter(c.Operator)
			if !ok {
				break
			}
			if err := s.startWorker(ctx, l, c, leave); err != nil {
				return 0, err
			}
		}
	}
	// Namespaces are freed by another process, so waiters are polled for.
	return 10*time.Millisecond + time.Duration(len(candidates))*50*time.Microsecond, nil
}

// startWorker takes over a place in a lane. It does nothing if another process is first.
func (s *Service) startWorker(ctx context.Context, l *lane, c store.Candidate, leave func()) error {
	lease, err := s.claim(ctx, c)
	if err == nil {
		s.workers.Go(func() { s.work(ctx, &attempt{Service: s, lease: lease, lane: l, leave: leave}) })
		return nil
	}
	leave()
	if errors.Is(err, store.ErrMovedOn) {
		return nil
	}
	return err
}

func (s *Service) claim(ctx context.Context, c store.Candidate) (store.Lease, error) {
	if c.Phase != events.PhaseWaiting {
		return s.Store.Claim(ctx, c.Lease)
	}
	lease, err := s.Store.Take(ctx, c.Seq)
	if err == nil {
		crash.At(crash.AfterTake)
	}
	return lease, err
}

// resumeDeferred lets the requests that found their principal's queue full into it, as it empties.
func (s *Service) resumeDeferred(ctx context.Context) (time.Duration, error) {
	operators, err := s.Store.OperatorsWithDeferred(ctx)
	if err != nil || len(operators) == 0 {
		return 500 * time.Millisecond, err
	}
	for _, operator := range operators {
		if err := s.Store.ResumeDeferred(ctx, operator, s.MaxQueued); err != nil {
			return 0, err
		}
	}
	return 50 * time.Millisecond, nil
}
