package ingest

import (
	"context"
	"log/slog"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/sluice/sluice/internal/audit"
	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/callback"
	"github.com/sluice/sluice/internal/fair"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/services/ingest/impact"
	"github.com/sluice/sluice/services/ingest/outcome"
	"github.com/sluice/sluice/services/ingest/rollout"
	"github.com/sluice/sluice/services/ingest/source"
)

// Config is what the service needs.
type Config struct {
	Store      *store.Store
	Blobs      *blobs.Store
	Bus        bus.Bus
	Audit      *audit.Log
	Principals *auth.Directory
	// Policy returns the one in force.
	Policy    func() policy.Policy
	Callbacks callback.Config
	Import    settings.Import
	Checks    rollout.Checks
	// SpringBus is true if the notifier refreshes Spring's applications.
	SpringBus bool
	// MaxQueued bounds one principal's unsettled imports.
	MaxQueued int
	SpoolDir  string
	Log       *slog.Logger
}

// Service is the ingest service.
type Service struct {
	Config
	Outcomes outcome.Reader
	Judge    impact.Judge
	Rollouts *rollout.Service

	sources      source.Reader
	small, large *lane
	plans        batch.Plans
	workers      sync.WaitGroup
	// queueWaits limits how often a small event waits for its turn.
	queueWaits *rate.Limiter
}

// New returns a service that does nothing until Run.
func New(cfg Config) *Service {
	plans := batch.Plans{Blobs: cfg.Blobs, Keys: cfg.Store.Keys()}
	outcomes := outcome.Reader{Store: cfg.Store, Plans: plans}
	s := &Service{
		Config: cfg, Outcomes: outcomes, Judge: impact.Judge{Store: cfg.Store, Principals: cfg.Principals}, plans: plans,
		sources: source.Reader{
			Store: cfg.Store, Blobs: cfg.Blobs, Audit: cfg.Audit, Outcomes: outcomes,
			SpoolDir: cfg.SpoolDir, DefaultEncoding: cfg.Import.DefaultEncoding,
		},
		queueWaits: rate.NewLimiter(rate.Every(queueWaitEvery), 1),
		small:      &lane{fair.NewLane(smallWorkers, smallSpares), smallMemory},
		large:      &lane{fair.NewLane(cfg.Import.LargeWorkers, 0), int64(cfg.Import.Memory)},
	}
	s.Rollouts = &rollout.Service{Store: cfg.Store, Checks: cfg.Checks, SpringBus: cfg.SpringBus, Objection: s.Objection, Log: cfg.Log}
	return s
}

// Run works on imports, and consumes import-requested, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() error {
		return bus.Consumer{
			Bus: s.Bus, Topic: bus.ImportRequested, Group: "ingest", Log: s.Log, Keys: s.Store.Keys(),
			Handle: s.handleRequest, HandleRun: s.publishSmall,
		}.Run(ctx)
	})
	s.workers.Go(func() { loop.Run(ctx, s.Log, "resume deferred imports", nil, s.resumeDeferred) })
	s.workers.Go(func() { s.Rollouts.Run(ctx) })
	loop.Run(ctx, s.Log, "dispatch imports", &s.Store.Moved, s.dispatch)
	s.workers.Wait()
	return g.Wait()
}
