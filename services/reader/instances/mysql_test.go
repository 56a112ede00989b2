//go:build stack

package instances

import (
	"log/slog"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/test/stacktest"
)

func newDatabase(t *testing.T) (d *db.DB, driver, dsn string) {
	dsn = stacktest.MySQL(t)
	d, err := db.OpenMySQL(dsn, 4, slog.New(slog.DiscardHandler), prometheus.NewRegistry())
	require.NoError(t, err)
	return d, "mysql", dsn
}
