package ingest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// maxAttempts ends an import that keeps failing, or keeps killing its worker,
// before it has a plan. Sending has no cap: it only fails while something is down.
const maxAttempts = 10

// work carries a leased import as far as it can go. leave gives up its place in a lane.
func (s *Service) work(ctx context.Context, lease store.Lease, leave func()) {
	defer leave()
	id := ""
	err := s.Store.Hold(ctx, lease, func(ctx context.Context) error {
		imp, err := s.Store.ImportBySeq(ctx, lease.Seq)
		if err != nil {
			return err
		}
		id = imp.ID
		err = s.carry(ctx, lease, imp, leave)
		if blobs.Missing(err) || errors.Is(err, plan.ErrDamaged) {
			s.Log.Error("import lost its input or plan", "import", id, "error", err)
			return s.Store.Fail(ctx, lease, "the import's file or plan is missing from the blob store, or damaged; import again, and unless retention.files has removed it, check that every process has the same SLUICE_BLOB_URL")
		}
		return err
	})
	if err == nil || errors.Is(err, store.ErrMovedOn) {
		return
	}
	if ctx.Err() == nil {
		s.Store.CountRetry(err)
		s.Log.Warn("import will be tried again", "import", id, "attempt", lease.Attempts, "error", err)
	}
	if err := s.Store.Release(ctx, lease, loop.Backoff(lease.Attempts, time.Second, 15*time.Second)); err != nil {
		s.Log.Warn("import stays leased until the lease runs out", "import", id, "error", err)
	}
}

func (s *Service) carry(ctx context.Context, lease store.Lease, imp *store.Import, leave func()) error {
	var file *plan.File
	var err error
	switch {
	case imp.Phase == events.PhaseStaging:
		leave()
		return s.resend(ctx, lease, imp)
	case imp.Phase != events.PhaseValidating && imp.Phase != events.PhasePlanning:
		return store.ErrMovedOn
	case lease.Attempts > maxAttempts:
		return s.Store.Fail(ctx, lease, fmt.Sprintf("gave up after %d attempts; search the ingest service's log for this import's id, remove the cause, then run: sluice retry %s", maxAttempts, imp.ID))
	case imp.Plan != "": // an applied preview, whose namespaces have not moved
		if file, err = plan.Open(ctx, s.Blobs, imp.Plan); err == nil {
			file, err = s.commit(ctx, lease, imp, file, verdict(imp, file.Batches, false), nil)
		}
	default:
		file, err = s.prepare(ctx, lease, imp)
	}
	if refusal, ok := errors.AsType[*sheet.Refusal](err); ok {
		return s.Store.Conclude(ctx, lease, events.Failed, refused(refusal), 0, nil)
	}
	if file == nil || err != nil {
		return err
	}
	leave()
	crash.At(crash.AfterPlan)
	return s.send(ctx, lease, imp, file, nil)
}

// prepare validates an import, takes its namespaces and plans it. It returns no
// plan if the import has ended or must wait; a waiter keeps no rows, and reads its
// input again when its turn comes.
func (s *Service) prepare(ctx context.Context, lease store.Lease, imp *store.Import) (*plan.File, error) {
	table, err := s.read(ctx, imp)
	if err != nil {
		return nil, err
	}
	imp.Result = store.Result{Counts: table.Counts(), Warnings: table.Warnings, Scoped: table.Scoped()}
	var members []store.Member
	if imp.Phase == events.PhaseValidating {
		namespaces, err := s.Store.EnsureNamespaces(ctx, table.Names())
		if err != nil {
			return nil, err
		}
		if members, err = table.Bind(namespaces); err != nil {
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
	file, rowErrors, err := table.Write(ctx, s.Blobs, imp.Plan, imp, s.Import.BatchRows)
	if err != nil {
		return nil, err
	}
	imp.Counts, imp.Errors, imp.Warnings, imp.Linked = table.Counts(), rowErrors, table.Warnings, table.Linked
	if table.Denied {
		imp.ErrorMessage = imp.Operator + " may not write to every namespace in this import, so nothing was published"
	}
	return s.commit(ctx, lease, imp, file, verdict(imp, file.Batches, table.Denied), members)
}

func (s *Service) bindToHeld(ctx context.Context, imp *store.Import, table *plan.Table) error {
	members, err := s.Store.Members(ctx, imp)
	if err != nil {
		return err
	}
	held := make(map[store.Name]store.Namespace, len(members))
	for _, m := range members {
		held[m.Name] = m.Namespace
	}
	_, err = table.Bind(held)
	return err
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

// commit records a plan. It returns the plan only if its batches are to be sent.
func (s *Service) commit(ctx context.Context, lease store.Lease, imp *store.Import, file *plan.File, status events.Status, members []store.Member) (*plan.File, error) {
	if status == events.Running {
		return file, s.Store.StartStaging(ctx, lease, imp.Result, file.Batches)
	}
	if status == events.Failed && imp.ErrorMessage == "" {
		imp.ErrorMessage = fmt.Sprintf("%d of %d rows failed, so nothing was published", imp.Counts.Failed, imp.Counts.Total)
	}
	return nil, s.Store.Conclude(ctx, lease, status, imp.Result, file.Batches, members)
}

func refused(refusal *sheet.Refusal) store.Result {
	result := store.Result{ErrorMessage: refusal.Error()}
	for _, p := range refusal.Problems[:min(len(refusal.Problems), events.Shown)] {
		result.Errors = append(result.Errors, events.RowError{Sheet: p.Sheet, Row: p.Row, Field: p.Field, Code: p.Code, Message: p.Message})
	}
	return result
}
