package exporter

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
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
	registry *report.Registry
	sources  source.Set
	fonts    func() (*table.Fonts, error)
	metrics  *metrics
	// Two lanes keep a caller who is waiting for a file from queuing behind long tasks.
	tasks, direct *fair.Lane
	// pdfs lets one PDF at a time be built, as each is held in memory.
	pdfs    *semaphore.Weighted
	workers sync.WaitGroup
}

// New loads the reports and tries their queries. A bad definition is an error that
// gives its file and line; a source that is out of reach is only a warning. The
// service does nothing until Run, and must be closed.
func New(ctx context.Context, cfg Config) (*Service, error) {
	s := &Service{
		Config: cfg, metrics: newMetrics(cfg.Metrics), pdfs: semaphore.NewWeighted(1),
		fonts: sync.OnceValues(func() (*table.Fonts, error) { return table.LoadFonts(cfg.Export.PDFFonts) }),
		tasks: fair.NewLane(cfg.Export.Workers, spareWorkers), direct: fair.NewLane(cfg.Export.Workers, spareWorkers),
	}
	var err error
	if len(cfg.Export.PDFFonts) > 0 {
		if _, err = s.fonts(); err != nil {
			return nil, err
		}
	}
	if s.registry, err = loadReports(cfg.Store, cfg.Export); err != nil {
		return nil, err
	}
	home := &report.Source{}
	if home.MySQLDSN, home.SQLite, err = cfg.Store.Location(ctx); err != nil {
		return nil, err
	}
	s.registry.Sources[report.Home] = home
	if s.sources, err = source.Open(s.registry.Sources, 2*(cfg.Export.Workers+spareWorkers), cfg.Log, cfg.Metrics); err != nil {
		return nil, err
	}
	bad, untried := tryReports(ctx, s.registry, s.sources)
	if bad != nil {
		return nil, errors.Join(bad, s.Close())
	}
	if untried != nil {
		s.Log.Warn("some reports could not be tried, and may fail when they are exported", "error", untried)
	}
	return s, nil
}

func loadReports(db *store.Store, cfg settings.Export) (*report.Registry, error) {
	registry, err := report.Load(builtIn(db, cfg.TimeZone), cfg.Reports, os.Getenv)
	if err != nil {
		return nil, fmt.Errorf("the report definitions are not valid:\n%w", err)
	}
	return registry, nil
}

// tryReports tries the SQL of the registered reports, for a few seconds at most.
func tryReports(ctx context.Context, registry *report.Registry, sources source.Set) (bad, untried error) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	bads, untrieds := make([]error, len(registry.Reports)), make([]error, len(registry.Reports))
	var tries sync.WaitGroup
	for i, r := range registry.Reports {
		if r.Build == nil {
			tries.Go(func() { bads[i], untrieds[i] = sources.Try(ctx, r) })
		}
	}
	tries.Wait()
	if bad = errors.Join(bads...); bad != nil {
		bad = fmt.Errorf("the report definitions are not valid:\n%w", bad)
	}
	return bad, errors.Join(untrieds...)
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

// Definitions returns the site's own reports, for the audit log. Their sources are left out, as a DSN holds a password.
func (s *Service) Definitions() any {
	return slices.DeleteFunc(slices.Clone(s.registry.Reports), func(r *report.Report) bool { return r.Build != nil })
}

// Close closes the connections to the reports' sources.
func (s *Service) Close() error { return s.sources.Close() }

// dispatch starts a worker on one task, of the principal whose turn it is.
func (s *Service) dispatch(ctx context.Context) (time.Duration, error) {
	due, err := s.Store.DueTasks(ctx)
	if err != nil {
		return 0, err
	}
	for _, task := range fair.InTurn(s.tasks, due, func(t store.DueTask) string { return t.Operator }) {
		leave, ok := s.tasks.TryEnter(task.Operator)
		if !ok {
			continue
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
	return 200 * time.Millisecond, nil
}
