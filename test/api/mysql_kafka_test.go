//go:build stack

package api

import (
	"context"
	"database/sql"
	"fmt"
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/wait"
)

func (r *rig) db() *sql.DB {
	db := must(sql.Open("mysql", r.Settings.MySQLDSN))(r.t)
	r.t.Cleanup(func() { _ = db.Close() })
	return db
}

func (r *rig) count(db *sql.DB, from string) (n int) {
	require.NoError(r.t, db.QueryRow("SELECT COUNT(*) FROM "+from).Scan(&n))
	return n
}

func TestABatchThatFailsForGood(t *testing.T) {
	r := start(t)
	db, changes := r.db(), follow[events.ConfigChanged](r, bus.ConfigChanged)
	must(db.Exec(`CREATE TRIGGER refuse BEFORE INSERT ON versions FOR EACH ROW
		IF NEW.value = 'poison' THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'poison'; END IF`))(t)
	file := header + manyRows("a", 500, "x") + manyRows("b", 500, "poison") + manyRows("c", 500, "x")

	atomic := r.Import(file, options{})
	require.Equal(t, events.Failed, atomic.Status)
	require.Equal(t, events.Counts{Total: 1500, NotApplied: 1000, Failed: 500}, atomic.Counts)
	require.Zero(t, r.count(db, "versions"))
	require.NotContains(t, fmt.Sprint(atomic), "poison")

	partial := r.Import(file, options{Partial: true})
	require.Equal(t, events.Partial, partial.Status)
	require.Equal(t, events.Counts{Total: 1500, Added: 1000, Failed: 500}, partial.Counts)
	require.Len(t, must(r.Admin.Errors(r.ctx, partial.ID, client.Paging{Limit: 1000}))(t).Items, 500)
	require.Nil(t, r.values("b", "prod"))

	must(db.Exec("DROP TRIGGER refuse"))(t)
	retry := r.settle(r.Admin.Retry(r.ctx, partial.ID, client.FollowUp{}))
	require.Equal(t, events.Counts{Total: 500, Added: 500}, retry.Counts)
	require.Equal(t, 1500, r.count(db, "config_item"))
	announced := map[string]string{}
	for _, e := range changes.await(3) {
		announced[e.data.App] += e.data.ImportID
	}
	require.Equal(t, map[string]string{"a": partial.ID, "b": retry.ID, "c": partial.ID}, announced)
}

func TestAHeldLockOnlyDelaysABatch(t *testing.T) {
	r := start(t)
	db := r.db()
	r.set("shop", "prod", "first", "1")
	holder := must(db.BeginTx(r.ctx, nil))(t)
	must(holder.Exec("INSERT INTO versions SELECT id, 2, 'key.000600', '', '', 0, 0, 0, 0, 0, 0, '' FROM namespaces"))(t)
	imp := must(r.Admin.Import(r.ctx, upload(header+manyRows("shop", 1500, "x"), options{})))(t)
	wait.Until(t, "the wait for the lock has timed out", func() bool {
		for _, family := range must(r.Metrics.Gather())(t) {
			for _, m := range family.Metric {
				if family.GetName() == "sluice_retries_total" && m.Label[0].GetValue() == "lock_wait" {
					return m.Counter.GetValue() > 0
				}
			}
		}
		return false
	})
	require.Equal(t, events.Running, must(r.Admin.GetImport(r.ctx, imp.ID, 0))(t).Status)
	require.NoError(t, holder.Rollback())
	require.Equal(t, events.Counts{Total: 1500, Added: 1500}, r.settle(imp, nil).Counts)
}

func TestEveryBatchDeliveredAgainChangesNothing(t *testing.T) {
	r := start(t, func(s *settings.Settings) { s.Import.BatchRows, s.Applier.RowsPerSecond = 50, 1000 })
	db := r.db()
	ctx, stop := context.WithCancel(r.ctx)
	defer stop()
	batches := must(r.Bus.Subscriber("echo").Subscribe(ctx, bus.ImportBatches))(t)
	imp := must(r.Admin.Import(r.ctx, upload(header+manyRows("shop", 2000, "x"), options{})))(t)
	seen := map[string]*message.Message{}
	for len(seen) < 40 { // once while the import runs
		m := <-batches
		if id := m.Metadata["ce_id"]; seen[id] == nil {
			seen[id] = m.Copy()
			require.NoError(t, r.Bus.Publish(bus.ImportBatches, m.Copy()))
		}
		m.Ack()
	}
	stop()
	require.Equal(t, events.Counts{Total: 2000, Added: 2000}, r.settle(imp, nil).Counts)
	for _, m := range seen { // and once after it is published
		require.NoError(t, r.Bus.Publish(bus.ImportBatches, m))
	}
	require.Equal(t, 2000, r.Import(header+manyRows("shop", 2000, "y"), options{}).Counts.Updated)
	require.Equal(t, 4000, r.count(db, "versions"))
	require.Equal(t, 2, r.count(db, "revisions"))
}

func TestACacheFollowsKafka(t *testing.T) {
	r := start(t)
	r.writeRevision(1)
	cache := r.checkedCache(client.CacheConfig{Refresh: time.Hour})
	r.background(func(ctx context.Context) {
		cache.FollowKafka(ctx, client.Kafka{Brokers: r.Settings.Kafka.Brokers, Topic: r.Settings.Kafka.TopicPrefix + bus.ConfigChanged})
	})
	for n := 2; n <= 15; n++ {
		r.writeRevision(n)
		r.awaitRevision(cache, int64(n))
	}
}
