package store

import (
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

type metrics struct {
	phases                       *prometheus.HistogramVec
	imports, rows                *prometheus.CounterVec
	rollouts                     *prometheus.CounterVec
	emergencies, missedSchedules prometheus.Counter
}

// The outcomes of a rollout.
const (
	finished = "finished"
	aborted  = "aborted"
)

func newMetrics(reg prometheus.Registerer) *metrics {
	with := promauto.With(reg)
	m := &metrics{
		phases: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "sluice_import_phase_seconds", Help: "How long imports spent in each phase.",
			Buckets: prometheus.ExponentialBuckets(.01, 3, 12),
		}, []string{"phase"}),
		imports: with.NewCounterVec(prometheus.CounterOpts{
			Name: "sluice_imports_total", Help: "Imports that settled, by kind and status.",
		}, []string{"kind", "status"}),
		rows: with.NewCounterVec(prometheus.CounterOpts{
			Name: "sluice_import_rows_total", Help: "Rows of settled imports, previews and proposals aside, by outcome.",
		}, []string{"outcome"}),
		rollouts: with.NewCounterVec(prometheus.CounterOpts{
			Name: "sluice_rollouts_total", Help: "Rollouts that ended, by outcome: finished or aborted.",
		}, []string{"outcome"}),
		missedSchedules: with.NewCounter(prometheus.CounterOpts{
			Name: "sluice_schedules_failed_total", Help: "Scheduled changes that failed when their time had come.",
		}),
		emergencies: with.NewCounter(prometheus.CounterOpts{
			Name: "sluice_emergency_approvals_total", Help: "Proposals that an admin passed without their approvals.",
		}),
	}
	// A series that starts at 1 hides its first rise.
	m.rollouts.WithLabelValues(finished)
	m.rollouts.WithLabelValues(aborted)
	unsettled := func(s events.Status) bool { return !s.Settled() }
	for _, kind := range model.Kinds {
		for _, status := range slices.DeleteFunc(slices.Clone(model.Statuses), unsettled) {
			m.imports.WithLabelValues(string(kind), string(status))
		}
	}
	m.countRows(events.Counts{})
	return m
}

func (m *metrics) settled(imp *model.Import) {
	m.imports.WithLabelValues(string(imp.Kind), string(imp.Status)).Inc()
	if !imp.SetAside() {
		m.countRows(imp.Counts)
	}
	if at := imp.Release().At; imp.Status == events.Failed && imp.Rollout == nil && !at.IsZero() && !at.After(imp.Now) {
		m.missedSchedules.Inc()
	}
}

func (m *metrics) countRows(c events.Counts) {
	for outcome, n := range map[string]int{
		"added": c.Added, "updated": c.Updated, "deleted": c.Deleted, "unchanged": c.Unchanged,
		"skipped": c.Skipped, "not_applied": c.NotApplied, "failed": c.Failed, "pruned": c.Pruned,
	} {
		m.rows.WithLabelValues(outcome).Add(float64(n))
	}
}
