//go:build stack

package instances

import (
	"log/slog"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/test/stacktest"
)

func newDatabase(t *testing.T) (s *store.Store, driver, dsn string) {
	dsn = stacktest.MySQL(t)
	s, err := store.OpenMySQL(dsn, 4, view.Reporter{}, slog.New(slog.DiscardHandler), prometheus.NewRegistry())
	require.NoError(t, err)
	return s, "mysql", dsn
}
