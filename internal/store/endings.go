package store

import (
	"context"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// Conclude ends an import before anything is staged: as a preview, as a failure,
// or with nothing to change. members are recorded if it never joined the queue.
func (s *Store) Conclude(
	ctx context.Context, l Lease, status events.Status, result model.Result, batches int, members []model.Member,
) error {
	return s.write(ctx, "conclude", func(t *tx) error {
		imp, err := t.guardOutcome(ctx, l, result, batches, members)
		if err != nil {
			return err
		}
		return t.abandon(ctx, imp, status)
	})
}

// guardOutcome guards a leased import that has staged nothing, and gives it what planning found.
func (t *tx) guardOutcome(ctx context.Context, l Lease, result model.Result, batches int, members []model.Member) (*model.Import, error) {
	imp, err := t.guardLease(ctx, l, events.PhaseValidating, events.PhasePlanning)
	if err != nil {
		return nil, err
	}
	imp.Result, imp.Batches = result, batches
	if imp.Phase == events.PhaseValidating {
		err = t.recordMembers(ctx, imp, members)
	}
	return imp, err
}

// Fail gives up on a leased import, sweeping it first if it may have staged rows.
func (s *Store) Fail(ctx context.Context, l Lease, why model.Message) error {
	return s.write(ctx, "fail", func(t *tx) error {
		imp, err := t.guardLease(ctx, l, events.PhaseValidating, events.PhasePlanning, events.PhaseStaging)
		if err != nil {
			return err
		}
		imp.SetError(why)
		return t.stop(ctx, imp, events.Failed)
	})
}

// Cancel stops an import, discards one that is set aside, or aborts a rollout. Cancelling twice is harmless. It
// returns ErrMovedOn if the import has ended in some other way.
func (s *Store) Cancel(ctx context.Context, seq int64, by model.Actor) error {
	return s.write(ctx, "cancel", func(t *tx) error {
		imp, err := t.guard(ctx, seq, events.PhaseValidating, events.PhaseWaiting, events.PhasePlanning,
			events.PhaseStaging, events.PhaseSweeping, events.PhaseDone)
		switch {
		case err != nil || imp.Status == events.Cancelled || imp.Phase == events.PhaseSweeping:
			return err
		case imp.Phase == events.PhaseDone && !imp.SetAside():
			return ErrMovedOn
		}
		err = auditImport(ctx, t.Conn, imp, model.AuditRecord{Actor: by, Action: model.AuditCancel, Detail: "operator=" + imp.Actor.Name})
		if err != nil {
			return err
		}
		t.explain(imp, Reason{CancelledBy: &by})
		return t.stop(ctx, imp, events.Cancelled)
	})
}

func (t *tx) stop(ctx context.Context, imp *model.Import, status events.Status) error {
	if imp.Phase != events.PhaseStaging {
		return t.abandon(ctx, imp, status)
	}
	if _, err := t.countFailures(ctx, imp); err != nil {
		return err
	}
	if err := t.endRollout(ctx, imp, status); err != nil {
		return err
	}
	imp.Ending = status
	imp.Withdraw()
	return t.move(ctx, imp, events.PhaseSweeping, events.Running, dropLease)
}

// ExpirePreview cancels a preview or a proposal. It returns ErrMovedOn if someone has acted on it.
func (s *Store) ExpirePreview(ctx context.Context, seq int64, age time.Duration) error {
	return s.write(ctx, "expire_preview", func(t *tx) error {
		imp, err := t.guard(ctx, seq, events.PhaseDone)
		if err != nil {
			return err
		}
		// It may have become a proposal just now.
		if !imp.Undecided() || imp.Now.Sub(imp.FinishedAt) < age {
			return ErrMovedOn
		}
		t.explain(imp, Reason{ExpiredAfter: &age})
		return t.stop(ctx, imp, events.Cancelled)
	})
}
