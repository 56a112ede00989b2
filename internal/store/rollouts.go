package store

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// TopicRolloutMoved marks the outbox rows that say that some of a namespace's instances have other values, with no new
// revision. The notifier only turns them into refreshes. It is not the name of a Kafka topic.
const TopicRolloutMoved = "rollout-moved"

// NextStep is a step that is about to begin.
type NextStep struct {
	Cohort *model.Cohort
	// Listed and Chosen are those of model.Rollout.
	Listed, Chosen int
}

// Rollouts lists the imports that are at a step.
func (s *Store) Rollouts(ctx context.Context) ([]model.Import, error) {
	return db.List(ctx, s.DB.Conn, importFields, selectImports+"WHERE status = ? ORDER BY seq", events.Rolling)
}

// CallRollFirst has Spring's applications in some namespaces read again, so that they are listed. The leased import
// lets go of what it holds, and starts over after a delay.
func (s *Store) CallRollFirst(ctx context.Context, l Lease, namespaces []model.Namespace, delay time.Duration) error {
	return s.write(ctx, "rollout", func(t *tx) error {
		imp, err := t.guardLease(ctx, l, events.PhasePlanning)
		if err != nil {
			return err
		}
		if err := t.refresh(ctx, imp, namespaces); err != nil {
			return err
		}
		return t.startOver(ctx, imp, ", epoch = epoch + 1, due_at = {now} + "+strconv.FormatInt(delay.Milliseconds(), 10))
	})
}

// CallRoll is CallRollFirst for a rollout that is at a step.
func (s *Store) CallRoll(ctx context.Context, at *model.Import) error {
	return s.atStep(ctx, at, func(t *tx, imp *model.Import) error {
		namespaces, err := rolloutNamespaces(ctx, t.Conn, imp.ID)
		if err != nil {
			return err
		}
		if err := t.refresh(ctx, imp, namespaces); err != nil {
			return err
		}
		return t.saveSpec(ctx, imp)
	})
}

func (t *tx) refresh(ctx context.Context, imp *model.Import, namespaces []model.Namespace) error {
	var a announcements
	for _, ns := range namespaces {
		a.outbox = append(a.outbox, []any{TopicRolloutMoved, ns.ID, 0, imp.ID, "", nil, imp.TraceParent})
	}
	imp.RefreshedAt = imp.Now
	return t.announce(ctx, a)
}

// StartRollout begins the first step of a leased import whose overlay is staged, and frees its namespaces.
func (s *Store) StartRollout(ctx context.Context, l Lease, result model.Result, batches int, first NextStep) error {
	return s.write(ctx, "rollout", func(t *tx) error {
		imp, err := t.guardLease(ctx, l, events.PhasePlanning)
		if err != nil {
			return err
		}
		imp.Result, imp.Batches = result, batches
		if moved, err := t.reachHasMoved(ctx, imp, t.store.includesOn); err != nil {
			return err
		} else if moved {
			t.explain(imp, Reason{ReachMoved: true})
			return t.stop(ctx, imp, events.Failed)
		}
		if err := t.freeAll(ctx, imp); err != nil {
			return err
		}
		if err := t.beginStep(ctx, imp, 1, first, imp.Actor); err != nil {
			return err
		}
		return t.setAside(ctx, imp, events.Rolling)
	})
}

// The methods that take a rollout as it was read return ErrMovedOn if it has left that step.

// BeginStep moves a rollout on to its next step.
func (s *Store) BeginStep(ctx context.Context, at *model.Import, next NextStep, by model.Actor) error {
	return s.atStep(ctx, at, func(t *tx, imp *model.Import) error {
		if err := t.beginStep(ctx, imp, imp.Rollout.Step+1, next, by); err != nil {
			return err
		}
		t.AfterCommit(s.fireMoved)
		return t.saveSpec(ctx, imp)
	})
}

func (t *tx) beginStep(ctx context.Context, imp *model.Import, step int, next NextStep, by model.Actor) error {
	err := t.Exec(ctx, "INSERT INTO rollout_steps (import_id, step, cohort) VALUES (?, ?, ?)", imp.ID, step, db.JSONText(next.Cohort))
	if err != nil {
		return err
	}
	namespaces, err := t.moveOverlays(ctx, imp, step)
	if err != nil {
		return err
	}
	earlier := cmp.Or(imp.Rollout, &model.Rollout{})
	imp.Rollout = &model.Rollout{
		Step: step, StepAt: imp.Now, Listed: next.Listed, Chosen: next.Chosen, PickedUp: earlier.PickedUp, Checks: earlier.Checks,
	}
	if err := t.refresh(ctx, imp, namespaces); err != nil {
		return err
	}
	detail := fmt.Sprintf("step=%d to=%q chosen=%d listed=%d", step, imp.Release().Steps[step-1], next.Chosen, next.Listed)
	return auditImport(ctx, t.Conn, imp, model.AuditRecord{Actor: by, Action: model.AuditRollout, Detail: detail})
}

// NoteRollout saves what has been seen of a step.
func (s *Store) NoteRollout(ctx context.Context, at *model.Import, seen model.Rollout) error {
	return s.atStep(ctx, at, func(t *tx, imp *model.Import) error {
		imp.Rollout = &seen
		return t.saveSpec(ctx, imp)
	})
}

// FinishRollout queues a rollout to be published, like an applied preview. Its instances keep the change meanwhile.
func (s *Store) FinishRollout(ctx context.Context, at *model.Import, by model.Actor) error {
	return s.atStep(ctx, at, func(t *tx, imp *model.Import) error {
		detail := fmt.Sprintf("step=%d to=everyone", len(imp.Release().Steps)+1)
		if err := auditImport(ctx, t.Conn, imp, model.AuditRecord{Actor: by, Action: model.AuditRollout, Detail: detail}); err != nil {
			return err
		}
		if err := t.enqueue(ctx, imp); err != nil {
			return err
		}
		return t.move(ctx, imp, events.PhaseWaiting, events.Pending, dropLease)
	})
}

// FailRollout aborts a rollout, whatever step it has come to. checks, unless they are nil, are the results that led to that.
func (s *Store) FailRollout(ctx context.Context, seq int64, why model.Message, checks []events.Check) error {
	return s.write(ctx, "rollout", func(t *tx) error {
		imp, err := t.guardRollout(ctx, seq)
		if err != nil {
			return err
		}
		if checks != nil {
			imp.Rollout.Checks = checks
		}
		imp.SetError(why)
		return t.stop(ctx, imp, events.Failed)
	})
}

// guardRollout guards an import whose changes some instances have, even if it is on its way to being published.
func (t *tx) guardRollout(ctx context.Context, seq int64) (*model.Import, error) {
	imp, err := t.guard(ctx, seq, events.PhaseValidating, events.PhaseWaiting, events.PhasePlanning, events.PhaseStaging, events.PhaseDone)
	if err == nil && !imp.Rolling() {
		return nil, ErrMovedOn
	}
	return imp, err
}

func (s *Store) atStep(ctx context.Context, at *model.Import, body func(*tx, *model.Import) error) error {
	return s.write(ctx, "rollout", func(t *tx) error {
		imp, err := t.guard(ctx, at.Seq, events.PhaseDone)
		if err != nil {
			return err
		}
		if imp.Status != events.Rolling || imp.Rollout.Step != at.Rollout.Step {
			return ErrMovedOn
		}
		return body(t, imp)
	})
}

// endRollout takes a guarded import's changes off its namespaces, if they are there, in the transaction that publishes
// them or gives up on them. That keeps the guarantee Gradual: no instance is without them in between, and none keeps them.
func (t *tx) endRollout(ctx context.Context, imp *model.Import, status events.Status) error {
	if !imp.Rolling() {
		return nil
	}
	imp.Rollout.Over = true
	namespaces, err := t.moveOverlays(ctx, imp, 0)
	if err != nil {
		return err
	}
	if status == events.Success || status == events.Partial {
		t.AfterCommit(t.store.metrics.rollouts.WithLabelValues(finished).Inc)
		return nil
	}
	t.AfterCommit(t.store.metrics.rollouts.WithLabelValues(aborted).Inc)
	if err := t.refresh(ctx, imp, namespaces); err != nil {
		return err
	}
	detail := fmt.Sprintf("step=%d cause=%q", imp.Rollout.Step, imp.ErrorMessage)
	return auditImport(ctx, t.Conn, imp, model.AuditRecord{Action: model.AuditAbort, Detail: detail})
}
