package ingest

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/ingest/impact"
	"github.com/sluice/sluice/services/ingest/source"
)

// prepare validates an import, takes its namespaces and plans it. It returns no
// plan if the import has ended or must wait; a waiter keeps no rows, and reads its
// input again when its turn comes.
func (a *attempt) prepare(ctx context.Context) (*batch.File, error) {
	imp := a.imp
	table := &plan.Table{Policy: a.policy, Options: imp.Options, Operator: a.operator, Memory: model.NewAllowance(a.lane.memory)}
	var err error
	if a.lane == a.large {
		if table.Shelf, err = plan.NewShelf(a.sources.SpoolDir); err != nil {
			return nil, err
		}
		defer table.Shelf.Close()
	}
	if err := a.sources.Read(ctx, imp, table); err != nil {
		return nil, err
	}
	imp.Result = model.Result{Counts: table.Counts(), Scoped: table.Scoped()}
	imp.Warn(table.Warnings...)
	var members []model.Member
	if imp.Phase == events.PhaseValidating {
		if members, err = a.bindToLatest(ctx, table); err != nil {
			return nil, err
		}
		// A preview, or an import that cannot publish now, needs no lock.
		mightPass, err := a.mightPass(ctx, members)
		if err != nil {
			return nil, err
		}
		if verdict(imp, 1, table.Denied) == events.Running && mightPass {
			if taken, err := a.enqueue(ctx, members); err != nil || !taken {
				return nil, err
			}
		}
	}
	if imp.Phase == events.PhasePlanning {
		if err := a.bindToHeld(ctx, table); err != nil {
			return nil, err
		}
	}
	if err := a.compare(ctx, table); err != nil {
		return nil, err
	}
	return a.conclude(ctx, table, members)
}

func (a *attempt) compare(ctx context.Context, table *plan.Table) error {
	includes, err := a.Store.Includes(ctx)
	if err != nil {
		return err
	}
	if err := a.markOverrides(ctx, includes, table); err != nil {
		return err
	}
	return table.Compare(ctx, a.Store)
}

// conclude stores the plan of a compared table, and judges it. members are nil if they have been recorded.
func (a *attempt) conclude(ctx context.Context, table *plan.Table, members []model.Member) (*batch.File, error) {
	imp := a.imp
	failures := table.Failures()
	key, file, err := a.writePlan(ctx, imp, a.lease.Epoch, table, failures)
	if err != nil {
		return nil, err
	}
	if imp.Held != nil && (imp.Proposal == nil || imp.Scheduled != nil) {
		if stale, err := a.failIfStale(ctx, file, members); stale || err != nil {
			return nil, err
		}
	}
	effects, err := a.explain(ctx, table)
	if err != nil {
		return nil, err
	}
	imp.Result = resultOf(table)
	source.CarryOver(imp)
	imp.Plan, imp.Errors, imp.Effects = key, view.FirstRowErrors(failures), effects
	if table.Denied {
		a.recordDenied(ctx, imp, a.operator, failures)
		imp.SetError(model.Say("import_denied",
			"{who} may not write to every namespace in this import, so nothing was published", "who", imp.Actor.Name))
	}
	return a.recordPlan(ctx, file, verdict(imp, file.Batches, table.Denied), impact.FootprintOf(table, imp.Retiring), members)
}

// planKey gives each attempt a blob of its own, so that a stale worker cannot overwrite the plan in use.
func planKey(imp *model.Import, epoch int64) string {
	return fmt.Sprintf("%s%s.%d", blobs.Plans, imp.ID, epoch)
}

// writePlan stores a compared table.
func (s *Service) writePlan(ctx context.Context, imp *model.Import, epoch int64, table *plan.Table, failures []plan.PlacedRow) (
	key string, file *batch.File, err error,
) {
	key = planKey(imp, epoch)
	contents := batch.Contents{ImportID: imp.ID, ImportSeq: imp.Seq, Writes: table.Writes, Failures: failures, Fields: table.Fields()}
	file, err = s.plans.Write(ctx, key, contents, s.Import.BatchRows)
	return key, file, err
}

// resultOf returns what a compared table has found.
func resultOf(table *plan.Table) model.Result {
	result := model.Result{Counts: table.Counts(), Scoped: table.Scoped(), Linked: table.Linked, Same: table.SameCount()}
	result.NotCompared = table.NotCompared
	result.Dropped, result.Emptied = table.Dropped()
	result.Warn(table.Warnings...)
	return result
}

// enqueue puts the import in its namespaces' queues, and reports whether it has got them already.
func (a *attempt) enqueue(ctx context.Context, members []model.Member) (taken bool, err error) {
	taken, err = a.Store.Enqueue(ctx, a.lease, a.imp.Result, members, a.Bus.Ping(ctx) == nil)
	if taken && err == nil {
		crash.At(crash.AfterTake)
		a.imp.Phase = events.PhasePlanning
	}
	return taken, err
}

// adoptPreview takes an applied preview's plan for the import's own. Taking the namespaces has shown that they have not moved.
func (a *attempt) adoptPreview(ctx context.Context) (*batch.File, error) {
	file, err := a.plans.Open(ctx, a.imp.Plan)
	if err != nil {
		return nil, err
	}
	if a.imp.Phase == events.PhaseValidating { // an earlier attempt let go of them
		if taken, err := a.enqueue(ctx, nil); err != nil || !taken {
			return nil, err
		}
	}
	if a.imp.Rolling() {
		return a.finishRollout(ctx, file)
	}
	footprint, err := a.footprintOfPlan(ctx, file)
	if err != nil {
		return nil, err
	}
	return a.recordPlan(ctx, file, verdict(a.imp, file.Batches, false), footprint, nil)
}

// bindToLatest binds a table to its namespaces as they are now, and returns them.
func (a *attempt) bindToLatest(ctx context.Context, table *plan.Table) (members []model.Member, err error) {
	namespaces, err := a.Store.EnsureNamespaces(ctx, table.Names())
	if err != nil {
		return nil, err
	}
	maps.Copy(namespaces, table.Pinned())
	for name, ns := range namespaces {
		members = append(members, model.Member{Namespace: ns, Named: table.HasRowsIn(name)})
	}
	return members, table.Bind(namespaces)
}

// bindToHeld binds a table to the namespaces that its import holds. Those that it only depends on are as they are now.
func (a *attempt) bindToHeld(ctx context.Context, table *plan.Table) error {
	held, err := a.Store.Members(ctx, a.imp)
	if err != nil {
		return err
	}
	namespaces, err := a.Store.EnsureNamespaces(ctx, slices.DeleteFunc(table.Names(), table.HasRowsIn))
	if err != nil {
		return err
	}
	for _, m := range held {
		namespaces[m.Name] = m.Namespace
	}
	return table.Bind(namespaces)
}

// verdict is the status that an import's counts lead to. Running means that there are batches to stage.
func verdict(imp *model.Import, batches int, denied bool) events.Status {
	switch c := imp.Counts; {
	case denied, c.Failed > 0 && (!imp.Options.Partial || c.Failed == c.Total):
		return events.Failed
	case imp.Options.DryRun:
		return events.Previewed
	case batches > 0:
		return events.Running
	case c.Failed > 0:
		return events.Partial
	}
	return events.Success
}

// recordPlan records a plan. It returns the plan only if its batches are to be sent.
func (a *attempt) recordPlan(
	ctx context.Context, file *batch.File, status events.Status, footprint *impact.Footprint, members []model.Member,
) (*batch.File, error) {
	imp := a.imp
	status, err := a.heedPlan(ctx, status, footprint)
	if err != nil {
		return nil, err
	}
	if imp.Options.Gradual() && (status == events.Running || status == events.Previewed) {
		if unfit, err := a.unfitForSteps(ctx, file); err != nil {
			return nil, err
		} else if unfit.Text != "" {
			return nil, a.failPlan(ctx, file, members, unfit)
		}
	}
	if status == events.Running {
		if passed, err := a.passGate(ctx, file, members); !passed || err != nil {
			return nil, err
		}
		if heldBack, err := a.holdBack(ctx, file, members); heldBack {
			return nil, err
		}
		return file, a.Store.StartStaging(ctx, a.lease, imp.Result, file.Batches)
	}
	if status == events.Failed && imp.ErrorMessage == "" {
		imp.SetError(model.Say("rows_failed", "{count} of {total} rows failed, so nothing was published",
			"count", imp.Counts.Failed, "total", imp.Counts.Total))
	}
	return nil, a.Store.Conclude(ctx, a.lease, status, imp.Result, file.Batches, members)
}
