package exporter

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// The values of the label mode.
const (
	modeSync  = "sync"
	modeAsync = "async"
)

// The values of the label outcome. Every export ends in one but retried, which counts attempts.
const (
	outcomeSuccess   = "success"
	outcomeTruncated = "truncated"
	outcomeFailed    = "failed"
	outcomeCancelled = "cancelled"
	outcomeRefused   = "refused"
	outcomeRetried   = "retried"
)

type metrics struct {
	exports, rows *prometheus.CounterVec
	seconds       *prometheus.HistogramVec
	running       *prometheus.GaugeVec
}

func newMetrics(reg prometheus.Registerer) *metrics {
	with := promauto.With(reg)
	m := &metrics{
		exports: with.NewCounterVec(prometheus.CounterOpts{
			Name: "sluice_exports_total", Help: "Exports by mode (sync or async) and outcome: " +
				"success, truncated, failed, cancelled, refused or retried.",
		}, []string{"mode", "outcome"}),
		rows: with.NewCounterVec(prometheus.CounterOpts{
			Name: "sluice_export_rows_total", Help: "Rows in the files that were written whole, by report.",
		}, []string{"report"}),
		seconds: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "sluice_export_seconds", Help: "How long it took to write a whole file, by format.",
			Buckets: prometheus.ExponentialBuckets(.01, 3, 12),
		}, []string{"format"}),
		running: with.NewGaugeVec(prometheus.GaugeOpts{
			Name: "sluice_exports_running", Help: "Files being written by this process, by mode.",
		}, []string{"mode"}),
	}
	// A series that starts at its first event hides that event from increase().
	for _, mode := range []string{modeSync, modeAsync} {
		m.running.WithLabelValues(mode)
		outcomes := []string{outcomeSuccess, outcomeTruncated, outcomeFailed, outcomeCancelled, outcomeRefused, outcomeRetried}
		for _, outcome := range outcomes {
			m.exports.WithLabelValues(mode, outcome)
		}
	}
	return m
}

func (m *metrics) count(mode, outcome string) { m.exports.WithLabelValues(mode, outcome).Inc() }

func (m *metrics) succeeded(mode string, truncated bool) {
	if truncated {
		m.count(mode, outcomeTruncated)
	} else {
		m.count(mode, outcomeSuccess)
	}
}
