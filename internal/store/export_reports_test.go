//go:build stack

package store

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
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
	require.NoError(t, r.exec(r.ctx, "INSERT INTO revisions SELECT ns, rev, '', '', 0 FROM versions"))
	require.NoError(t, r.exec(r.ctx, "UPDATE namespaces SET revision = ?", versions))

	for want, report := range map[int]func(Audience) (string, []any){1: r.ItemsQuery, versions: r.ChangesQuery} {
		// A transaction keeps to one session, whose counters these are.
		require.NoError(t, r.write(r.ctx, "test", func(x *tx) error {
			reads := func() (sum int) {
				type counter struct {
					name  string
					value int
				}
				counters, err := list(r.ctx, x.conn, func(c *counter) []any { return []any{&c.name, &c.value} }, "SHOW SESSION STATUS LIKE 'Handler_read%'")
				require.NoError(t, err)
				for _, c := range counters {
					sum += c.value
				}
				return sum
			}
			before := reads()
			query, args := report(Audience{Readable: []model.Name{{App: "*", Env: "*"}}})
			rows, err := x.db.QueryContext(r.ctx, query, args...)
			require.NoError(t, err)
			defer rows.Close()
			got := 0
			for rows.Next() {
				got++
			}
			require.Equal(t, want, got)
			require.Less(t, reads()-before, 10*versions)
			return rows.Err()
		}))
	}
}
