package reader

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/sluice/sluice/internal/audit"
	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/services/reader/internal/counter"
	"github.com/sluice/sluice/services/reader/internal/memo"
	"github.com/sluice/sluice/services/reader/internal/share"
	"github.com/sluice/sluice/services/reader/internal/snapshot"
)

const (
	pollEvery = time.Second
	// How many loads, and how many answers that are made for one request alone, run at once.
	loadTurns   = 6
	streamTurns = 16
	// rememberedViews bounds the sets of layers that can be served stale.
	rememberedViews = 20_000
)

// Config is what the service needs.
type Config struct {
	settings.Reader
	Limits settings.Limits
	Store  *store.Store
	// Kafka is nil when embedded.
	Kafka *bus.Kafka
	Audit *audit.Log
	// Runs is told that the caller of a read that was allowed runs some layers, at their revisions.
	Runs func(Read, []model.Namespace)
	// Left is told that a caller has hung up in the middle of a wait.
	Left    func(Caller)
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Service is the reader.
type Service struct {
	Config
	counters *counter.Tracker
	cache    *memo.Cache
	loader   *snapshot.Loader
	// served has the latest reading that was served for each set of layers.
	served *lru.Cache[string, counter.Reading]
	// inclusions has the latest that was seen of each app, and envs those that are known to exist.
	inclusions *lru.Cache[string, inclusion]
	envs       *lru.Cache[string, bool]
	cohorts    *lru.Cache[store.Steps, *[]*model.Cohort]
	// recorded says when each follower is next to be recorded.
	recorded *lru.Cache[followerKey, time.Time]
	// A whole fleet may start at once, so there are as many places for reads that do not wait as for those that do.
	watchers, readers *share.Places
	streams           *share.Turns
	metrics           metrics
}

// New returns a service whose watchers are woken only while Run runs.
func New(cfg Config) *Service {
	s := &Service{
		Config: cfg, cache: memo.New(int64(cfg.Memory)), streams: share.NewTurns(streamTurns),
		watchers: share.NewPlaces(cfg.Limits.Watchers), readers: share.NewPlaces(cfg.Limits.Watchers + cfg.Limits.Waiting),
	}
	// Each fails only for a size below 1.
	s.served, _ = lru.New[string, counter.Reading](rememberedViews)
	s.inclusions, _ = lru.New[string, inclusion](rememberedViews)
	s.envs, _ = lru.New[string, bool](rememberedViews)
	s.recorded, _ = lru.New[followerKey, time.Time](rememberedViews)
	s.cohorts, _ = lru.New[store.Steps, *[]*model.Cohort](rememberedSteps)
	s.metrics = newMetrics(s)
	s.counters = counter.New(s.queryCounters, s.forget)
	s.loader = &snapshot.Loader{
		Store: cfg.Store, Cache: s.cache, Turns: share.NewTurns(loadTurns), GiveUp: s.failIfDown,
		Loaded: func(kind string) { s.metrics.loads.WithLabelValues(kind).Inc() },
	}
	return s
}

// TakeTurn waits for one of the turns at answers that are made for one request alone. done gives it back.
func (s *Service) TakeTurn(ctx context.Context, p *auth.Principal) (done func(), err error) {
	return s.streams.Take(ctx, p.Name)
}

// Era changes when a revision has gone backwards. What is kept by revision holds only within one.
func (s *Service) Era() uint64 { return s.counters.Era() }

// Run wakes watchers until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	var following sync.WaitGroup
	defer following.Wait()
	following.Go(func() { s.follow(ctx) })
	loop.Run(ctx, s.Log, "poll the counters", nil, func(ctx context.Context) (time.Duration, error) {
		return pollEvery, s.counters.Poll(ctx)
	})
	return nil
}

// follow hears of changes sooner than the poll does.
func (s *Service) follow(ctx context.Context) {
	if s.Kafka != nil {
		s.Kafka.Follow(ctx, bus.ConfigChanged, s.heard, s.counters.InvalidateAll)
		return
	}
	loop.Run(ctx, s.Log, "follow commits", &s.Store.Changed, func(context.Context) (time.Duration, error) {
		s.counters.InvalidateAll()
		return time.Hour, nil
	})
}

func (s *Service) heard(key string) {
	s.metrics.events.Inc()
	app, env, _ := strings.Cut(key, "/")
	s.counters.Invalidate(model.Name{App: app, Env: env})
}

func (s *Service) forget(rewound model.Name) {
	s.Log.Error("a revision has gone backwards, so the snapshots are dropped; after restoring the database, run `sluice recover`",
		"namespace", rewound.String())
	s.metrics.rewinds.Inc()
	s.served.Purge()
	s.inclusions.Purge()
	s.envs.Purge()
	s.recorded.Purge()
	s.cohorts.Purge()
	s.cache.Clear()
}

func (s *Service) failIfDown() error {
	if s.counters.Down() {
		return counter.ErrDown
	}
	return nil
}
