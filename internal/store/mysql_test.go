//go:build stack

package store_test

import (
	"log/slog"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/test/stacktest"
)

func newDatabase(t *testing.T) *db.DB { return openMySQL(t, stacktest.MySQL(t), 8) }

func openMySQL(t *testing.T, dsn string, connections int) *db.DB {
	d, err := db.OpenMySQL(dsn, connections, slog.New(slog.DiscardHandler), prometheus.NewRegistry())
	require.NoError(t, err)
	return d
}

const refuseBadKeys = `CREATE TRIGGER refuse BEFORE INSERT ON versions FOR EACH ROW
	IF NEW.k = 'bad' THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'no'; END IF`
