package rollout

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/instances"
)

const (
	lookEvery      = time.Second
	rolloutsAtOnce = 8
)

// Service watches rollouts and schedules.
type Service struct {
	Store  *store.Store
	Checks Checks
	// SpringBus is true if the notifier refreshes Spring's applications.
	SpringBus bool
	// Objection says why a rollout of some namespaces may go no further, if grants or protect have changed since it began.
	Objection func(context.Context, *model.Import, []model.Namespace) (model.Message, error)
	Log       *slog.Logger
}

// Run makes a pass each second, unless another process does, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	loop.Run(ctx, s.Log, "watch rollouts and schedules", nil, s.passIfDue)
}

func (s *Service) passIfDue(ctx context.Context) (time.Duration, error) {
	if found, err := s.Store.HasReleases(ctx); !found {
		return lookEvery, err
	}
	lease, err := s.Store.ClaimDuty(ctx, store.RolloutDuty)
	if err == nil {
		err = errors.Join(s.Store.WhileLeased(ctx, lease, s.Pass), s.Store.Release(ctx, lease, lookEvery*9/10))
	}
	return lookEvery, unlessMovedOn(err)
}

// Pass wakes the schedules that are due, and looks once at each rollout. One that fails holds up no other.
func (s *Service) Pass(ctx context.Context) error {
	due, err := s.Store.DueSchedules(ctx)
	for _, seq := range due {
		err = errors.Join(err, unlessMovedOn(s.Store.ResumeSchedule(ctx, seq)))
	}
	rollouts, listErr := s.Store.Rollouts(ctx)
	var watching errgroup.Group
	watching.SetLimit(rolloutsAtOnce)
	for i := range rollouts {
		watching.Go(loop.Catching(func() error { return unlessMovedOn(s.watch(ctx, &rollouts[i])) }))
	}
	return errors.Join(err, listErr, watching.Wait())
}

func unlessMovedOn(err error) error {
	if errors.Is(err, store.ErrMovedOn) {
		return nil
	}
	return err
}

// watch looks at a rollout's checks and instances, and acts on what it sees.
func (s *Service) watch(ctx context.Context, imp *model.Import) error {
	cohort, err := s.Store.Cohort(ctx, store.StepID{ImportID: imp.ID, Step: imp.Rollout.Step})
	if err != nil {
		return err
	}
	namespaces, err := s.Store.RolloutNamespaces(ctx, imp.ID)
	if err != nil {
		return err
	}
	followers, err := instances.OfRollout(ctx, s.Store, imp.ID, namespaces)
	if err != nil {
		return err
	}
	listed := fleet(followers).reachable()
	health := s.Checks.run(ctx, listed.readers(cohort.Readers), imp.Now)
	if health.failed.Text != "" {
		return s.Store.FailRollout(ctx, imp.Seq, health.failed, health.checks)
	}
	l := look{now: imp.Now, bake: imp.Release().Bake, cohort: cohort, census: listed.census(cohort), blind: health.blind}
	if s.needsRefreshes(cohort) {
		l.refreshedAt = imp.RefreshedAt
	}
	seen, next := judge(*imp.Rollout, l)
	seen.Checks = health.checks
	if why := seen.Paused(); why.Text != "" && why.Code != imp.Rollout.Paused().Code {
		s.Log.Warn("rollout paused", "import", imp.ID, "step", seen.Step, "why", why.Text)
	}
	switch err := s.Store.NoteRollout(ctx, imp, seen); {
	case err != nil || next == wait:
		return err
	case next == callRoll:
		return s.Store.CallRoll(ctx, imp)
	}
	return s.advance(ctx, imp, cohort, model.Actor{}, false)
}
