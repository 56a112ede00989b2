package counter

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
)

var shop = []model.Name{{App: "shop", Env: "prod"}}

// database takes 10 ms to answer with the revision that it had when the statement began.
type database struct{ revision, statements atomic.Int64 }

func start() (*database, *Tracker) {
	db := &database{}
	db.revision.Store(1)
	return db, New(func(context.Context, []model.Name) (map[model.Name]model.Namespace, error) {
		db.statements.Add(1)
		found := map[model.Name]model.Namespace{shop[0]: {Name: shop[0], ID: 1, Revision: db.revision.Load()}}
		time.Sleep(10 * time.Millisecond)
		return found, nil
	}, func(model.Name) {})
}

func after(revision int64) func([]model.Namespace) bool {
	return func(found []model.Namespace) bool { return found[0].Revision > revision }
}

func TestReadsShareAStatementThatStartsAfterThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, tracker := start()
		var reads sync.WaitGroup
		reads.Go(func() { _, _ = tracker.Read(t.Context(), shop) })
		synctest.Wait()
		db.revision.Store(2)
		for range 100 {
			reads.Go(func() {
				reading, err := tracker.Read(t.Context(), shop)
				assert.NoError(t, err)
				assert.EqualValues(t, 2, reading.Namespaces[0].Revision)
			})
		}
		reads.Wait()
		require.EqualValues(t, 2, db.statements.Load())
	})
}

func TestIdleWatchersCostNoStatements(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, tracker := start()
		_, err := tracker.Read(t.Context(), shop)
		require.NoError(t, err)
		var watchers sync.WaitGroup
		for i := range 100 {
			watchers.Go(func() {
				time.Sleep(time.Duration(i) * 20 * time.Millisecond)
				for range 3 {
					_, err := tracker.Wait(t.Context(), shop, 3*time.Second, nil, after(1))
					assert.NoError(t, err)
				}
			})
		}
		for range 12 {
			require.NoError(t, tracker.Poll(t.Context()))
			time.Sleep(time.Second)
		}
		watchers.Wait()
		require.EqualValues(t, 1+12, db.statements.Load())
	})
}

func TestAWatcherHearsOfAChange(t *testing.T) {
	for name, tell := range map[string]func(*Tracker){
		"by an event": func(tracker *Tracker) { tracker.Invalidate(shop[0]) },
		"by a commit": (*Tracker).InvalidateAll,
		"by the poll": func(tracker *Tracker) { _ = tracker.Poll(context.Background()) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				db, tracker := start()
				time.AfterFunc(time.Second, func() { db.revision.Store(2); tell(tracker) })
				began := time.Now()
				reading, err := tracker.Wait(t.Context(), shop, time.Minute, nil, after(1))
				require.NoError(t, err)
				require.EqualValues(t, 2, reading.Namespaces[0].Revision)
				require.Less(t, time.Since(began), time.Minute, "by the bubble's clock")
			})
		})
	}
}
