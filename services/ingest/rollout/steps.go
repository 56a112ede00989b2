package rollout

import (
	"context"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/instances"
)

// CallRollFirst reports whether a leased import has had to let go, and will start over once Spring's applications are listed.
func (s *Service) CallRollFirst(ctx context.Context, l store.Lease, imp *model.Import, namespaces []model.Namespace) (bool, error) {
	if !s.SpringBus || imp.Now.Sub(imp.RefreshedAt) < rollLasts {
		return false, nil
	}
	return true, s.Store.CallRollFirst(ctx, l, namespaces, answerWithin)
}

// First chooses the instances of an import's first step, and may warn it. refusal is set if the rollout cannot start.
func (s *Service) First(ctx context.Context, imp *model.Import, namespaces []model.Namespace) (
	first store.NextStep, refusal model.Message, err error,
) {
	followers, err := instances.OfRollout(ctx, s.Store, imp.ID, namespaces)
	if err != nil {
		return first, refusal, err
	}
	all, release := fleet(followers), imp.Release()
	if err := all.checkFirst(release.Steps[0]); err != nil {
		return first, model.MessageOf(err), nil
	}
	first = choose(&model.Cohort{ImportID: imp.ID}, release.Steps[0], all)
	if unreached := len(all.names()) - first.Listed; unreached > 0 {
		imp.Warn(model.Say("unnamed_instances",
			"instances that take no part in rollouts get the change only with the last step ({count})", "count", unreached))
	}
	if release.Bake > 0 && s.Checks.queries(first.Cohort.Readers) == nil {
		imp.Warn(model.Say("no_checks", "no health check covers this rollout, so only a person can abort it; see rollouts.checks"))
	}
	return first, refusal, nil
}

// Advance is a person's taking a rollout to its next step, or with all to the last. It returns ErrMovedOn if it has left its step.
func (s *Service) Advance(ctx context.Context, imp *model.Import, by model.Actor, all bool) error {
	cohort, err := s.Store.Cohort(ctx, store.StepID{ImportID: imp.ID, Step: imp.Rollout.Step})
	if err != nil {
		return err
	}
	all = all || imp.Rollout.Step == len(imp.Release().Steps)
	if !all && s.needsRefreshes(cohort) && imp.Now.Sub(imp.RefreshedAt) > rollLasts {
		if err := s.Store.CallRoll(ctx, imp); err != nil {
			return err
		}
		loop.Sleep(ctx, answerWithin, nil)
	}
	return s.advance(ctx, imp, cohort, by, all)
}

func (s *Service) needsRefreshes(cohort *model.Cohort) bool { return s.SpringBus && cohort.Spring }

func (s *Service) advance(ctx context.Context, imp *model.Import, cohort *model.Cohort, by model.Actor, all bool) error {
	namespaces, err := s.Store.RolloutNamespaces(ctx, imp.ID)
	if err != nil {
		return err
	}
	steps := imp.Release().Steps
	switch objection, err := s.Objection(ctx, imp, namespaces); {
	case err != nil:
		return err
	case objection.Text != "":
		return s.Store.FailRollout(ctx, imp.Seq, objection, nil)
	case all || imp.Rollout.Step == len(steps):
		return s.Store.FinishRollout(ctx, imp, by)
	}
	followers, err := instances.OfRollout(ctx, s.Store, imp.ID, namespaces)
	if err != nil {
		return err
	}
	return s.Store.BeginStep(ctx, imp, choose(cohort, steps[imp.Rollout.Step], followers), by)
}
