//go:build !stack

package instances

import (
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/view"
)

// newDatabase makes an empty database. The build tag stack puts MySQL in SQLite's place, under the same tests.
func newDatabase(t *testing.T) (s *store.Store, driver, dsn string) {
	path := filepath.Join(t.TempDir(), "sluice.db")
	s, err := store.OpenSQLite(path, view.Reporter{}, slog.New(slog.DiscardHandler), prometheus.NewRegistry())
	require.NoError(t, err)
	return s, "sqlite", path
}
