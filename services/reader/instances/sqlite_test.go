//go:build !stack

package instances

import (
	"path/filepath"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/store/db"
)

// newDatabase makes an empty database. The build tag stack puts MySQL in SQLite's place, under the same tests.
func newDatabase(t *testing.T) (d *db.DB, driver, dsn string) {
	path := filepath.Join(t.TempDir(), "sluice.db")
	d, err := db.OpenSQLite(path, prometheus.NewRegistry())
	require.NoError(t, err)
	return d, "sqlite", path
}
