package instances

import (
	"database/sql"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	stored "github.com/sluice/sluice/internal/store/instances"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/services/reader"
)

var shop = model.Name{App: "shop", Env: "prod"}

// rig has a clock of its own, for its trackers alone.
type rig struct {
	t     *testing.T
	store *store.Store
	db    *sql.DB
	now   time.Time
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	database, driver, dsn := newDatabase(t)
	s := store.New(database, view.Reporter{}, slog.New(slog.DiscardHandler), prometheus.NewRegistry())
	require.NoError(t, s.Migrate(t.Context()))
	db, err := sql.Open(driver, dsn)
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = db.Close(), s.Close() })
	return &rig{t, s, db, time.Now()}
}

func (r *rig) tracker() *Tracker {
	return New(Config{Store: r.store, Log: slog.New(slog.DiscardHandler)})
}

func (r *rig) see(t *Tracker, principal, name string, revision int64) {
	running := []model.Namespace{{Name: shop, Revision: revision}}
	caller := reader.Caller{Principal: &auth.Principal{Name: principal}, Instance: name, Client: model.ClientAPI}
	instance := instanceOf(reader.Read{Caller: caller, Stack: layers.Of(shop.App, shop.Env)})
	t.see(stored.Running{Instance: instance, Layers: storable(running)}, r.now)
}

func (r *rig) pass(t *Tracker, after time.Duration) {
	r.now = r.now.Add(after)
	require.NoError(r.t, t.pass(r.t.Context(), r.now))
}

func (r *rig) listed() map[string]int64 {
	found, err := stored.OfNamespace(r.t.Context(), r.store, model.Namespace{Name: shop}, stored.Filter{Limit: 20_000})
	require.NoError(r.t, err)
	require.Len(r.t, found.Page, found.Total)
	revisions := map[string]int64{}
	for _, f := range found.Page {
		revisions[f.Name] = f.Revision
	}
	return revisions
}

func (r *rig) exec(statement string) {
	_, err := r.db.Exec(statement)
	require.NoError(r.t, err)
}

func (r *rig) count(table string) (n int) {
	require.NoError(r.t, r.db.QueryRow("SELECT COUNT(*) FROM "+table).Scan(&n))
	return n
}

func TestInstancesThatWaitCauseNoStatement(t *testing.T) {
	r := newRig(t)
	tracker := r.tracker()
	poll := func() {
		for n := range 10_000 {
			r.see(tracker, "app", fmt.Sprint("pod-", n), 3)
		}
	}
	poll()
	r.pass(tracker, 0)
	require.Len(t, r.listed(), 10_000)

	r.exec("ALTER TABLE instances RENAME TO hidden") // so any statement about an instance fails
	for range 10 {
		poll()
		r.pass(tracker, time.Minute)
	}
	r.see(tracker, "app", "pod-7", 4)
	require.Error(t, tracker.pass(t.Context(), r.now))
	r.exec("ALTER TABLE hidden RENAME TO instances")
	r.pass(tracker, time.Second)
	require.EqualValues(t, 4, r.listed()["pod-7"], "a save that failed is made again")
}

func TestInstancesAreMergedAcrossProcessesAndExpire(t *testing.T) {
	r := newRig(t)
	one, other := r.tracker(), r.tracker()
	r.see(one, "app", "a", 1)
	r.see(one, "app", "b", 1)
	r.see(other, "app", "a", 2)
	r.pass(one, 0)
	r.pass(other, 0)
	require.Equal(t, map[string]int64{"a": 2, "b": 1}, r.listed())

	r.now = r.now.Add(goneAfter)
	r.see(one, "app", "a", 1)
	r.pass(one, time.Second)
	require.Equal(t, map[string]int64{"a": 2}, r.listed(), "b has gone")
	require.Len(t, one.entries, 1)

	r.exec("UPDATE trackers SET seen_at = 0 WHERE id = '" + other.id + "'")
	require.Equal(t, map[string]int64{"a": 1}, r.listed(), "the other process is silent")
	r.pass(one, tidyEvery)
	require.Equal(t, [2]int{1, 1}, [2]int{r.count("trackers"), r.count("instances")})

	r.see(other, "app", "a", 2)
	r.pass(other, 0)
	require.Equal(t, map[string]int64{"a": 2}, r.listed(), "it was only paused")
}

func TestOnePrincipalCannotCrowdOutAnother(t *testing.T) {
	r := newRig(t)
	tracker := r.tracker()
	tracker.bounds = bounds{total: 8, perPrincipal: 5, reserved: 2}
	for _, principal := range []string{"a", "b", "c"} {
		for n := range 100 {
			r.see(tracker, principal, fmt.Sprint(principal, n), 1)
		}
	}
	require.Equal(t, map[string]int{"a": 5, "b": 3, "c": 2}, tracker.byPrincipal)
	r.see(tracker, "a", "a0", 2)
	r.pass(tracker, 0)
	require.Len(t, r.listed(), 10)
	require.EqualValues(t, 2, r.listed()["a0"], "those that are tracked still move")

	r.pass(tracker, goneAfter+time.Second)
	require.Empty(t, tracker.byPrincipal)
	require.Empty(t, tracker.entries)
	require.Zero(t, r.count("instances"))
}

func TestNoTextFailsABatch(t *testing.T) {
	r := newRig(t)
	tracker, long := r.tracker(), strings.Repeat("名", 5000)
	running := []model.Namespace{
		{Name: shop}, {Name: shop}, {Name: model.Name{App: long, Env: "prod"}}, {Name: model.Name{App: "shop", Env: "\xff\x00"}},
	}
	for _, name := range []string{long, "a\x1b[2J\x00\xff\u202eb", "\n"} {
		caller := reader.Caller{Principal: &auth.Principal{Name: long}, Instance: name, Client: long}
		tracker.Runs(reader.Read{Caller: caller, Stack: layers.Of(long, long, long)}, running)
	}
	r.pass(tracker, 0)
	require.Equal(t, map[string]int64{strings.Repeat("名", 128/3): 0, "a[2Jb": 0, "?": 0}, r.listed())
	require.Equal(t, 3, r.count("instances"))
}
