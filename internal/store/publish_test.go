package store_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

func TestNothingShowsOrIsAnnouncedUntilEveryBatchIsStaged(t *testing.T) {
	r := newRig(t)
	r.publishItems(shop, kv("a", "old"))
	j := r.staging(2, events.ImportOptions{}, shop, bank, model.Name{App: "idle", Env: "prod"})
	require.NoError(t, j.stage(1, shop, kv("a", "new")))
	require.False(t, j.advance())
	require.NoError(t, j.stage(0, bank, kv("b", "new")))
	require.Equal(t, map[string]string{"a": "old"}, r.values(shop))
	require.Nil(t, r.values(bank))
	require.Equal(t, 1, r.count("config_item WHERE value = 'old'"))
	require.Zero(t, r.count("config_item WHERE value = 'new'"))
	require.Equal(t, 1, r.announced())

	require.True(t, j.advance())
	require.False(t, j.advance())
	require.Equal(t, map[string]string{"a": "new"}, r.values(shop))
	require.Equal(t, map[string]string{"b": "new"}, r.values(bank))
	require.Equal(t, 2, r.count("config_item WHERE value = 'new'"))
	require.Equal(t, 3, r.announced(), "a namespace that staged nothing gets no revision")
	require.Equal(t, events.Success, j.record().Status)
	require.Zero(t, r.count("namespaces WHERE holder IS NOT NULL"))
}

func TestTheOutboxHasNoticesOnlyOnceAnImportIsPublished(t *testing.T) {
	r := newRig(t)
	waiting := func() []string {
		topics, err := r.WaitingTopics(r.ctx)
		require.NoError(t, err)
		return topics
	}
	j := r.staging(1, events.ImportOptions{}, shop)
	require.NoError(t, j.stage(0, shop, kv("a", "1")))
	require.Empty(t, waiting())
	require.True(t, j.advance())
	require.ElementsMatch(t, []string{events.TopicConfigChanged, events.TopicImportCompleted}, waiting())
}

func TestABatchIsStagedOnceHoweverOftenItComes(t *testing.T) {
	r := newRig(t)
	j := r.staging(1, events.ImportOptions{}, shop)
	rows := j.rows(shop, kv("a", "1"))
	var staged atomic.Int32
	var copies sync.WaitGroup
	for range 6 {
		copies.Go(func() {
			if err := r.Stage(r.ctx, j.batch(0), rows); err == nil {
				staged.Add(1)
			} else {
				assert.ErrorIs(t, err, store.ErrMovedOn)
			}
		})
	}
	copies.Wait()
	require.EqualValues(t, 1, staged.Load())
	require.True(t, j.advance())
	require.ErrorIs(t, r.Stage(r.ctx, j.batch(0), rows), store.ErrMovedOn)
	require.Equal(t, 1, r.count("versions"))
}

func TestABatchOfAnotherDatabaseIsIgnored(t *testing.T) {
	r := newRig(t)
	j := r.staging(1, events.ImportOptions{}, shop)
	require.ErrorIs(t, r.Stage(r.ctx, model.BatchID{ImportID: "same-seq-other-id", ImportSeq: j.seq}, j.rows(shop, kv("a", "1"))), store.ErrMovedOn)
	require.Zero(t, r.count("versions"))
}

func TestACancelledImportIsSweptAndItsStaleWorkersChangeNothing(t *testing.T) {
	r := newRig(t)
	var many []model.Item
	for i := range 2*store.SweepRows + 1 {
		many = append(many, kv(fmt.Sprint("k", i), "x"))
	}
	cancelled := r.staging(3, events.ImportOptions{}, shop, bank)
	require.NoError(t, cancelled.stage(0, shop, many...))
	require.NoError(t, cancelled.stage(1, bank, kv("b", "x")))
	require.NoError(t, r.Cancel(r.ctx, cancelled.seq, bob))
	require.ErrorIs(t, cancelled.stage(2, shop, kv("late", "x")), store.ErrMovedOn)
	require.False(t, cancelled.advance())
	require.GreaterOrEqual(t, cancelled.sweep(), 4, "each transaction deletes at most a batch")
	require.Zero(t, r.count("versions"))
	require.Zero(t, r.announced())
	require.Equal(t, events.Cancelled, cancelled.record().Status)
	require.Equal(t, events.Counts{Total: 3, NotApplied: 3}, cancelled.record().Counts)

	require.EqualValues(t, 1, r.publishItems(shop, kv("a", "1")).Revision, "the swept revision is used again")
	cancelled.sweep()
	require.ErrorIs(t, cancelled.stage(2, shop, kv("late", "x")), store.ErrMovedOn)
	require.Equal(t, map[string]string{"a": "1"}, r.values(shop))
}

func TestARefusedBatch(t *testing.T) {
	for name, c := range map[string]struct {
		partial bool
		status  events.Status
		counts  events.Counts
		values  map[string]string
	}{
		"fails an atomic import": {false, events.Failed, events.Counts{Total: 2, NotApplied: 1, Failed: 1}, nil},
		"leaves a partial one":   {true, events.Partial, events.Counts{Total: 2, Added: 1, Failed: 1}, map[string]string{"good": "1"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			require.NoError(t, r.DB.Exec(r.ctx, refuseBadKeys))
			j := r.staging(2, events.ImportOptions{Partial: c.partial}, shop, bank)
			require.NoError(t, j.stage(0, shop, kv("good", "1")))
			reason := db.Refused(j.stage(1, bank, kv("also", "1"), kv("bad", "1")))
			require.Contains(t, reason, "trigger")
			require.NoError(t, r.FailBatch(r.ctx, j.batch(1), store.Failure{Reason: reason, Counts: events.Counts{Total: 1, Added: 1}}))
			require.Equal(t, c.partial, j.advance())
			j.sweep()
			require.Equal(t, c.status, j.record().Status)
			require.Equal(t, c.counts, j.record().Counts)
			require.Equal(t, c.values, r.values(shop))
			require.Equal(t, len(c.values), r.count("versions"))
			require.Equal(t, len(c.values), r.announced())
		})
	}
}

func TestTheOutboxKeepsNoticesUntilTheyAreSent(t *testing.T) {
	r := newRig(t)
	r.publishItems(shop, kv("a", "1"))
	r.publishItems(shop, kv("a", "2"))
	notices, err := r.Outbox(r.ctx, 10)
	require.NoError(t, err)
	var seen []string
	for _, n := range notices {
		seen = append(seen, fmt.Sprint(n.Topic, n.Namespace.Revision))
	}
	require.Equal(t, []string{"config-changed1", "import-completed0", "config-changed2", "import-completed0"}, seen)
	require.NoError(t, r.Sent(r.ctx, []int64{notices[1].ID, notices[2].ID}))
	left, err := r.Outbox(r.ctx, 10)
	require.NoError(t, err)
	require.Equal(t, []store.Notice{notices[0], notices[3]}, left)
}
