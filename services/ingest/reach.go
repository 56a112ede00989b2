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
	err := a.Store.EachNamespace(ctx, "", func(ns model.Namespace) error {
		published = append(published, ns.Name)
		return nil
	})
	table.WarnOfReach(layers, published)
	return err
}
