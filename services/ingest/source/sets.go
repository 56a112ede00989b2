package source

import (
	"cmp"
	"context"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
)

// preparePruning tells the table which namespaces to leave alone, given those that skipped files may be for.
// If the import has a set, it also adds the namespaces that the set no longer holds.
func (r *reading) preparePruning(ctx context.Context, skipped map[model.Name]bool) (err error) {
	var others map[model.Name]bool
	r.table.Unpruned = func(name model.Name) plan.Protection {
		switch {
		case others[name]:
			return plan.ByAnotherSet
		case skipped[name], skipped[model.Name{App: name.App}]:
			return plan.BySkippedFile
		}
		return plan.Unprotected
	}
	o := r.table.Options
	if o.Set == "" {
		return nil
	}
	if others, err = r.Store.HeldByOthers(ctx, o.Set); err != nil {
		return err
	}
	held, err := r.Store.HeldBy(ctx, o.Set)
	if err != nil {
		return err
	}
	for _, ns := range held {
		// With --app or --env, the import speaks only for those.
		isChosen := ns.App == cmp.Or(model.Canonical(o.App), ns.App) && ns.Env == cmp.Or(model.Canonical(o.Env), ns.Env)
		if !isChosen || r.table.HasRowsIn(ns.Name) || !r.table.Operator.Can(auth.Read, ns.App, ns.Env) {
			continue
		}
		if err := r.needWritable(ctx, ns.Name); err != nil {
			return err
		}
		if err := r.table.Drop(ns.Name); err != nil {
			return err
		}
	}
	return nil
}
