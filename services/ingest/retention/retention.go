package retention

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store"
)

// pageSize is how many records or blobs one query covers.
const pageSize = 200

// Config is what retention needs.
type Config struct {
	settings.Retention
	Store   *store.Store
	Blobs   *blobs.Store
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Service runs retention.
type Service struct {
	Config
	removed  *prometheus.CounterVec
	failures prometheus.Counter
}

// New returns a service that does nothing until Run.
func New(cfg Config) *Service {
	with := promauto.With(cfg.Metrics)
	s := &Service{
		Config: cfg,
		removed: with.NewCounterVec(prometheus.CounterOpts{
			Name: "sluice_retention_removed_total", Help: "What retention has removed, by kind.",
		}, []string{"kind"}),
		failures: with.NewCounter(prometheus.CounterOpts{
			Name: "sluice_retention_failures_total", Help: "Retention passes that could not do all their work.",
		}),
	}
	for _, c := range s.chores() {
		s.removed.WithLabelValues(c.kind)
	}
	return s
}

// Run makes a pass whenever one is due and no other process has taken it, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	loop.Run(ctx, s.Log, "claim retention", nil, s.passIfDue)
	return nil
}

func (s *Service) passIfDue(ctx context.Context) (time.Duration, error) {
	poll := min(s.Interval, time.Minute)
	lease, err := s.Store.ClaimDuty(ctx, store.RetentionDuty)
	if errors.Is(err, store.ErrMovedOn) {
		return poll, nil
	} else if err != nil {
		return 0, err
	}
	next := s.Interval
	err = s.Store.WhileLeased(ctx, lease, func(ctx context.Context) error { _, err := s.Pass(ctx); return err })
	if err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrMovedOn) {
		s.failures.Inc()
		s.Log.Warn("retention will be tried again", "error", err)
		next = min(next, 5*time.Minute)
	}
	return poll, s.Store.Release(ctx, lease, next)
}

// chore removes one kind of thing, and tells count how many as it goes.
type chore struct {
	kind string
	do   func(ctx context.Context, count func(int64)) error
}

func (s *Service) chores() []chore {
	return []chore{
		{"audit_records", s.trimAudit},
		{"previews", s.expirePreviews},
		{"rollout_rows", s.removeRollouts},
		{"ledger_rows", s.trimLedgers}, // before the plans: see trimLedgers
		{"uploads", folder{s, blobs.Uploads, store.ImportWork, s.Files}.clear},
		{"plans", folder{s, blobs.Plans, store.ImportWork, s.Files}.clear},
		{"exports", folder{s, blobs.Exports, store.ExportWork, s.Exports}.clear},
		{"versions", s.trimHistory},
	}
}

// Pass removes all that is due, and returns how much, by kind. One kind's failure does not stop the others.
func (s *Service) Pass(ctx context.Context) (removed map[string]int64, failures error) {
	removed = map[string]int64{}
	for _, c := range s.chores() {
		err := c.do(ctx, func(n int64) {
			s.removed.WithLabelValues(c.kind).Add(float64(n))
			if n > 0 {
				removed[c.kind] += n
			}
		})
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("remove old %s: %w", c.kind, err))
		}
	}
	if len(removed) > 0 {
		s.Log.Info("retention removed old data", "removed", removed)
	}
	return removed, failures
}

// throttled takes a step, and then rests for as long as it took, so that a busy
// database slows retention down and gets at least half the time to itself.
func throttled(ctx context.Context, step func() (int64, error)) (int64, error) {
	start := time.Now()
	n, err := step()
	if err == nil && !loop.Sleep(ctx, time.Since(start), nil) {
		err = ctx.Err()
	}
	return n, err
}
