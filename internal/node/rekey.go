package node

import (
	"context"
	"log/slog"

	"github.com/sluice/sluice/internal/secret/sealing"
	"github.com/sluice/sluice/internal/settings"
)

// Rekey runs `sluice rekey` on an installation.
func Rekey(ctx context.Context, s settings.Settings, log *slog.Logger) (sealing.Result, error) {
	n, err := visit(ctx, s, log)
	if err != nil {
		return sealing.Result{}, err
	}
	defer n.Close()
	return sealing.Rekey{Store: n.Store, Blobs: n.Blobs, Masters: s.Secrets, Migrate: n.Migrate}.Run(ctx)
}
