package store

import (
	"context"
	"errors"
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// InPhase lists the imports that are in a phase.
func (s *Store) InPhase(ctx context.Context, phase events.Phase) ([]int64, error) {
	return db.List(ctx, s.DB.Conn, db.Scalar[int64], "SELECT seq FROM imports WHERE phase = ? ORDER BY seq", phase)
}

// Advance publishes an import whose batches are all accounted for, or starts
// sweeping one that a failed batch or a new include has doomed. Otherwise it does nothing. It
// reports whether it published.
func (s *Store) Advance(ctx context.Context, seq int64) (published bool, err error) {
	// Look first, because the exclusive guard holds staging up. Ledger rows are
	// never taken back while an import is staging, so what is counted here stays true.
	var accounted, failed, batches int
	err = s.DB.Row(ctx, `SELECT COUNT(*), COUNT(failure), COALESCE((SELECT batches FROM imports WHERE seq = ? AND phase = 'staging'), 0)
		FROM ledger WHERE import_seq = ?`, seq, seq).Scan(&accounted, &failed, &batches)
	if err != nil || batches == 0 || (accounted < batches && failed == 0) {
		return false, err
	}
	err = s.write(ctx, "publish", func(t *tx) error {
		published = false
		imp, err := t.guard(ctx, seq, events.PhaseStaging)
		switch {
		case err != nil:
			return err
		case failed > 0 && (!imp.Options.Partial || imp.Linked):
			t.explain(imp, Reason{BatchRefused: true})
			return t.stop(ctx, imp, events.Failed)
		case accounted < batches:
			return nil
		}
		if moved, err := t.reachHasMoved(ctx, imp, s.includesOn); err != nil {
			return err
		} else if moved {
			t.explain(imp, Reason{ReachMoved: true})
			return t.stop(ctx, imp, events.Failed)
		}
		published = true
		return t.publish(ctx, imp, failed > 0)
	})
	if errors.Is(err, ErrMovedOn) {
		return false, nil
	}
	return published && err == nil, err
}

// publish makes everything that an import staged visible at once, by moving
// counters. It writes no item rows, so its cost does not grow with them.
func (t *tx) publish(ctx context.Context, imp *model.Import, hasFailures bool) error {
	members, err := db.List(ctx, t.Conn, memberFields, "SELECT n.id, n.app, n.env, m.base, m.named, "+hasStaged+
		" FROM import_namespaces m {then} namespaces n ON n.id = m.ns WHERE m.import_seq = ? ORDER BY m.ns", imp.Seq)
	if err != nil {
		return err
	}
	var all []int64
	var changed []model.Namespace
	for _, m := range members {
		all = append(all, m.ID)
		if m.Published {
			changed = append(changed, m.At(m.Revision+1))
		}
	}
	if err := t.free(ctx, imp, all, idsOf(changed)); err != nil {
		return err
	}
	if err := t.abortOverriddenByStaged(ctx, imp, changed); err != nil {
		return err
	}
	if slices.ContainsFunc(changed, func(ns model.Namespace) bool { return ns.Env == model.BaseEnv }) && !imp.Rolling() {
		if err := t.abortIfReachMoved(ctx); err != nil {
			return err
		}
	}
	if err := t.announceRevisions(ctx, imp, changed); err != nil {
		return err
	}
	if _, err := t.catchUpWithRecovery(ctx, all); err != nil {
		return err
	}
	status := events.Success
	if hasFailures {
		n, err := t.countFailures(ctx, imp)
		if err != nil {
			return err
		}
		t.explain(imp, Reason{BatchesLeftOut: n})
	}
	imp.CountSame()
	if c := imp.Counts; hasFailures && len(changed) == 0 && c.Failed == c.Total {
		status = events.Failed
	} else if hasFailures || c.Failed > 0 {
		status = events.Partial
	}
	return t.settle(ctx, imp, status)
}

// hasStaged is true if the namespace of the import_namespaces row m has rows at the next revision.
const hasStaged = "((SELECT 1 FROM versions v {by id} WHERE v.ns = m.ns AND v.rev = m.base + 1 LIMIT 1) IS NOT NULL)"

// countFailures recounts the rows of failed batches as failed, and returns how many batches failed.
func (t *tx) countFailures(ctx context.Context, imp *model.Import) (batches int, err error) {
	c := &imp.Counts
	err = eachFailure(ctx, t.Conn, imp.Seq, func(_ int, f *Failure) {
		batches++
		c.Added, c.Updated = c.Added-f.Counts.Added, c.Updated-f.Counts.Updated
		c.Deleted, c.Pruned = c.Deleted-f.Counts.Deleted, c.Pruned-f.Counts.Pruned
		c.Failed += f.Counts.Changed()
		imp.Same -= f.Same
		imp.Errors = append(imp.Errors, f.Errors[:min(len(f.Errors), events.Shown-len(imp.Errors))]...)
	})
	return batches, err
}
