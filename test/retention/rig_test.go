package retention_test

import (
	"database/sql"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/services/ingest/retention"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

const day = 24 * time.Hour

// rig is a running node whose data can be made to look older.
type rig struct {
	*nodetest.Node
	t     *testing.T
	db    *sql.DB
	blobs string
}

func start(t *testing.T, options ...nodetest.Option) *rig {
	t.Parallel()
	r := &rig{t: t, blobs: t.TempDir()}
	options = append(options, func(s *settings.Settings) { s.BlobURL = "file://" + r.blobs })
	r.Node = nodetest.Start(t, append(engine(t), options...)...)
	dsn, file, err := r.Store.DB.Location(t.Context())
	require.NoError(t, err)
	if dsn != "" {
		r.db, err = sql.Open("mysql", dsn)
	} else {
		r.db, err = sql.Open("sqlite", "file:"+file+"?_pragma=busy_timeout(10000)")
	}
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, r.db.Close()) })
	// The node's own first pass must not take what a test expects its pass to.
	wait.Until(t, "the first pass is over", func() bool {
		return r.count("duties WHERE name = 'retention' AND epoch > attempts AND attempts > 0 AND due_at > 0") == 1
	})
	return r
}

func (r *rig) exec(query string, args ...any) {
	_, err := r.db.ExecContext(r.t.Context(), query, args...)
	require.NoError(r.t, err)
}

func (r *rig) count(from string) (n int) {
	require.NoError(r.t, r.db.QueryRowContext(r.t.Context(), "SELECT COUNT(*) FROM "+from).Scan(&n))
	return n
}

// age moves everything that has happened so far into the past.
func (r *rig) age(by time.Duration) {
	for _, key := range r.keys() {
		path := filepath.Join(r.blobs, key)
		info, err := os.Stat(path)
		require.NoError(r.t, err)
		require.NoError(r.t, os.Chtimes(path, time.Time{}, info.ModTime().Add(-by)))
	}
	r.exec("UPDATE imports SET finished_at = finished_at - ?", by.Milliseconds())
	r.exec("UPDATE tasks SET finished_at = finished_at - ?", by.Milliseconds())
	r.exec("UPDATE revisions SET created_at = created_at - ?", by.Milliseconds())
}

func (r *rig) keys() (keys []string) {
	require.NoError(r.t, fs.WalkDir(os.DirFS(r.blobs), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			keys = append(keys, path)
		}
		return err
	}))
	return keys
}

func (r *rig) put(key string) {
	require.NoError(r.t, r.Blobs.WriteAll(r.t.Context(), key, []byte("x"), nil))
}

func (r *rig) service(ages settings.Retention) *retention.Service {
	return retention.New(retention.Config{Retention: ages, Store: r.Store, Blobs: r.Blobs, Log: r.Log, Metrics: prometheus.NewRegistry()})
}

func (r *rig) pass(ages settings.Retention) map[string]int64 {
	removed, err := r.service(ages).Pass(r.t.Context())
	require.NoError(r.t, err)
	return removed
}

func (r *rig) awaitEvents() {
	wait.Until(r.t, "every event is sent", func() bool { return r.count("outbox") == 0 })
}
