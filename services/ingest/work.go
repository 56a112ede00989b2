package ingest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/view"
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
		err = s.runPhase(ctx, lease, imp, leave)
		if blobs.Missing(err) || errors.Is(err, batch.ErrDamaged) {
			s.Log.Error("import lost its input or plan", "import", id, "error", err)
			return s.Store.Fail(ctx, lease, "the import's file or plan is missing from the blob store, or damaged; "+
				"import again, and unless retention.files has removed it, check that every process has the same SLUICE_BLOB_URL")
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

// runPhase does whatever the import's phase calls for next.
func (s *Service) runPhase(ctx context.Context, lease store.Lease, imp *store.Import, leave func()) error {
	var file *batch.File
	var err error
	switch {
	case imp.Phase == events.PhaseStaging:
		leave()
		return s.resend(ctx, lease, imp)
	case imp.Phase != events.PhaseValidating && imp.Phase != events.PhasePlanning:
		return store.ErrMovedOn
	case lease.Attempts > maxAttempts:
		return s.Store.Fail(ctx, lease, fmt.Sprintf("gave up after %d attempts; search the ingest service's log for this import's id, "+
			"remove the cause, then run: sluice retry %s", maxAttempts, imp.ID))
	case imp.Plan != "": // an applied preview, whose namespaces have not moved
		file, err = s.adoptPreview(ctx, lease, imp)
	default:
		file, err = s.prepare(ctx, lease, imp)
	}
	if refusal, ok := errors.AsType[*model.Refusal](err); ok {
		result := store.Result{ErrorMessage: refusal.Error(), Errors: view.InputErrors(refusal)}
		return s.Store.Conclude(ctx, lease, events.Failed, result, 0, nil)
	}
	if file == nil || err != nil {
		return err
	}
	leave()
	crash.At(crash.AfterPlan)
	return s.send(ctx, lease, imp, file, nil)
}
