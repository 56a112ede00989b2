package exporter

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/sluice/sluice/internal/audit"
	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/callback"
	"github.com/sluice/sluice/internal/fair"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/tasks"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/services/exporter/internal/report"
	"github.com/sluice/sluice/services/exporter/internal/source"
	"github.com/sluice/sluice/services/exporter/internal/table"
)

// Config is what the service needs.
type Config struct {
	Store      *store.Store
	Blobs      *blobs.Store
	Audit      *audit.Log
	Bus        bus.Bus
	Principals *auth.Directory
	Callbacks  callback.Config
	Export     settings.Export
	// MaxQueued bounds one principal's unsettled tasks.
	MaxQueued int
	SpoolDir  string
	Log       *slog.Logger
	Metrics   prometheus.Registerer
}

// spareWorkers are kept in each lane for a principal who has none of its workers.
const spareWorkers = 1

// Service is the exporter.
type Service struct {
	Config
	catalog atomic.Pointer[Catalog]
	tasks   *tasks.Store
	home    *report.Source
	pools   *source.Pools
	fonts   func() (*table.Fonts, error)
	metrics *metrics
	// Two lanes keep a caller who is waiting for a file from queuing behind long tasks.
	background, direct *fair.Lane
	// pdfs lets one PDF at a time be built, as each is held in memory.
	pdfs    *semaphore.Weighted
	workers sync.WaitGroup
}

// New returns a service that must be given a catalog with Use. It does nothing until Run, and must be closed.
func New(ctx context.Context, cfg Config) (*Service, error) {
	s := &Service{
		Config: cfg, metrics: newMetrics(cfg.Metrics), pdfs: semaphore.NewWeighted(1),
		fonts:      sync.OnceValues(func() (*table.Fonts, error) { return table.LoadFonts(cfg.Export.PDFFonts) }),
		tasks:      &tasks.Store{Store: cfg.Store, Completed: view.TaskCompleted, Log: cfg.Log},
		background: fair.NewLane(cfg.Export.Workers, spareWorkers), direct: fair.NewLane(cfg.Export.Workers, spareWorkers),
		home: &report.Source{}, pools: source.NewPools(2*(cfg.Export.Workers+spareWorkers), cfg.Log),
	}
	var err error
	if len(cfg.Export.PDFFonts) > 0 {
		if _, err = s.fonts(); err != nil {
			return nil, err
		}
	}
	if s.home.MySQLDSN, s.home.SQLite, err = cfg.Store.DB.Location(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// Run works on tasks, and consumes export-requested, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() error {
		return bus.Consumer{
			Bus: s.Bus, Topic: bus.ExportRequested, Group: "exporter", Log: s.Log, Keys: s.Store.Keys(), Handle: s.handleRequest,
		}.Run(ctx)
	})
	loop.Run(ctx, s.Log, "dispatch exports", &s.Store.Changed, s.dispatch)
	s.workers.Wait()
	return g.Wait()
}

// Close closes the connections to the reports' sources.
func (s *Service) Close() error { return s.pools.Close() }

// dispatch starts a worker on one task, of the principal whose turn it is.
func (s *Service) dispatch(ctx context.Context) (time.Duration, error) {
	const idle = 200 * time.Millisecond
	due, err := s.tasks.Due(ctx)
	if err != nil || len(due) == 0 {
		return idle, err
	}
	task := fair.InTurn(s.background, due, func(t tasks.DueTask) string { return t.Operator })[0]
	leave, ok := s.background.TryEnter(task.Operator)
	if !ok {
		return idle, nil
	}
	lease, err := s.Store.Claim(ctx, task.Lease)
	if err != nil {
		leave()
		if errors.Is(err, store.ErrMovedOn) {
			err = nil
		}
		return 0, err
	}
	s.workers.Go(func() {
		defer s.Store.Changed.Fire() // the next task need not wait for the timer
		defer leave()
		s.work(ctx, lease)
	})
	return 0, nil
}
