package node

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store"
)

// auditRecover is the action of a recovery's audit record.
const auditRecover model.AuditAction = "recover"

// Recover runs `sluice recover` on an installation. It does not take the data folder, so it works beside a running server.
func Recover(ctx context.Context, s settings.Settings, log *slog.Logger) (store.Recovery, error) {
	if err := s.Validate(); err != nil {
		return store.Recovery{}, err
	}
	n := &Node{Settings: s, Log: log, Metrics: prometheus.NewRegistry()}
	defer n.Close()
	open := n.openProduction
	if s.Embedded() {
		open = n.visitFolder
	}
	if err := open(ctx); err != nil {
		return store.Recovery{}, err
	}
	if n.Store == nil {
		return store.Recovery{}, fmt.Errorf("the data folder %s has no database; restore it first, set SLUICE_DATA_DIR, "+
			"or run this with the services' settings (SLUICE_MYSQL_DSN and SLUICE_KAFKA_BROKERS)", s.DataDir)
	}
	// The backup may be older than this binary.
	if err := n.Migrate(ctx); err != nil {
		return store.Recovery{}, fmt.Errorf("prepare the database: %w; `sluice doctor` may name the fix", err)
	}
	done, err := n.Store.Recover(ctx, uuid.NewString())
	if err == nil {
		err = n.Store.Audit(ctx, model.AuditRecord{Action: auditRecover, Revision: done.Revision, Ref: done.ID})
	}
	if err != nil {
		return done, fmt.Errorf("%w; remove the cause, then run `sluice recover` again", err)
	}
	return done, nil
}
