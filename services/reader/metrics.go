package reader

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	queries, events, rewinds, stale, refused, streamed prometheus.Counter
	loads                                              *prometheus.CounterVec
}

func newMetrics(s *Service) metrics {
	with := promauto.With(s.Metrics)
	gauge := func(name, help string, value func() float64) {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, value)
	}
	counter := func(name, help string) prometheus.Counter {
		return with.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	gauge("sluice_reader_watchers", "Reads that are waiting for a change.", func() float64 { return float64(s.watchers.Taken()) })
	gauge("sluice_reader_watchers_limit", "The setting limits.watchers.", func() float64 { return float64(s.Limits.Watchers) })
	gauge("sluice_reader_memory_bytes", "Snapshots and replies in memory.", func() float64 { return float64(s.cache.Used()) })
	gauge("sluice_reader_memory_limit_bytes", "The setting reader.memory.", func() float64 { return float64(s.Memory) })
	m := metrics{
		queries:  counter("sluice_reader_revision_queries_total", "Statements that read revision counters."),
		events:   counter("sluice_reader_events_total", "The config-changed events that the process has heard."),
		rewinds:  counter("sluice_reader_rewinds_total", "Times that a revision counter went backwards."),
		stale:    counter("sluice_reader_stale_total", "Reads that turned to memory because the database was out of reach."),
		refused:  counter("sluice_reader_refused_total", "Reads refused for want of a place."),
		streamed: counter("sluice_reader_streamed_total", "Whole replies that did not fit in memory, and were streamed."),
		loads: with.NewCounterVec(prometheus.CounterOpts{
			Name: "sluice_reader_loads_total", Help: "Snapshots and deltas loaded from the database.",
		}, []string{"kind"}),
	}
	for _, kind := range []string{"whole", "incremental", "changes", "too_large"} {
		m.loads.WithLabelValues(kind)
	}
	return m
}
