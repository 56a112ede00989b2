package notifier

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/sync/semaphore"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/callback"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/store"
)

// Config is what the service needs.
type Config struct {
	Store *store.Store
	Bus   bus.Bus
	// Bell, unless it is nil, rings when another process has added to the outbox.
	Bell      *bus.Bell
	SpringBus SpringBus
	Callbacks callback.Config
	Log       *slog.Logger
	Metrics   prometheus.Registerer
}

// Service is the notifier.
type Service struct {
	Config
	http        *http.Client
	callers     *semaphore.Weighted
	calls       sync.WaitGroup
	delay       prometheus.Histogram
	callbacks   *prometheus.CounterVec
	unsendables *prometheus.CounterVec
	relays      []*relay
}

// New returns a service that does nothing until Run.
func New(cfg Config) *Service {
	with := promauto.With(cfg.Metrics)
	s := &Service{
		Config: cfg, callers: semaphore.NewWeighted(maxCallers),
		http: &http.Client{
			Timeout:   10 * time.Second,
			Transport: http.DefaultTransport.(*http.Transport).Clone(),
			// A redirect would lead outside the allowed prefixes.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		delay: with.NewHistogram(prometheus.HistogramOpts{
			Name: "sluice_commit_to_event_seconds", Help: "From a publish to the broker's acknowledgement of its config-changed event.",
			Buckets: []float64{.01, .025, .05, .075, .1, .25, .5, 1, 5, 30, 300},
		}),
		callbacks: with.NewCounterVec(prometheus.CounterOpts{
			Name: "sluice_callbacks_total", Help: "Callback attempts, by outcome: delivered, retried or abandoned.",
		}, []string{"outcome"}),
		unsendables: with.NewCounterVec(prometheus.CounterOpts{
			Name: "sluice_unsendable_events_total", Help: "Attempts at an event that could not be sent whole, by outcome: reduced or held.",
		}, []string{"topic", "outcome"}),
	}
	relayed := slices.Clone(topics)
	if cfg.SpringBus.on() {
		relayed = append(relayed, store.TopicRefresh)
	}
	for _, topic := range relayed {
		s.relays = append(s.relays, &relay{Service: s, topic: topic})
		s.unsendables.WithLabelValues(topic, "reduced")
		s.unsendables.WithLabelValues(topic, "held")
	}
	s.relays = append(s.relays, &relay{Service: s, topic: store.TopicRolloutMoved})
	for _, outcome := range []string{"delivered", "retried", "abandoned"} {
		s.callbacks.WithLabelValues(outcome) // a series that starts at 1 hides its first rise
	}
	return s
}

// Run relays the outbox, whenever this process holds that duty, and posts callbacks, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	if fault := s.Callbacks.WeakKey(); fault != "" {
		s.Log.Warn(fault, "advice", callback.KeyAdvice)
	}
	s.calls.Go(func() { loop.Run(ctx, s.Log, "post callbacks", nil, s.PostCallbacks) })
	loop.Run(ctx, s.Log, "claim the outbox", nil, s.holdOutbox)
	s.calls.Wait()
	s.http.CloseIdleConnections()
	return nil
}
