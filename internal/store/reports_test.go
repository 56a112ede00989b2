//go:build stack

package store_test

import (
	"database/sql"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/internal/store/reports"
	"github.com/sluice/sluice/pkg/events"
)

func TestReportsReadALongHistoryOnce(t *testing.T) {
	const versions = 300
	r := newRig(t)
	j := r.staging(1, events.ImportOptions{}, shop)
	first := j.rows(shop, model.Item{Key: "k"})[0]
	var history []model.Staged
	for before := range int64(versions) {
		history = append(history, model.Staged{NamespaceID: first.NamespaceID, Item: model.Item{Key: "k", Version: before + 1}, Replaces: before})
	}
	require.NoError(t, r.Stage(r.ctx, j.batch(0), history))
	require.NoError(t, r.DB.Exec(r.ctx, "INSERT INTO revisions SELECT ns, rev, '', '', 0 FROM versions"))
	require.NoError(t, r.DB.Exec(r.ctx, "UPDATE namespaces SET revision = ?", versions))

	for want, report := range map[int]func(store.Audience) *db.Statement{1: reports.Items, versions: reports.Changes} {
		// A transaction keeps to one session, whose counters these are.
		require.NoError(t, r.DB.Write(r.ctx, "test", func(x *db.Tx) error {
			reads := func() (sum int) {
				type counter struct {
					name  string
					value int
				}
				counters, err := db.List(r.ctx, x.Conn, func(c *counter) []any { return []any{&c.name, &c.value} }, "SHOW SESSION STATUS LIKE 'Handler_read%'")
				require.NoError(t, err)
				for _, c := range counters {
					sum += c.value
				}
				return sum
			}
			before := reads()
			q, got := report(store.Everyone), 0
			require.NoError(t, x.Each(r.ctx, func(*sql.Rows) error { got++; return nil }, q.Text(), q.Args...))
			require.Equal(t, want, got)
			require.Less(t, reads()-before, 10*versions)
			return nil
		}))
	}
}
