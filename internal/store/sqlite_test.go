//go:build !stack

package store_test

import (
	"path/filepath"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/store/db"
)

// newDatabase opens an empty database. The build tag stack puts MySQL in SQLite's place, under the same tests.
func newDatabase(t *testing.T) *db.DB {
	d, err := db.OpenSQLite(filepath.Join(t.TempDir(), "sluice.db"), prometheus.NewRegistry())
	require.NoError(t, err)
	return d
}

const refuseBadKeys = `CREATE TRIGGER refuse BEFORE INSERT ON versions WHEN NEW.k = 'bad'
	BEGIN SELECT RAISE(ABORT, 'no'); END`
