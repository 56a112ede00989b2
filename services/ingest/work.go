package ingest

import (
	"context"
	"errors"
	"time"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

// maxAttempts ends an import that keeps failing, or keeps killing its worker,
// before it has a plan. Sending has no cap: it only fails while something is down.
const maxAttempts = 10

// attempt is one worker's turn at an import.
type attempt struct {
	*Service
	lease store.Lease
	lane  *lane
	// leave gives up the attempt's place in its lane.
	leave func()
	imp   *model.Import
	// The policy and the operator's grants are those from when the attempt began, whatever is reloaded meanwhile.
	policy   policy.Policy
	operator *auth.Principal
}

// work takes a leased import as far as it can go.
func (s *Service) work(ctx context.Context, a *attempt) {
	defer a.leave()
	a.imp = &model.Import{}
	err := s.Store.WhileLeased(ctx, a.lease, func(ctx context.Context) error {
		imp, err := s.Store.ImportBySeq(ctx, a.lease.Seq)
		if err != nil {
			return err
		}
		a.imp, a.policy, a.operator = imp, s.Policy(), s.Principals.ByActor(imp.Actor)
		return a.endIfHopeless(ctx, loop.Catching(func() error { return a.runPhase(ctx) })())
	})
	if err == nil || errors.Is(err, store.ErrMovedOn) {
		return
	}
	delay := loop.Backoff(a.lease.Attempts, time.Second, 15*time.Second)
	if ctx.Err() == nil {
		s.Store.DB.CountRetry(err)
		s.Log.Warn("import will be tried again", "import", a.imp.ID, "attempt", a.lease.Attempts, "error", err)
		// Nobody should be locked out of a namespace by an import that is only waiting.
		if s.Store.LetGo(ctx, a.lease, delay) == nil {
			return
		}
	}
	if err := s.Store.Release(ctx, a.lease, delay); err != nil {
		s.Log.Warn("import stays leased until the lease runs out", "import", a.imp.ID, "error", err)
	}
}

// runPhase does whatever the import's phase calls for next.
func (a *attempt) runPhase(ctx context.Context) error {
	var file *batch.File
	var err error
	switch {
	case a.imp.Phase == events.PhaseStaging:
		a.leave()
		return a.resend(ctx, a.lease, a.imp)
	case a.imp.Phase != events.PhaseValidating && a.imp.Phase != events.PhasePlanning:
		return store.ErrMovedOn
	case a.lease.Attempts > maxAttempts:
		return a.Store.Fail(ctx, a.lease, model.Say("gave_up",
			"gave up after {count} attempts; search the ingest service's log for this import's id, "+
				"remove the cause, then run: sluice retry {import}", "count", maxAttempts, "import", a.imp.ID))
	case a.imp.Plan != "":
		file, err = a.adoptPreview(ctx)
	default:
		file, err = a.prepare(ctx)
	}
	if file == nil || err != nil {
		return err
	}
	a.leave()
	crash.At(crash.AfterPlan)
	return a.send(ctx, a.lease, a.imp, file, nil)
}

// endIfHopeless deals with an error that another attempt like this one would only meet again. It returns any other.
func (a *attempt) endIfHopeless(ctx context.Context, err error) error {
	if errors.Is(err, model.ErrNoMemory) {
		if a.lane == a.small {
			return a.Store.MoveToLargeLane(ctx, a.lease)
		}
		err = model.RefuseInput("too_much_memory",
			"the import needs more than the {limit} of memory that one may use; split it, or ask an administrator to raise import.memory",
			"limit", a.Import.Memory)
	}
	if refusal, ok := errors.AsType[*model.Refusal](err); ok {
		result := model.Result{Remarks: model.Failing(refusal.AsMessage()), Errors: view.InputErrors(refusal)}
		return a.Store.Conclude(ctx, a.lease, events.Failed, result, 0, nil)
	}
	if _, panicked := errors.AsType[*loop.PanicError](err); panicked {
		a.Log.Error("import met a bug", "import", a.imp.ID, "error", err)
		return a.Store.Fail(ctx, a.lease, model.Say("bug", "the import met a bug in Sluice, and nothing was published; "+
			"the ingest service's log has the details under this import's id, so please report them"))
	}
	if blobs.Missing(err) || errors.Is(err, batch.ErrDamaged) || errors.Is(err, secret.ErrBroken) {
		a.Log.Error("import lost its input or plan", "import", a.imp.ID, "error", err)
		return a.Store.Fail(ctx, a.lease, model.Say("input_lost", "the import's file or plan is missing from the blob store, or damaged; "+
			"import again, and unless retention.files has removed it, check that every process has the same SLUICE_BLOB_URL"))
	}
	return err
}
