package ingest

import (
	"context"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
)

// warnOfReach makes a preview that changes a shared layer say how many apps that reaches. It names none, so it needs no grant on them.
func (a *attempt) warnOfReach(ctx context.Context, table *plan.Table) error {
	layers := table.ChangedSharedLayers()
	if !a.imp.Options.DryRun || len(layers) == 0 {
		return nil
	}
	var published []model.Name
	for after := (model.Name{}); ; after = published[len(published)-1] {
		page, err := a.Store.Namespaces(ctx, after, 1000)
		if err != nil {
			return err
		}
		if len(page) == 0 {
			table.WarnOfReach(layers, published)
			return nil
		}
		for _, ns := range page {
			published = append(published, ns.Name)
		}
	}
}
