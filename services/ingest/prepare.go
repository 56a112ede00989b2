package ingest

import (
	"context"
	"fmt"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

// prepare validates an import, takes its namespaces and plans it. It returns no
// plan if the import has ended or must wait; a waiter keeps no rows, and reads its
// input again when its turn comes.
func (s *Service) prepare(ctx context.Context, lease store.Lease, imp *store.Import) (*batch.File, error) {
	table, err := s.read(ctx, imp)
	if err != nil {
		return nil, err
	}
	imp.Result = store.Result{Counts: table.Counts(), Warnings: table.Warnings, Scoped: table.Scoped()}
	var members []store.Member
	if imp.Phase == events.PhaseValidating {
		if members, err = s.bindToLatest(ctx, table); err != nil {
			return nil, err
		}
		// A preview, or an import that can no longer publish, needs no lock.
		if verdict(imp, 1, table.Denied) == events.Running {
			taken, err := s.Store.Enqueue(ctx, lease, imp.Result, members, s.Bus.Ping(ctx) == nil)
			if err != nil || !taken {
				return nil, err
			}
			crash.At(crash.AfterTake)
			imp.Phase = events.PhasePlanning
		}
	}
	if imp.Phase == events.PhasePlanning {
		if err := s.bindToHeld(ctx, imp, table); err != nil {
			return nil, err
		}
	}
	if err := table.Compare(ctx, s.Store); err != nil {
		return nil, err
	}
	// Named per attempt, so that a stale worker cannot overwrite the plan in use.
	imp.Plan = fmt.Sprintf("%s%s.%d", blobs.Plans, imp.ID, lease.Epoch)
	contents := batch.Contents{
		ImportID: imp.ID, ImportSeq: imp.Seq, Writes: table.Writes(), Failures: table.Failures(), Fields: table.Fields(),
	}
	file, err := batch.Write(ctx, s.Blobs, imp.Plan, contents, s.Import.BatchRows)
	if err != nil {
		return nil, err
	}
	imp.Counts, imp.Errors = table.Counts(), view.FirstRowErrors(contents.Failures)
	imp.Warnings, imp.Linked = table.Warnings, table.Linked
	if table.Denied {
		imp.ErrorMessage = imp.Actor.Name + " may not write to every namespace in this import, so nothing was published"
	}
	return s.recordPlan(ctx, lease, imp, file, verdict(imp, file.Batches, table.Denied), members)
}

// adoptPreview takes an applied preview's plan for the import's own.
func (s *Service) adoptPreview(ctx context.Context, lease store.Lease, imp *store.Import) (*batch.File, error) {
	file, err := batch.Open(ctx, s.Blobs, imp.Plan)
	if err != nil {
		return nil, err
	}
	return s.recordPlan(ctx, lease, imp, file, verdict(imp, file.Batches, false), nil)
}

// bindToLatest binds a table to its namespaces as they are now, and returns them.
func (s *Service) bindToLatest(ctx context.Context, table *plan.Table) (members []store.Member, err error) {
	namespaces, err := s.Store.EnsureNamespaces(ctx, table.Names())
	if err != nil {
		return nil, err
	}
	for name, ns := range namespaces {
		members = append(members, store.Member{Namespace: ns, Named: table.HasRowsIn(name)})
	}
	return members, table.Bind(namespaces)
}

// bindToHeld binds a table to the namespaces that its import holds.
func (s *Service) bindToHeld(ctx context.Context, imp *store.Import, table *plan.Table) error {
	members, err := s.Store.Members(ctx, imp)
	if err != nil {
		return err
	}
	held := make(map[model.Name]model.Namespace, len(members))
	for _, m := range members {
		held[m.Name] = m.Namespace
	}
	return table.Bind(held)
}

// verdict is the status that an import's counts lead to. Running means that there are batches to stage.
func verdict(imp *store.Import, batches int, denied bool) events.Status {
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
func (s *Service) recordPlan(
	ctx context.Context, lease store.Lease, imp *store.Import, file *batch.File, status events.Status, members []store.Member,
) (*batch.File, error) {
	if status == events.Running {
		return file, s.Store.StartStaging(ctx, lease, imp.Result, file.Batches)
	}
	if status == events.Failed && imp.ErrorMessage == "" {
		imp.ErrorMessage = fmt.Sprintf("%d of %d rows failed, so nothing was published", imp.Counts.Failed, imp.Counts.Total)
	}
	return nil, s.Store.Conclude(ctx, lease, status, imp.Result, file.Batches, members)
}
