package ingest

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/callback"
	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// Config is what the service needs.
type Config struct {
	Store      *store.Store
	Blobs      *blobs.Store
	Bus        bus.Bus
	Principals *auth.Directory
	Policy     plan.Policy
	Callbacks  callback.Config
	Import     settings.Import
	// MaxQueued bounds one principal's unsettled imports.
	MaxQueued int
	SpoolDir  string
	Log       *slog.Logger
}

const smallWorkers = 8

// Service is the ingest service.
type Service struct {
	Config
	// Two lanes bound the rows in memory, and keep small imports from queuing behind large ones.
	small, large *semaphore.Weighted
	workers      sync.WaitGroup
}

// New returns a service that does nothing until Run.
func New(cfg Config) *Service {
	return &Service{Config: cfg, small: semaphore.NewWeighted(smallWorkers), large: semaphore.NewWeighted(int64(cfg.Import.LargeWorkers))}
}

// Run works on imports, and consumes import-requested, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() error {
		return bus.Consumer{Bus: s.Bus, Topic: bus.ImportRequested, Group: "ingest", Log: s.Log, Handle: s.handleRequest}.Run(ctx)
	})
	loop.Run(ctx, s.Log, "dispatch imports", &s.Store.Changed, s.dispatch)
	s.workers.Wait()
	return g.Wait()
}

// dispatch starts a worker on each import that can go ahead and has room in its lane.
func (s *Service) dispatch(ctx context.Context) (time.Duration, error) {
	candidates, err := s.Store.Candidates(ctx)
	if err != nil || len(candidates) == 0 {
		return 200 * time.Millisecond, err
	}
	busUp := sync.OnceValue(func() bool { return s.Bus.Ping(ctx) == nil })
	for _, c := range candidates {
		// With the bus down, taking namespaces would only lock people out of them.
		if c.Blocked || (c.Phase == events.PhaseWaiting && !busUp()) {
			continue
		}
		lane := s.small
		if c.Large && c.Phase != events.PhaseStaging {
			lane = s.large
		}
		if !lane.TryAcquire(1) {
			continue
		}
		leave := sync.OnceFunc(func() { lane.Release(1) })
		lease, err := s.claim(ctx, c)
		if err != nil {
			leave()
			if errors.Is(err, store.ErrMovedOn) {
				continue
			}
			return 0, err
		}
		s.workers.Go(func() { s.work(ctx, lease, leave) })
	}
	// Namespaces are freed by another process, so waiters are polled for.
	return 10*time.Millisecond + time.Duration(len(candidates))*50*time.Microsecond, nil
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
