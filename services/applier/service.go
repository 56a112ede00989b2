package applier

import (
	"context"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/keys"
	"github.com/sluice/sluice/pkg/events"
)

// Config is what the service needs.
type Config struct {
	settings.Applier
	Store *store.Store
	Bus   bus.Bus
	Log   *slog.Logger
}

// Service is the applier.
type Service struct {
	Config
	writers *semaphore.Weighted
	pace    *rate.Limiter
}

// New returns a service that does nothing until Run.
func New(cfg Config) *Service {
	pace := rate.NewLimiter(rate.Inf, 1)
	if cfg.RowsPerSecond > 0 {
		pace = rate.NewLimiter(rate.Limit(cfg.RowsPerSecond), max(cfg.RowsPerSecond/10, 1))
	}
	return &Service{Config: cfg, writers: semaphore.NewWeighted(int64(cfg.Writers)), pace: pace}
}

// Run consumes batches and advances imports until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() error {
		return bus.Consumer{
			Bus: s.Bus, Topic: bus.ImportBatches, Group: "applier", Log: s.Log, Keys: s.Store.Keys(), Handle: s.Handle,
		}.Run(ctx)
	})
	g.Go(func() error { loop.Run(ctx, s.Log, "advance imports", nil, s.AdvanceAll); return nil })
	g.Go(func() error { s.keepHeads(ctx); return nil })
	g.Go(func() error {
		loop.Run(ctx, s.Log, "seal earlier versions", &s.Store.Changed, s.sealQueued)
		return nil
	})
	loop.Run(ctx, s.Log, "sweep imports", nil, s.SweepAll)
	return g.Wait()
}

// AdvanceAll publishes the imports whose last batch was staged by an applier that then died.
func (s *Service) AdvanceAll(ctx context.Context) (time.Duration, error) {
	staging, err := s.Store.InPhase(ctx, events.PhaseStaging)
	for _, seq := range staging {
		if failed := s.advance(ctx, seq); failed != nil {
			err = failed
		}
	}
	return 500 * time.Millisecond, err
}

func (s *Service) advance(ctx context.Context, seq int64) error {
	published, err := s.Store.Advance(ctx, seq)
	if published {
		crash.At(crash.AfterPublish)
	}
	return err
}

// sealQueued seals the earlier versions of keys that have been made secret.
func (s *Service) sealQueued(ctx context.Context) (time.Duration, error) {
	more, err := keys.SealQueued(ctx, s.Store)
	if more {
		return 0, err
	}
	return time.Second, err
}

// sweepTurn is how many batches of one import are swept before the next import has its turn.
const sweepTurn = 200

// SweepAll removes the staged rows of imports that were cancelled or have failed.
func (s *Service) SweepAll(ctx context.Context) (time.Duration, error) {
	wait := 250 * time.Millisecond
	sweeping, err := s.Store.InPhase(ctx, events.PhaseSweeping)
	for _, seq := range sweeping {
		if done, failed := s.sweep(ctx, seq); failed != nil {
			err = failed
		} else if !done {
			wait = 0
		}
	}
	return wait, err
}

func (s *Service) sweep(ctx context.Context, seq int64) (done bool, err error) {
	var cursor store.SweepCursor
	for range sweepTurn {
		if done, err = s.Store.Sweep(ctx, seq, &cursor); done || err != nil {
			return done, err
		}
		crash.At(crash.MidSweep)
		if err := s.spend(ctx, cursor.Deleted); err != nil {
			return false, err
		}
	}
	return false, nil
}

// spend waits until the rows just written fit the rate limit.
func (s *Service) spend(ctx context.Context, rows int) error {
	for ; rows > 0 && s.RowsPerSecond > 0; rows -= s.pace.Burst() {
		if err := s.pace.WaitN(ctx, min(rows, s.pace.Burst())); err != nil {
			return err
		}
	}
	return nil
}
