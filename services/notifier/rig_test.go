package notifier

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/keytest"
)

// A rig is a notifier whose tables the test fills, and whose bus does as the test says.
type rig struct {
	*Service
	t   *testing.T
	db  *sql.DB
	bus *scriptedBus
}

// scriptedBus takes the messages of a write unless judge objects to one.
type scriptedBus struct {
	bus.Bus
	judge func(topic string, m *message.Message) error
	down  atomic.Bool // to Ping
	mu    sync.Mutex
	taken []string // event ids
}

func (b *scriptedBus) Publish(topic string, messages ...*message.Message) error {
	var ids []string
	for _, m := range messages {
		if err := b.judge(topic, m); err != nil {
			return err
		}
		var event events.Envelope
		if err := json.Unmarshal(m.Payload, &event); err != nil {
			return err
		}
		ids = append(ids, event.ID)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.taken = append(b.taken, ids...)
	return nil
}

func (b *scriptedBus) Ping(context.Context) error {
	if b.down.Load() {
		return errors.New("no route")
	}
	return nil
}

func (b *scriptedBus) ids() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.taken)
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	file, log, metrics := filepath.Join(t.TempDir(), "sluice.db"), slog.New(slog.DiscardHandler), prometheus.NewRegistry()
	home, err := db.OpenSQLite(file, metrics)
	require.NoError(t, err)
	s := store.New(home, view.Reporter{}, log, metrics)
	keytest.Unlock(t, s.Keys())
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	require.NoError(t, s.Migrate(t.Context()))
	direct, err := sql.Open("sqlite", "file:"+file+"?_pragma=busy_timeout(10000)")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, direct.Close()) })
	r := &rig{t: t, db: direct, bus: &scriptedBus{}}
	r.Service = New(Config{Store: s, Bus: r.bus, Log: log, Metrics: metrics})
	r.exec("INSERT INTO namespaces (id, app, env, revision) VALUES (1, 'shop', 'prod', 9), (2, 'shop', 'test', 9)")
	return r
}

func (r *rig) run() {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(r.t, r.Run(ctx)) })
	r.t.Cleanup(func() { cancel(); running.Wait() })
}

func (r *rig) exec(statement string, args ...any) {
	_, err := r.db.Exec(statement, args...)
	require.NoError(r.t, err)
}

func (r *rig) number(query string) (n int64) {
	assert.NoError(r.t, r.db.QueryRow(query).Scan(&n))
	return n
}

// changed queues the event "REF/shop/ENV@REVISION".
func (r *rig) changed(ref string, namespace, revision int) {
	r.exec("INSERT INTO outbox (topic, ns, rev, ref, traceparent, created_at) VALUES (?, ?, ?, ?, '', 0)",
		events.TopicConfigChanged, namespace, revision, ref)
}

// completed queues the event "REF".
func (r *rig) completed(topic, ref string) {
	r.exec("INSERT INTO outbox (topic, ref, message_key, payload, traceparent, created_at) VALUES (?, ?, ?, ?, '', 0)",
		topic, ref, ref, r.event(topic, ref, events.Import{ID: ref}))
}

func (r *rig) event(topic, id string, data any) string {
	event, err := events.New(topic, events.Source, id, time.Now(), data)
	require.NoError(r.t, err)
	payload, err := json.Marshal(event)
	require.NoError(r.t, err)
	return string(payload)
}
