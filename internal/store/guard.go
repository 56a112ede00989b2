package store

import (
	"context"
	"slices"
	"strconv"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// guard locks an import's row and checks its phase. A paused process can wake at
// any time, and the next import reuses a swept revision number, so nothing may be
// written for an import on the strength of an earlier read.
func (t *tx) guard(ctx context.Context, seq int64, phases ...events.Phase) (*model.Import, error) {
	imp, err := db.One(ctx, t.Conn, importFields, selectImports+"WHERE seq = ? {for update}", seq)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(phases, imp.Phase) {
		return nil, ErrMovedOn
	}
	return imp, nil
}

// guardLease is guard for leased work.
func (t *tx) guardLease(ctx context.Context, l Lease, phases ...events.Phase) (*model.Import, error) {
	imp, err := t.guard(ctx, l.Seq, phases...)
	if err == nil && imp.Epoch != l.Epoch {
		return nil, ErrMovedOn
	}
	return imp, err
}

// What move does with the import's lease.
var (
	keepLease = ""
	dropLease = ", epoch = epoch + 1, attempts = 0, due_at = NULL"
	dueNow    = ", epoch = epoch + 1, attempts = 0, due_at = {now}"
	newLease  = ", epoch = epoch + 1, attempts = 1, due_at = {now} + " + strconv.FormatInt(LeaseTTL.Milliseconds(), 10)
)

// move is the one place where an import's phase and status change. It also saves
// the rest of the record. The caller holds the guard.
func (t *tx) move(ctx context.Context, imp *model.Import, phase events.Phase, status events.Status, lease string) error {
	from, spent := imp.Phase, imp.Now.Sub(imp.PhaseAt)
	set := ", finished_at = NULL"
	switch {
	case phase == events.PhasePlanning:
		set = ", held_at = {now}"
	case phase == events.PhaseDone && !status.Unfinished():
		imp.FinishedAt = imp.Now
		set = ", finished_at = " + strconv.FormatInt(imp.Now.UnixMilli(), 10)
	}
	err := t.UpdateOrMovedOn(ctx, "UPDATE imports SET phase = ?, status = ?, dry_run = ?, spec = ?, result = ?, batches = ?"+
		", phase_at = {now}"+
		set+lease+" WHERE seq = ? AND phase = ?",
		phase, status, imp.Options.DryRun, db.JSONText(imp.Spec), db.JSONText(imp.Result), imp.Batches, imp.Seq, from)
	if err != nil {
		return err
	}
	imp.Phase, imp.Status, imp.PhaseAt = phase, status, imp.Now
	if lease != keepLease {
		imp.Epoch++
	}
	t.AfterCommit(func() {
		if from != events.PhaseDone {
			t.store.metrics.phases.WithLabelValues(string(from)).Observe(spent.Seconds())
		}
		if phase == events.PhaseDone {
			t.store.settled(imp)
		} else {
			t.store.log.Debug("import moved on", "import", imp.ID, "phase", phase)
		}
		t.store.fireMoved()
	})
	return nil
}

// settled counts and logs an import whose ending has been committed.
func (s *Store) settled(imp *model.Import) {
	s.metrics.settled(imp)
	s.log.Info("import settled", "import", imp.ID, "status", imp.Status, "rows", imp.Counts.Total, "failed", imp.Counts.Failed)
}

// settle ends an import and queues its completion event, or a proposal's announcement.
// The caller has already freed whatever the import held.
func (t *tx) settle(ctx context.Context, imp *model.Import, status events.Status) error {
	if status == events.Failed || status == events.Cancelled {
		imp.Withdraw()
	}
	if err := t.endRollout(ctx, imp, status); err != nil {
		return err
	}
	if err := t.move(ctx, imp, events.PhaseDone, status, dropLease); err != nil {
		return err
	}
	if err := t.saveCredits(ctx, imp); err != nil {
		return err
	}
	if err := t.recordRollback(ctx, imp); err != nil {
		return err
	}
	if err := t.recordRetirement(ctx, imp); err != nil {
		return err
	}
	if err := t.recordSet(ctx, imp); err != nil {
		return err
	}
	standing, err := standingOf(ctx, t.Conn, imp)
	if err != nil {
		return err
	}
	completion, err := t.store.reporter.ImportCompleted(imp, standing)
	if err != nil {
		return err
	}
	if status == events.Proposed {
		return t.store.Complete(ctx, t.Tx, completion, imp.ID, imp.TraceParent, ProposalHook)
	}
	return t.store.Complete(ctx, t.Tx, completion, imp.ID, imp.TraceParent, imp.Options.CallbackURL)
}

// setAside leaves an import that holds nothing to go on later by itself. Its completion is announced when it ends.
func (t *tx) setAside(ctx context.Context, imp *model.Import, status events.Status) error {
	if err := t.move(ctx, imp, events.PhaseDone, status, dropLease); err != nil {
		return err
	}
	return t.saveCredits(ctx, imp)
}

// saveSpec saves what has been added to a guarded import's spec, and leaves its status and its times alone.
func (t *tx) saveSpec(ctx context.Context, imp *model.Import) error {
	return t.Exec(ctx, "UPDATE imports SET spec = ? WHERE seq = ?", db.JSONText(imp.Spec), imp.Seq)
}

// abandon ends an import that has no staged rows, freeing what it holds or waits for.
func (t *tx) abandon(ctx context.Context, imp *model.Import, status events.Status) error {
	if err := t.freeAll(ctx, imp); err != nil {
		return err
	}
	return t.settle(ctx, imp, status)
}

// freeAll lets go of whatever an import holds or waits for.
func (t *tx) freeAll(ctx context.Context, imp *model.Import) error {
	if imp.Phase == events.PhaseValidating || imp.Phase == events.PhaseDone {
		return nil
	}
	ids, err := db.List(ctx, t.Conn, db.Scalar[int64], "SELECT ns FROM import_namespaces WHERE import_seq = ? ORDER BY ns", imp.Seq)
	if err != nil {
		return err
	}
	if err := t.free(ctx, imp, ids, nil); err != nil {
		return err
	}
	if imp.Phase != events.PhaseWaiting {
		_, err = t.catchUpWithRecovery(ctx, ids)
	}
	return err
}

// free lets go of an import's namespaces, and moves the counters of those in advance.
func (t *tx) free(ctx context.Context, imp *model.Import, ids, advance []int64) error {
	if imp.Phase != events.PhaseWaiting {
		err := t.Exec(ctx, "UPDATE namespaces {by id} SET holder = NULL, revision = revision + COALESCE(id IN ("+db.Numbers(advance)+"), 0)"+
			" WHERE id IN ("+db.Numbers(ids)+") AND holder = ?", imp.Seq)
		if err != nil {
			return err
		}
	}
	return t.Exec(ctx, "DELETE FROM namespace_queue WHERE ns IN ("+db.Numbers(ids)+") AND import_seq = ?", imp.Seq)
}
