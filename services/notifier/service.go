package notifier

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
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
	Store     *store.Store
	Bus       bus.Bus
	Callbacks callback.Config
	Log       *slog.Logger
	Metrics   prometheus.Registerer
}

// Service is the notifier.
type Service struct {
	Config
	http      *http.Client
	callers   *semaphore.Weighted
	calls     sync.WaitGroup
	delay     prometheus.Histogram
	callbacks *prometheus.CounterVec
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
	}
	for _, outcome := range []string{"delivered", "retried", "abandoned"} {
		s.callbacks.WithLabelValues(outcome) // a series that starts at 1 hides its first rise
	}
	return s
}

// Run relays the outbox, whenever this process holds that duty, and posts callbacks, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	s.calls.Go(func() { loop.Run(ctx, s.Log, "post callbacks", nil, s.PostCallbacks) })
	loop.Run(ctx, s.Log, "claim the outbox", nil, s.holdOutbox)
	s.calls.Wait()
	s.http.CloseIdleConnections()
	return nil
}

// holdOutbox relays for as long as it keeps the duty. Relays side by side would reorder events.
func (s *Service) holdOutbox(ctx context.Context) (time.Duration, error) {
	lease, err := s.Store.ClaimDuty(ctx, store.OutboxDuty)
	if errors.Is(err, store.ErrMovedOn) {
		return 500 * time.Millisecond, nil
	} else if err != nil {
		return 0, err
	}
	s.Log.Info("relaying the outbox")
	err = s.Store.Hold(ctx, lease, s.relayUntilCutOff)
	return time.Second, errors.Join(err, s.Store.Release(ctx, lease, 0))
}

// relayUntilCutOff relays until ctx ends. It also stops after a run of failures, in case only this process is cut off from the bus.
func (s *Service) relayUntilCutOff(ctx context.Context) error {
	for failures := 0; failures < 3; {
		woken := s.Store.Changed.Next()
		wait, err := s.Relay(ctx)
		switch {
		case err == nil:
			failures = 0
		case ctx.Err() == nil:
			failures++
			wait, woken = time.Second, nil
			s.Store.CountRetry(err)
			s.Log.Warn("events are waiting in the outbox", "error", err)
		}
		if !loop.Sleep(ctx, wait, woken) {
			break
		}
	}
	return nil
}
