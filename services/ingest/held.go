package ingest

import (
	"context"
	"slices"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/ingest/outcome"
)

// A preview, a proposal and a schedule are held plans: they lock nothing. When one's time comes and its namespaces have
// moved, it is planned again from the rows that its author saw, and publishes only if the changes are the same.

// movedKeys returns the keys that a new plan changes otherwise than an earlier one does, and that earlier plan.
func (a *attempt) movedKeys(ctx context.Context, earlierKey string, file *batch.File) (moved model.Sample, earlier *batch.File, err error) {
	if earlier, err = a.plans.Open(ctx, earlierKey); err != nil {
		return moved, nil, err
	}
	err = batch.Differences(ctx, earlier, file, func(name model.Name, key string) { moved.Add("%s %s", name, key) })
	return moved, earlier, err
}

// failIfStale fails an applied preview or a schedule whose changes are no longer those that were seen. It keeps the plan that was.
func (a *attempt) failIfStale(ctx context.Context, file *batch.File, members []model.Member) (stale bool, err error) {
	result := model.Result{Plan: a.imp.Held.Plan, Counts: a.imp.Held.Counts, Scoped: a.imp.Scoped}
	if a.imp.Scheduled != nil {
		result.Plan, result.Counts = a.imp.Scheduled.Plan, a.imp.Scheduled.Counts
	}
	moved, seen, err := a.movedKeys(ctx, result.Plan, file)
	if moved.Count == 0 || err != nil {
		return false, err
	}
	switch {
	case a.imp.Scheduled != nil:
		result.SetError(model.Say("stale_schedule",
			"these keys have changed since it was scheduled, so nothing was published: {keys}; make the change again", "keys", moved))
	case a.imp.Kind == events.KindEdit:
		result.SetError(model.Say("stale_edit", "someone has just changed {keys}; read it again, and redo the edit", "keys", moved))
	default:
		result.SetError(model.Say("stale_preview.keys", "these keys have changed since this preview was made: {keys}; preview again",
			"keys", moved))
	}
	return true, a.Store.Conclude(ctx, a.lease, events.Failed, result, seen.Batches, members)
}

// CheckFresh returns model.ErrStale if a key that a preview writes has changed since. Planning it again may find more.
func (s *Service) CheckFresh(ctx context.Context, imp *model.Import) error {
	members, err := s.Store.Members(ctx, imp)
	if err != nil {
		return err
	}
	var names []model.Name
	for _, m := range members {
		names = append(names, m.Name)
	}
	latest, err := s.Store.Counters(ctx, names)
	hasMoved := func(m model.Member) bool { return latest[m.Name].Revision != m.Revision }
	if err != nil || !slices.ContainsFunc(members, hasMoved) {
		return err
	}
	rows, err := s.Outcomes.Open(ctx, imp)
	for piece := 0; err == nil && piece < rows.Batches; piece++ {
		err = rows.Groups(ctx, piece, func(g *plan.Group) error {
			return s.Store.Match(ctx, latest[g.Namespace.Name], outcome.KeysOf(g.Rows), func(at int, newest *model.Item) error {
				if newest.Version != g.Rows[at].Replaces {
					return model.ErrStale
				}
				return nil
			})
		})
	}
	return err
}
