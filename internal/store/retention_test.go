package store_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/cleanup"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/internal/store/health"
	"github.com/sluice/sluice/pkg/events"
)

func (r *rig) trimming(age time.Duration, keep int) *cleanup.Trimming {
	found, err := cleanup.Trimmings(r.ctx, r.Store, 0, 1, age, keep)
	require.NoError(r.t, err)
	return &found[0]
}

// trimAll trims the first namespace, and calls between after each step.
func (r *rig) trimAll(t *cleanup.Trimming, between func(removed int64)) {
	for t.Due() {
		removed, err := cleanup.Trim(r.ctx, r.Store, t)
		require.NoError(r.t, err)
		between(removed)
	}
}

func (r *rig) sendAllEvents() { require.NoError(r.t, r.DB.Exec(r.ctx, "DELETE FROM outbox")) }

func TestEveryStepOfTrimmingLeavesReadsRightOrRefused(t *testing.T) {
	r := newRig(t)
	random := rand.New(rand.NewPCG(8, 1))
	expected := []map[string]string{{}}
	var ns model.Namespace
	var stale []*cleanup.Trimming
	floor := int64(0)
	checkReads := func(removed int64) {
		require.LessOrEqual(t, removed, int64(store.SweepRows))
		for revision := max(floor, 1); revision <= ns.Revision; revision++ {
			require.Equal(t, expected[revision], r.valuesAt(ns.At(revision)), "revision %d", revision)
		}
		require.ErrorIs(t, r.Items(r.ctx, ns.At(floor-1), "", func(*model.PublishedItem) bool { return true }), model.ErrBelowFloor)
	}
	for revision := 1; revision <= 12; revision++ {
		state := maps.Clone(expected[revision-1])
		var items []model.Item
		for _, n := range random.Perm(600)[:[]int{550, 3, 40, cleanup.TrimKeys}[revision%4]] {
			item := kv(fmt.Sprint("key", n), fmt.Sprint(revision))
			if _, live := state[item.Key]; live && random.IntN(3) == 0 {
				item.Deleted = true
				delete(state, item.Key)
			} else {
				state[item.Key] = item.Value
			}
			items = append(items, item)
		}
		ns, expected = r.publishItems(shop, items...), append(expected, state)
		if r.sendAllEvents(); revision%4 == 0 {
			floor = ns.Revision - 2
			stale = append(stale, r.trimming(0, 2))
			r.trimAll(r.trimming(0, 2), checkReads)
		}
	}
	// A process that was paused wakes, and does its old work again.
	r.trimAll(stale[0], checkReads)

	floor = ns.Revision
	interrupted := r.trimming(0, 0)
	for range 2 {
		_, err := cleanup.Trim(r.ctx, r.Store, interrupted)
		require.NoError(t, err)
	}
	r.trimAll(r.trimming(0, 0), checkReads)
	require.Equal(t, len(expected[floor]), r.count("versions"), "only the live items are left")
	require.False(t, r.trimming(0, 0).Due())
}

func TestTheFloorSparesRecentUnsentAndStagedRevisions(t *testing.T) {
	r := newRig(t)
	var ns model.Namespace
	for n := range 5 {
		ns = r.publishItems(shop, kv("a", fmt.Sprint(n+1)))
	}
	staged := r.staging(1, events.ImportOptions{}, shop)
	require.NoError(t, staged.stage(0, shop, model.Item{Key: "a", Deleted: true}))
	floorAfter := func(age time.Duration, keep int) (floor int) {
		r.trimAll(r.trimming(age, keep), func(int64) {})
		require.NoError(t, r.DB.Row(r.ctx, "SELECT floor_revision FROM namespaces").Scan(&floor))
		return floor
	}

	require.Zero(t, floorAfter(0, 0), "no event has been sent")
	require.NoError(t, r.DB.Exec(r.ctx, "DELETE FROM outbox WHERE rev < 4"))
	require.Zero(t, floorAfter(time.Hour, 0), "every revision is recent")
	require.NoError(t, r.DB.Exec(r.ctx, "UPDATE revisions SET created_at = created_at - 7200000 WHERE rev = 1"))
	require.Equal(t, 1, floorAfter(time.Hour, 0))
	require.Equal(t, 2, floorAfter(0, 3))
	require.Equal(t, 3, floorAfter(0, 0))
	var unsent []model.Item
	err := r.Written(r.ctx, ns.At(4), "", func(item *model.Item) bool {
		unsent = append(unsent, *item)
		return true
	})
	require.NoError(t, err)
	require.Len(t, unsent, 1)

	r.sendAllEvents()
	require.Equal(t, 5, floorAfter(0, 0))
	require.Equal(t, map[string]string{"a": "5"}, r.values(shop))
	require.True(t, staged.advance())
	require.Empty(t, r.values(shop))
}

func TestALedgerIsTrimmedInBatchesAndOnlyOnceSettled(t *testing.T) {
	r := newRig(t)
	done := r.staging(1, events.ImportOptions{}, shop)
	running := r.staging(2, events.ImportOptions{}, bank)
	require.NoError(t, done.stage(0, shop, kv("a", "1")))
	require.NoError(t, running.stage(0, bank, kv("a", "1")))
	require.True(t, done.advance())
	require.NoError(t, r.DB.Exec(r.ctx, "INSERT INTO ledger (import_seq, batch) VALUES (?, ?)", done.seq, store.SweepRows))

	old, err := cleanup.OldLedgers(r.ctx, r.Store, 0, time.Hour, 10)
	require.NoError(t, err)
	require.Empty(t, old)
	old, err = cleanup.OldLedgers(r.ctx, r.Store, 0, 0, 10)
	require.NoError(t, err)
	require.Len(t, old, 1)
	for _, want := range []int64{1, 1, 0} {
		removed, err := cleanup.TrimLedger(r.ctx, r.Store, old[0].Seq)
		require.NoError(t, err)
		require.Equal(t, want, removed)
	}
	require.Equal(t, 1, r.count("ledger"))
	require.ErrorIs(t, r.Stage(r.ctx, done.batch(0), nil), store.ErrMovedOn, "a late copy of a batch is still refused")
}

func TestTheBacklogAgesLocksWaitersAndEvents(t *testing.T) {
	r := newRig(t)
	empty, err := health.ReadBacklog(r.ctx, r.Store)
	require.NoError(t, err)
	require.Equal(t, health.Backlog{Phases: map[events.Phase]health.Queue{}}, empty)

	r.publishItems(bank, kv("a", "1"))
	holder := r.staging(1, events.ImportOptions{}, shop)
	waiter := r.accept("bob", events.ImportOptions{})
	require.False(t, waiter.queue(shop))
	const hour = 3600_000
	require.NoError(t, r.DB.Exec(r.ctx, "UPDATE imports SET held_at = held_at - ? WHERE seq = ?", 3*hour, holder.seq))
	require.NoError(t, r.DB.Exec(r.ctx, "UPDATE imports SET phase_at = phase_at - ? WHERE seq = ?", 2*hour, waiter.seq))
	require.NoError(t, r.DB.Exec(r.ctx, "UPDATE outbox SET created_at = created_at - ?", hour))

	b, err := health.ReadBacklog(r.ctx, r.Store)
	require.NoError(t, err)
	inHours := func(q health.Queue) [2]int { return [2]int{q.Depth, int(q.Oldest.Hours())} }
	require.Equal(t, [2]int{1, 3}, inHours(b.Locks))
	require.Equal(t, [2]int{1, 2}, inHours(b.Phases[events.PhaseWaiting]))
	require.Equal(t, [2]int{1, 0}, inHours(b.Phases[events.PhaseStaging]))
	require.Equal(t, [2]int{2, 1}, inHours(b.Outbox))
}

func TestTablesNamesEveryTable(t *testing.T) {
	r := newRig(t)
	query := "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
	if r.DB.MySQL != nil {
		query = "SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE'"
	}
	tables, err := db.List(r.ctx, r.DB.Conn, db.Scalar[string], query)
	require.NoError(t, err)
	require.ElementsMatch(t, append([]string{store.VersionTable}, health.Tables...), tables)
}
