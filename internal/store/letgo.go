package store

import (
	"context"
	"strconv"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// LetGo gives up a leased import that is planning, and frees its namespaces until it is due
// again after a delay. It goes back to validating, where its sender's later imports still wait
// for it. It returns ErrMovedOn if the import is in another phase, and so holds nothing or cannot let go.
func (s *Store) LetGo(ctx context.Context, l Lease, delay time.Duration) error {
	return s.write(ctx, "let_go", func(t *tx) error {
		imp, err := t.guardLease(ctx, l, events.PhasePlanning)
		if err != nil {
			return err
		}
		return t.startOver(ctx, imp, ", epoch = epoch + 1, due_at = {now} + "+strconv.FormatInt(delay.Milliseconds(), 10))
	})
}

// MoveToLargeLane gives up a leased import that has turned out to be large. It holds
// nothing while it waits for its turn, and the attempt does not count against it.
func (s *Store) MoveToLargeLane(ctx context.Context, l Lease) error {
	return s.write(ctx, "let_go", func(t *tx) error {
		imp, err := t.guardLease(ctx, l, events.PhaseValidating, events.PhasePlanning)
		if err != nil {
			return err
		}
		return t.startOver(ctx, imp, ", large = TRUE, epoch = epoch + 1, attempts = attempts - 1, due_at = {now}")
	})
}

func (t *tx) startOver(ctx context.Context, imp *model.Import, lease string) error {
	if err := t.freeAll(ctx, imp); err != nil {
		return err
	}
	// An applied preview keeps its members, which say what revisions its plan is for, and so does any other held plan.
	if imp.Plan == "" && !imp.Replanned() {
		imp.Scoped = false
		if err := t.dropMembers(ctx, imp); err != nil {
			return err
		}
	}
	return t.move(ctx, imp, events.PhaseValidating, events.Pending, lease)
}
