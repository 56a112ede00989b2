package source

import (
	"context"
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/pkg/events"
)

// readsHeldRows reports whether an import is being planned again, and made its rows from values that may have changed since.
// Any other source gives the same rows each time, but for a retirement, which only deletes.
func readsHeldRows(imp *model.Import) bool {
	switch Of(imp.Input).(type) {
	case Promotion, Restoration, Replacement:
		return imp.Held != nil
	}
	return false
}

// readHeld adds the rows of the plan that the import's author saw.
func readHeld(ctx context.Context, r *reading) error {
	previewed := *r.imp
	previewed.Plan, previewed.Status = r.imp.Held.Plan, events.Previewed
	return r.addUnapplied(ctx, &previewed, func(*model.Change, *plan.Row) {})
}

// CarryOver completes the result of an import that was planned from held rows. Those leave out the rows that changed nothing,
// and what the source warned of.
func CarryOver(imp *model.Import) {
	if !readsHeldRows(imp) {
		return
	}
	held := imp.Held
	imp.Counts.Unchanged += held.Counts.Unchanged
	imp.Counts.Skipped += held.Counts.Skipped
	imp.Counts.Total += held.Counts.Unchanged + held.Counts.Skipped
	for _, warning := range held.Warnings {
		isSaid := func(m model.Message) bool { return m.Code == warning.Code }
		if warning.Code != "needs_approval" && !slices.ContainsFunc(imp.Messages, isSaid) {
			imp.Warn(warning)
		}
	}
}
