package reader

import (
	"context"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
)

// The counters come with the cohorts of the rollouts that are under way, so what an instance has of them can be told from
// any reading with no I/O. A view is of one caller: its namespaces say which rollouts it has, and its layers have their changes.

// rememberedSteps is ample for each set of rollouts that share a namespace.
const rememberedSteps = 10 * model.MaxRollouts

func (s *Service) queryCounters(ctx context.Context, names []model.Name) (map[model.Name]model.Namespace, error) {
	s.metrics.queries.Inc()
	found, err := s.Store.CountersWithSteps(ctx, names)
	counters := make(map[model.Name]model.Namespace, len(found))
	for _, ns := range found {
		if ns.Steps != "" && err == nil {
			ns.Overlay.Cohorts, err = s.cohortsOf(ctx, ns.Steps)
		}
		counters[ns.Name] = ns.Namespace
	}
	return counters, err
}

// cohortsOf returns the same pointer each time, so that a namespace which has not moved compares as equal.
func (s *Service) cohortsOf(ctx context.Context, steps store.Steps) (*[]*model.Cohort, error) {
	if known, ok := s.cohorts.Get(steps); ok {
		return known, nil
	}
	var cohorts []*model.Cohort
	for _, step := range steps.List() {
		cohort, err := s.Store.Cohort(ctx, step)
		if err != nil {
			return nil, err
		}
		cohorts = append(cohorts, cohort)
	}
	s.cohorts.Add(steps, &cohorts)
	return &cohorts, nil
}

// sees returns namespaces as the caller has them.
func (c Caller) sees(namespaces []model.Namespace) []model.Namespace {
	if !c.Identified {
		return model.SeenBy("", namespaces)
	}
	return model.SeenBy(c.Instance, namespaces)
}

// For returns a sight as another caller has it.
func (s Sight) For(c Caller) Sight {
	s.Namespaces = c.sees(s.Namespaces)
	return s
}

// Moves grows with each step and each ending of a rollout in any of a sight's namespaces.
func (s Sight) Moves() (moves int64) {
	for _, ns := range s.Namespaces {
		moves += ns.Overlay.Moves
	}
	return moves
}

// Rollouts returns the ids of those that the view's caller has.
func (v *View) Rollouts() []string { return model.RolloutsIn(v.Namespaces...) }
