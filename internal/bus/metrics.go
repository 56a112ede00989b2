package bus

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Every metric has one label, the topic's name without the prefix.
type metrics struct {
	lag                       *prometheus.GaugeVec
	deadLetters, redeliveries *prometheus.CounterVec
}

func newMetrics(reg prometheus.Registerer) metrics {
	with, label := promauto.With(reg), []string{"topic"}
	return metrics{
		lag: with.NewGaugeVec(prometheus.GaugeOpts{
			Name: "sluice_consumer_lag",
			Help: "Messages not yet handled on the partitions that this process owns. Sum it over processes.",
		}, label),
		deadLetters: with.NewCounterVec(prometheus.CounterOpts{
			Name: "sluice_dead_letters_total",
			Help: "Messages that could not be decoded, or made their handler panic, and were moved to the dead-letter topic.",
		}, label),
		redeliveries: with.NewCounterVec(prometheus.CounterOpts{
			Name: "sluice_redeliveries_total",
			Help: "Times a message was handed over again because its handler failed.",
		}, label),
	}
}

// watch makes a topic's series exist at zero, without which a rate would miss the first event.
func (m metrics) watch(topic string) {
	m.lag.WithLabelValues(topic)
	m.deadLetters.WithLabelValues(topic)
	m.redeliveries.WithLabelValues(topic)
}
