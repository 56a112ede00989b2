// Package gauges exposes the unfinished work in the database as Prometheus gauges.
//
// Every process exposes them all, so that a backlog stays visible when the service
// that should clear it is down; take the maximum over processes, never the sum.
// When the database does not answer they are absent, never stale or zero.
package gauges

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

const (
	timeout = 2 * time.Second
	// lifetime keeps /metrics, which needs no token, from being a way to load the database.
	lifetime = 500 * time.Millisecond
)

var (
	up        = prometheus.NewDesc("sluice_database_up", "1 if this process could read the database's backlog, else 0.", nil, nil)
	unsettled = prometheus.NewDesc("sluice_imports_unsettled", "Imports that have not settled, by phase.", []string{"phase"}, nil)
	phases    = []events.Phase{events.PhaseValidating, events.PhaseWaiting, events.PhasePlanning, events.PhaseStaging, events.PhaseSweeping}
)

type gauge struct {
	desc *prometheus.Desc
	read func(*store.Backlog) float64
}

func define(name, help string, read func(*store.Backlog) float64) gauge {
	return gauge{prometheus.NewDesc(name, help, nil, nil), read}
}

var gauges = []gauge{
	define("sluice_validation_oldest_seconds", "How long the oldest import that is not yet validated has been accepted.",
		func(b *store.Backlog) float64 { return b.Phases[events.PhaseValidating].Oldest.Seconds() }),
	define("sluice_waiter_oldest_seconds", "How long the longest waiting import has waited for its namespaces.",
		func(b *store.Backlog) float64 { return b.Phases[events.PhaseWaiting].Oldest.Seconds() }),
	define("sluice_lock_oldest_seconds", "How long the oldest holder has held its namespaces.",
		func(b *store.Backlog) float64 { return b.Locks.Oldest.Seconds() }),
	define("sluice_outbox_depth", "Events that are committed but not yet sent.",
		func(b *store.Backlog) float64 { return float64(b.Outbox.Depth) }),
	define("sluice_outbox_oldest_seconds", "The age of the oldest unsent event.",
		func(b *store.Backlog) float64 { return b.Outbox.Oldest.Seconds() }),
	define("sluice_callbacks_pending", "Callbacks that are neither delivered nor abandoned.",
		func(b *store.Backlog) float64 { return float64(b.Callbacks) }),
	define("sluice_tasks_unsettled", "Export tasks that have not settled.",
		func(b *store.Backlog) float64 { return float64(b.Tasks.Depth) }),
	define("sluice_task_oldest_seconds", "The age of the oldest export task that has not settled.",
		func(b *store.Backlog) float64 { return b.Tasks.Oldest.Seconds() }),
}

type collector struct {
	store *store.Store
	log   *slog.Logger

	mu     sync.Mutex
	readAt time.Time
	latest *store.Backlog // nil if the last read failed
}

// New returns a collector that reads the database when it is scraped.
func New(s *store.Store, log *slog.Logger) prometheus.Collector {
	return &collector{store: s, log: log}
}

func (c *collector) Describe(out chan<- *prometheus.Desc) {
	out <- up
	out <- unsettled
	for _, g := range gauges {
		out <- g.desc
	}
}

func (c *collector) Collect(out chan<- prometheus.Metric) {
	backlog := c.read()
	if backlog == nil {
		out <- prometheus.MustNewConstMetric(up, prometheus.GaugeValue, 0)
		return
	}
	out <- prometheus.MustNewConstMetric(up, prometheus.GaugeValue, 1)
	for _, phase := range phases {
		out <- prometheus.MustNewConstMetric(unsettled, prometheus.GaugeValue, float64(backlog.Phases[phase].Depth), string(phase))
	}
	for _, g := range gauges {
		out <- prometheus.MustNewConstMetric(g.desc, prometheus.GaugeValue, g.read(backlog))
	}
}

func (c *collector) read() *store.Backlog {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.readAt) < lifetime {
		return c.latest
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	backlog, err := c.store.Backlog(ctx)
	c.latest = &backlog
	c.readAt = time.Now()
	if err != nil {
		c.log.Warn("the metrics that come from the database are missing", "error", err)
		c.latest = nil
	}
	return c.latest
}
