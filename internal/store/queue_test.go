package store_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

func (j *job) blockedBy() string {
	view, err := j.Standing(j.ctx, j.record())
	require.NoError(j.t, err)
	return view.BlockedBy
}

func (j *job) takes() bool {
	lease, err := j.Take(j.ctx, j.seq)
	if err != nil {
		require.ErrorIs(j.t, err, store.ErrMovedOn)
	}
	j.lease = lease
	return err == nil
}

func TestNamespacesAreTakenAllAtOnceAndInTurn(t *testing.T) {
	r := newRig(t)
	holder := r.staging(1, events.ImportOptions{}, shop)
	both, later := r.accept("bob", events.ImportOptions{}), r.accept("cy", events.ImportOptions{})
	require.False(t, both.queue(shop, bank))
	require.Equal(t, 1, r.count("namespaces WHERE holder IS NOT NULL"))
	require.False(t, later.queue(bank), "an earlier waiter wants it")
	require.Equal(t, holder.id, both.blockedBy())
	require.Equal(t, both.id, later.blockedBy())
	require.True(t, r.accept("di", events.ImportOptions{}).queue(model.Name{App: "other", Env: "prod"}))

	require.NoError(t, holder.stage(0, shop, kv("a", "1")))
	require.True(t, holder.advance())
	require.False(t, later.takes())
	require.True(t, both.takes())
	require.EqualValues(t, 2, both.rows(shop, kv("a", "2"))[0].Version, "it builds on what was published while it waited")
	require.NoError(t, r.Cancel(r.ctx, both.seq, bob))
	require.True(t, later.takes())
}

func TestAnImportWaitsForItsSendersEarlierUnreadOnes(t *testing.T) {
	r := newRig(t)
	first, second := r.accept("ann", events.ImportOptions{}), r.accept("ann", events.ImportOptions{})
	require.False(t, second.queue(shop))
	require.Equal(t, first.id, second.blockedBy())
	require.True(t, first.queue(shop))
	require.False(t, second.takes())
}

func TestAWorkerThatLostItsLeaseCanWriteNothing(t *testing.T) {
	r := newRig(t)
	j := r.accept("ann", events.ImportOptions{})
	require.True(t, j.queue(shop))
	due, err := r.Due(r.ctx, store.ImportWork, 10)
	require.NoError(t, err)
	require.Empty(t, due)

	require.NoError(t, r.VoidLeases(r.ctx, store.ImportWork))
	due, err = r.Due(r.ctx, store.ImportWork, 10)
	require.NoError(t, err)
	next, err := r.Claim(r.ctx, due[0])
	require.NoError(t, err)
	_, err = r.Claim(r.ctx, due[0])
	require.ErrorIs(t, err, store.ErrMovedOn)
	require.ErrorIs(t, r.StartStaging(r.ctx, j.lease, model.Result{}, 1), store.ErrMovedOn)
	require.ErrorIs(t, r.Fail(r.ctx, j.lease, model.Message{Text: "stale"}), store.ErrMovedOn)
	require.NoError(t, r.StartStaging(r.ctx, next, model.Result{}, 1))
}

func TestAOnceKeyRecordsOneImport(t *testing.T) {
	r := newRig(t)
	accept := func(key ...string) string {
		imp, err := r.Accept(r.ctx, &model.Import{ID: uuid.NewString(), Kind: events.KindEvent}, key...)
		require.NoError(t, err)
		return imp.ID
	}
	first := accept("a", "bc")
	require.Equal(t, first, accept("a", "bc"))
	require.NotEqual(t, first, accept("ab", "c"))
	require.NotEqual(t, first, accept("a", "BC"))
	require.Equal(t, 3, r.count("imports"))
}

func TestAnEditNamesTheImportThatHoldsItsNamespace(t *testing.T) {
	r := newRig(t)
	j := r.staging(1, events.ImportOptions{}, shop)
	require.Equal(t, &model.QueueError{ImportID: j.id, Operator: "ann", Held: true}, r.edit(shop, "edited"))
	require.NoError(t, r.Cancel(r.ctx, j.seq, bob))
	j.sweep()
	require.NoError(t, r.edit(shop, "edited"))
	require.Equal(t, map[string]string{"k": "edited"}, r.values(shop))
	require.Equal(t, 1, r.announced())
}
