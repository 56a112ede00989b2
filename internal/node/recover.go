package node

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/google/uuid"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store"
)

// auditRecover is the action of a recovery's audit record.
const auditRecover model.AuditAction = "recover"

// Recover runs `sluice recover` on an installation.
func Recover(ctx context.Context, s settings.Settings, log *slog.Logger) (store.Recovery, error) {
	n, err := visit(ctx, s, log)
	if err != nil {
		return store.Recovery{}, err
	}
	defer n.Close()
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
