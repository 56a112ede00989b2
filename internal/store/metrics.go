package store

import (
	"cmp"
	"database/sql"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/sluice/sluice/pkg/events"
)

type metrics struct {
	transactions, phases   *prometheus.HistogramVec
	retries, imports, rows *prometheus.CounterVec
	emergencies            prometheus.Counter
}

func newMetrics(reg prometheus.Registerer, pools map[string]*sql.DB) *metrics {
	for name, db := range pools {
		prometheus.WrapRegistererWithPrefix("sluice_", reg).MustRegister(collectors.NewDBStatsCollector(db, name))
	}
	with := promauto.With(reg)
	m := &metrics{
		transactions: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "sluice_write_transaction_seconds", Help: "How long write transactions stayed open.",
			Buckets: []float64{.002, .005, .01, .02, .035, .05, .075, .1, .15, .25, .5, 1, 2.5, 5, 15},
		}, []string{"op"}),
		phases: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "sluice_import_phase_seconds", Help: "How long imports spent in each phase.",
			Buckets: prometheus.ExponentialBuckets(.01, 3, 12),
		}, []string{"phase"}),
		retries: with.NewCounterVec(prometheus.CounterOpts{
			Name: "sluice_retries_total", Help: "Work that failed and was tried again, by cause.",
		}, []string{"cause"}),
		imports: with.NewCounterVec(prometheus.CounterOpts{
			Name: "sluice_imports_total", Help: "Imports that settled, by kind and status.",
		}, []string{"kind", "status"}),
		rows: with.NewCounterVec(prometheus.CounterOpts{
			Name: "sluice_import_rows_total", Help: "Rows of settled imports, previews and proposals aside, by outcome.",
		}, []string{"outcome"}),
		emergencies: with.NewCounter(prometheus.CounterOpts{
			Name: "sluice_emergency_approvals_total", Help: "Proposals that an admin passed without their approvals.",
		}),
	}
	// A series that starts at 1 hides its first rise.
	for _, cause := range []string{causeDeadlock, "lock_wait", "connection", "server", "other"} {
		m.retries.WithLabelValues(cause)
	}
	statuses := []events.Status{events.Previewed, events.Proposed, events.Success, events.Partial, events.Failed, events.Cancelled}
	for _, kind := range Kinds {
		for _, status := range statuses {
			m.imports.WithLabelValues(string(kind), string(status))
		}
	}
	m.countRows(events.Counts{})
	return m
}

// CountRetry records that work is being tried again because of err.
func (s *Store) CountRetry(err error) {
	s.metrics.retries.WithLabelValues(cmp.Or(Cause(err), "other")).Inc()
}

func (m *metrics) settled(imp *Import) {
	m.imports.WithLabelValues(string(imp.Kind), string(imp.Status)).Inc()
	if !imp.Undecided() {
		m.countRows(imp.Counts)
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
