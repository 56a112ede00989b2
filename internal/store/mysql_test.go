//go:build stack

package store

import (
	"log/slog"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/sluice/sluice/test/stacktest"
)

func newDatabase(t *testing.T) func() (*Store, error) {
	dsn := stacktest.MySQL(t)
	return func() (*Store, error) {
		return OpenMySQL(dsn, 8, terse{}, slog.New(slog.DiscardHandler), prometheus.NewRegistry())
	}
}

const refuseBadKeys = `CREATE TRIGGER refuse BEFORE INSERT ON versions FOR EACH ROW
	IF NEW.k = 'bad' THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'no'; END IF`
