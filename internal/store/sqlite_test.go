//go:build !stack

package store

import (
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
)

// newDatabase makes an empty database and returns a way to open it. The build tag
// stack puts MySQL in SQLite's place, under the same tests.
func newDatabase(t *testing.T) func() (*Store, error) {
	path := filepath.Join(t.TempDir(), "sluice.db")
	return func() (*Store, error) {
		return OpenSQLite(path, terse{}, slog.New(slog.DiscardHandler), prometheus.NewRegistry())
	}
}

const refuseBadKeys = `CREATE TRIGGER refuse BEFORE INSERT ON versions WHEN NEW.k = 'bad'
	BEGIN SELECT RAISE(ABORT, 'no'); END`
