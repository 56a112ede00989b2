package store_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

func (r *rig) recover() store.Recovery {
	time.Sleep(2 * time.Millisecond) // so that the clock has moved since the last one
	done, err := r.Recover(r.ctx, uuid.NewString())
	require.NoError(r.t, err)
	return done
}

func (r *rig) revision(name model.Name) int64 {
	ns, err := r.Namespace(r.ctx, name)
	require.NoError(r.t, err)
	return ns.Revision
}

func TestARecoverySkipsNumbersAndKeepsItems(t *testing.T) {
	r := newRig(t)
	r.publishItems(shop, kv("a", "1"), kv("b", "1"))
	before := r.publishItems(shop, kv("a", "2"))
	lost, err := r.LostRevision(r.ctx)
	require.NoError(t, err)
	require.Zero(t, lost)
	r.sendAllEvents()

	done := r.recover()
	require.Equal(t, store.Recovery{ID: done.ID, Revision: r.revision(shop), Moved: 1}, done)
	require.Greater(t, done.Revision, before.Revision+store.JumpWithoutClock)
	require.Less(t, done.Revision, int64(1e15), "a spreadsheet keeps 15 digits")
	require.Equal(t, 1, r.count(fmt.Sprint("outbox WHERE rev = ", done.Revision)))
	want := map[string]string{"a": "2", "b": "1"}
	require.Equal(t, want, r.values(shop))
	require.Equal(t, want, r.valuesAt(before))
	r.requireReports(want)
	_, err = r.Lookup(r.ctx, before.At(3), "a")
	require.ErrorIs(t, err, model.ErrSkipped)
	require.ErrorIs(t, r.Written(r.ctx, before.At(done.Revision), "", nil), model.ErrSkipped, "its event must list no changes")

	after := r.publishItems(shop, kv("b", "3"))
	require.Equal(t, done.Revision+1, after.Revision)
	r.raiseFully(after)
	r.requireReports(map[string]string{"a": "2", "b": "3"})
	again := r.recover()
	require.Greater(t, again.Revision, after.Revision+1)
	require.False(t, again.ClockBehind)
}

func TestAHeldNamespaceLeapsWhenItsImportEnds(t *testing.T) {
	r := newRig(t)
	r.publishItems(shop, kv("a", "1"))
	r.publishItems(bank, kv("a", "1"))
	published, cancelled := r.staging(1, events.ImportOptions{}, shop), r.staging(2, events.ImportOptions{}, bank)
	require.NoError(t, published.stage(0, shop, kv("a", "2")))
	require.NoError(t, cancelled.stage(0, bank, kv("a", "2")))
	waiting := r.accept("bob", events.ImportOptions{})
	require.False(t, waiting.queue(shop))

	done := r.recover()
	require.Equal(t, [2]int{0, 2}, [2]int{done.Moved, done.Held})
	require.Equal(t, map[string]string{"a": "1"}, r.values(shop))

	require.True(t, published.advance())
	require.NoError(t, r.Cancel(r.ctx, cancelled.seq, bob))
	cancelled.sweep()
	for name, value := range map[model.Name]string{shop: "2", bank: "1"} {
		require.Equal(t, done.Revision, r.revision(name))
		require.Equal(t, map[string]string{"a": value}, r.values(name))
	}
	_, err := r.Take(r.ctx, waiting.seq)
	require.NoError(t, err)
	require.Equal(t, done.Revision+1, waiting.rows(shop, kv("a", "3"))[0].Version)
}

func TestANamespaceMadeAfterARecoveryStartsAboveTheLostOnes(t *testing.T) {
	r := newRig(t)
	done := r.recover()
	lost, err := r.LostRevision(r.ctx)
	require.NoError(t, err)
	require.Greater(t, lost, int64(store.JumpWithoutClock))
	require.Greater(t, done.Revision-lost, int64(10_000))

	cancelled := r.staging(1, events.ImportOptions{}, shop)
	require.NoError(t, r.Cancel(r.ctx, cancelled.seq, bob))
	cancelled.sweep()
	require.Nil(t, r.values(shop))
	require.Equal(t, done.Revision, r.publishItems(shop, kv("a", "1")).Revision)
	require.NoError(t, r.edit(bank, "1"))
	require.Equal(t, done.Revision, r.revision(bank))
}

func TestARecoveryReachesEveryNamespaceWhateverTheClock(t *testing.T) {
	r := newRig(t)
	var names []model.Name
	for n := range 2*store.RecoveredAtOnce + 1 {
		names = append(names, model.Name{App: fmt.Sprint("app", n), Env: "prod"})
	}
	_, err := r.EnsureNamespaces(r.ctx, names)
	require.NoError(t, err)
	const ahead = int64(9e14)
	require.NoError(t, r.DB.Exec(r.ctx, "UPDATE namespaces SET revision = ?", ahead))
	done := r.recover()
	require.Equal(t, store.Recovery{ID: done.ID, Revision: ahead + store.JumpWithoutClock, Moved: len(names), ClockBehind: true}, done)
	require.Equal(t, len(names), r.announced())
}

func TestRetentionCountsRevisionsAcrossARecovery(t *testing.T) {
	r := newRig(t)
	var ns model.Namespace
	for n := range 4 {
		ns = r.publishItems(shop, kv("a", fmt.Sprint(n+1)))
	}
	r.recover()
	r.publishItems(shop, kv("a", "5"))
	r.sendAllEvents()
	r.trimAll(r.trimming(0, 3), func(int64) {})
	require.Equal(t, map[string]string{"a": "3"}, r.valuesAt(ns.At(3)))
	require.Equal(t, 3, r.count("versions"))

	steps := 0
	r.trimAll(r.trimming(0, 0), func(int64) {
		steps++
		require.Less(t, steps, 10)
	})
	require.Equal(t, 1, r.count("versions"))
	require.Equal(t, map[string]string{"a": "5"}, r.values(shop))
}
