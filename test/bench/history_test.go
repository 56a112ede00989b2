//go:build bench

package bench

import (
	"context"
	"database/sql"
	"flag"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

var rewrites = flag.Int("rewrites", 300, "times that every key is rewritten, in the measurement of history")

const historyKeys = 1000

func TestReadsAfterManyRewrites(t *testing.T) {
	quiet := func(s *settings.Settings) { s.LogLevel = slog.LevelError }
	t.Run("MySQL", func(t *testing.T) {
		n := nodetest.Start(t, nodetest.OnStack(t), quiet)
		measureHistory(t, "MySQL", n, "mysql", n.Settings.MySQLDSN)
	})
	t.Run("SQLite", func(t *testing.T) {
		n := nodetest.Start(t, quiet)
		measureHistory(t, "SQLite", n, "sqlite", filepath.Join(n.Settings.DataDir, "sluice.db"))
	})
}

func measureHistory(t *testing.T, engine string, n *nodetest.Node, driver, dsn string) {
	ctx := t.Context()
	db, err := sql.Open(driver, dsn)
	require.NoError(t, err)
	defer db.Close()
	for edition := range *rewrites + 1 {
		rewrite(t, n, "old", edition)
	}
	rewrite(t, n, "new", *rewrites)
	awaitHeads(t, n)

	reads := []struct {
		name string
		read func(app string)
	}{
		{"a read from the database", func(app string) { readFromStore(t, n, app) }},
		{"an export", func(app string) { exportItems(t, n, app) }},
		{"a namespace from config_item", func(app string) {
			require.Equal(t, historyKeys, countRows(ctx, t, db, "app = '"+app+"' AND env = 'prod'"))
		}},
		{"one key from config_item", func(app string) {
			require.Equal(t, 1, countRows(ctx, t, db, "app = '"+app+"' AND env = 'prod' AND config_key = 'key.0500'"))
		}},
	}
	s := newSamples(t)
	for _, r := range reads {
		name := engine + ", " + r.name
		for range 31 {
			for _, app := range []string{"new", "old"} {
				took := timed(func() { r.read(app) })
				s.add(name+", "+app, took.Seconds()*1000, "ms")
			}
		}
		atMost(fmt.Sprintf("%s after %d rewrites, against a new namespace", name, *rewrites), s.ratio(name+", old", name+", new"), 1.5)
	}
}

func rewrite(t *testing.T, n *nodetest.Node, app string, edition int) {
	var file strings.Builder
	file.WriteString("app,env,key,value\n")
	for key := range historyKeys {
		fmt.Fprintf(&file, "%s,prod,key.%04d,https://host-%04d.internal.example:8443/edition/%d\n", app, key, key, edition)
	}
	require.Equal(t, historyKeys, n.Import(file.String(), events.ImportOptions{}).Counts.Changed())
}

func awaitHeads(t *testing.T, n *nodetest.Node) {
	wait.Until(t, "the heads are written", func() bool {
		trailing, err := n.Store.TrailingWatermarks(t.Context(), 0, 1)
		return err == nil && len(trailing) == 0
	})
}

// readFromStore goes around the reader, which would answer from memory.
func readFromStore(t *testing.T, n *nodetest.Node, app string) {
	ns, err := n.Store.Namespace(t.Context(), model.Name{App: app, Env: "prod"})
	require.NoError(t, err)
	items := 0
	require.NoError(t, n.Store.Items(t.Context(), *ns, "", func(*model.PublishedItem) bool {
		items++
		return true
	}))
	require.Equal(t, historyKeys, items)
}

func countRows(ctx context.Context, t *testing.T, db *sql.DB, where string) (count int) {
	rows, err := db.QueryContext(ctx, "SELECT * FROM config_item WHERE "+where)
	require.NoError(t, err)
	defer rows.Close()
	for rows.Next() {
		count++
	}
	require.NoError(t, rows.Err())
	return count
}

func exportItems(t *testing.T, n *nodetest.Node, app string) {
	request := events.ExportRequest{ReportCode: "CONFIG_ITEMS", Format: "csv", Async: new(false), Filters: map[string]any{"app": app}}
	var file strings.Builder
	_, err := n.Admin.Export(t.Context(), request, &file)
	require.NoError(t, err)
	require.Equal(t, historyKeys+1, strings.Count(file.String(), "\n"))
}

// Heads are written after the publish, so what a large import pays for them is work in the background.
func TestHeadsAfterALargeImport(t *testing.T) {
	n := nodetest.Start(t, nodetest.OnStack(t))
	s := newSamples(t)
	for edition, name := range []string{"into new namespaces", "rewritten once", "rewritten twice"} {
		file := table{app: "app", rows: *largeRows, edition: uint64(edition)}.csv(t)
		name = fmt.Sprintf("%d rows %s", *largeRows, name)
		s.time(name+": the import", timed(func() { upload(t, n.Admin, file, *largeRows) }))
		s.time(name+": its heads, afterwards", timed(func() { awaitHeads(t, n) }))
	}
}
