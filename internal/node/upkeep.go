package node

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/sluice/sluice/services/ingest/retention"
)

// addUpkeep adds retention and the metrics that are read from the database.
func (w *wiring) addUpkeep() error {
	with := promauto.With(w.Metrics)
	with.NewGauge(prometheus.GaugeOpts{
		Name: "sluice_build_info", Help: "Always 1, with the binary's version.", ConstLabels: prometheus.Labels{"version": w.Version},
	}).Set(1)
	// The zeros let one rule name a service that no process runs. Kubernetes has its own use for the label "service".
	running := with.NewGaugeVec(prometheus.GaugeOpts{
		Name: "sluice_service_running", Help: "1 for each service that this process runs, and 0 for the others.",
	}, []string{"component"})
	for _, name := range allServices {
		gauge := running.WithLabelValues(name)
		if w.runs(name) {
			gauge.Set(1)
		}
	}
	// Ingest already needs the blob store; the applier and the notifier do not.
	if w.runs(Ingest) {
		w.workers = append(w.workers, retention.New(retention.Config{
			Retention: w.Settings.Retention, Store: w.Store, Blobs: w.Blobs, Log: w.Log.With("service", Ingest), Metrics: w.Metrics,
		}).Run)
	}
	return w.Metrics.Register(&backlogGauges{store: w.Store, log: w.Log})
}
