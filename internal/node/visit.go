package node

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/sluice/sluice/internal/settings"
)

// visit opens an installation that exists. It does not take the data folder, so it works beside a running server.
func visit(ctx context.Context, s settings.Settings, log *slog.Logger) (*Node, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	n := &Node{Settings: s, Log: log, Metrics: prometheus.NewRegistry()}
	open := n.openProduction
	if s.Embedded() {
		open = n.visitFolder
	}
	err := open(ctx)
	if err == nil && n.Store == nil {
		err = fmt.Errorf("the data folder %s has no database; set SLUICE_DATA_DIR, "+
			"or run this with the services' settings (SLUICE_MYSQL_DSN and SLUICE_KAFKA_BROKERS)", s.DataDir)
	}
	if err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}
