package node

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/health"
	"github.com/sluice/sluice/pkg/events"
)

const (
	backlogTimeout = 2 * time.Second
	// backlogLifetime keeps /metrics, which needs no token, from being a way to load the database.
	backlogLifetime = 500 * time.Millisecond
)

var (
	databaseUp       = prometheus.NewDesc("sluice_database_up", "1 if this process could read the database's backlog, else 0.", nil, nil)
	unsettledImports = prometheus.NewDesc("sluice_imports_unsettled", "Imports that have not settled, by phase.", []string{"phase"}, nil)
	unsettledPhases  = []events.Phase{events.PhaseValidating, events.PhaseWaiting, events.PhasePlanning,
		events.PhaseStaging, events.PhaseSweeping}
)

type gauge struct {
	desc *prometheus.Desc
	read func(*health.Backlog) float64
}

func newGauge(name, help string, read func(*health.Backlog) float64) gauge {
	return gauge{prometheus.NewDesc(name, help, nil, nil), read}
}

var gauges = []gauge{
	newGauge("sluice_validation_oldest_seconds", "How long the oldest import that is not yet validated has been accepted.",
		func(b *health.Backlog) float64 { return b.Phases[events.PhaseValidating].Oldest.Seconds() }),
	newGauge("sluice_waiter_oldest_seconds", "How long the longest waiting import has waited for its namespaces.",
		func(b *health.Backlog) float64 { return b.Phases[events.PhaseWaiting].Oldest.Seconds() }),
	newGauge("sluice_lock_oldest_seconds", "How long the oldest holder has held its namespaces.",
		func(b *health.Backlog) float64 { return b.Locks.Oldest.Seconds() }),
	newGauge("sluice_outbox_depth", "Events that are committed but not yet sent.",
		func(b *health.Backlog) float64 { return float64(b.Outbox.Depth) }),
	newGauge("sluice_outbox_oldest_seconds", "The age of the oldest unsent event.",
		func(b *health.Backlog) float64 { return b.Outbox.Oldest.Seconds() }),
	newGauge("sluice_callbacks_pending", "Callbacks that are neither delivered nor abandoned.",
		func(b *health.Backlog) float64 { return float64(b.Callbacks) }),
	newGauge("sluice_rollouts_under_way", "Rollouts that are at a step.",
		func(b *health.Backlog) float64 { return float64(b.Rollouts.Depth) }),
	newGauge("sluice_rollouts_paused", "Rollouts whose instances or checks keep them from going on.",
		func(b *health.Backlog) float64 { return float64(b.Paused.Depth) }),
	newGauge("sluice_rollout_oldest_seconds", "How long the oldest rollout has been under way.",
		func(b *health.Backlog) float64 { return b.Rollouts.Oldest.Seconds() }),
	newGauge("sluice_schedules_waiting", "Changes that wait for their time.",
		func(b *health.Backlog) float64 { return float64(b.Schedules.Depth) }),
	newGauge("sluice_schedule_overdue_seconds", "How long ago the time came of a change that still waits.",
		func(b *health.Backlog) float64 { return b.Schedules.Oldest.Seconds() }),
	newGauge("sluice_tasks_unsettled", "Export tasks that have not settled.",
		func(b *health.Backlog) float64 { return float64(b.Tasks.Depth) }),
	newGauge("sluice_task_oldest_seconds", "The age of the oldest export task that has not settled.",
		func(b *health.Backlog) float64 { return b.Tasks.Oldest.Seconds() }),
}

// backlogGauges exposes the unfinished work in the database, which it reads when it is scraped.
//
// Every process exposes it, so that a backlog stays visible when the service that should clear it is down; take the
// maximum over processes, never the sum. When the database does not answer the gauges are absent, never stale or zero.
type backlogGauges struct {
	store *store.Store
	log   *slog.Logger

	mu     sync.Mutex
	readAt time.Time
	latest *health.Backlog // nil if the last read failed
}

func (c *backlogGauges) Describe(out chan<- *prometheus.Desc) {
	out <- databaseUp
	out <- unsettledImports
	for _, g := range gauges {
		out <- g.desc
	}
}

func (c *backlogGauges) Collect(out chan<- prometheus.Metric) {
	backlog := c.read()
	if backlog == nil {
		out <- prometheus.MustNewConstMetric(databaseUp, prometheus.GaugeValue, 0)
		return
	}
	out <- prometheus.MustNewConstMetric(databaseUp, prometheus.GaugeValue, 1)
	for _, phase := range unsettledPhases {
		out <- prometheus.MustNewConstMetric(unsettledImports, prometheus.GaugeValue, float64(backlog.Phases[phase].Depth), string(phase))
	}
	for _, g := range gauges {
		out <- prometheus.MustNewConstMetric(g.desc, prometheus.GaugeValue, g.read(backlog))
	}
}

func (c *backlogGauges) read() *health.Backlog {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.readAt) < backlogLifetime {
		return c.latest
	}
	ctx, cancel := context.WithTimeout(context.Background(), backlogTimeout)
	defer cancel()
	backlog, err := health.ReadBacklog(ctx, c.store)
	c.latest = &backlog
	c.readAt = time.Now()
	if err != nil {
		c.log.Warn("the metrics that come from the database are missing", "error", err)
		c.latest = nil
	}
	return c.latest
}
