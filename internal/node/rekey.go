package node

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/sluice/sluice/internal/sealing"
	"github.com/sluice/sluice/internal/settings"
)

// Rekey runs `sluice rekey` on an installation. It does not take the data folder, so it works beside a running server.
func Rekey(ctx context.Context, s settings.Settings, log *slog.Logger) (sealing.Result, error) {
	if err := s.Validate(); err != nil {
		return sealing.Result{}, err
	}
	n := &Node{Settings: s, Log: log, Metrics: prometheus.NewRegistry()}
	defer n.Close()
	open := n.openProduction
	if s.Embedded() {
		open = n.visitFolder
	}
	if err := open(ctx); err != nil {
		return sealing.Result{}, err
	}
	if n.Store == nil {
		return sealing.Result{}, fmt.Errorf("the data folder %s has no database; set SLUICE_DATA_DIR, "+
			"or run this with the services' settings (SLUICE_MYSQL_DSN and SLUICE_KAFKA_BROKERS)", s.DataDir)
	}
	return sealing.Rekey{Store: n.Store, Blobs: n.Blobs, Masters: s.Secrets, Migrate: n.Migrate}.Run(ctx)
}
