package ingest

import (
	"context"
	"errors"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
)

// readRollback makes a row for each key that an import changed. A key that is no longer as the import left it is a conflict.
func (s *Service) readRollback(ctx context.Context, id string, t *plan.Table) error {
	parent, err := s.Store.Import(ctx, id)
	if err != nil {
		return err
	}
	var pending []diff
	var failure error
	bytes := 0
	err = s.published(ctx, parent, selection{}, func(d diff) bool {
		if len(pending) > 0 && (d.in != pending[0].in || len(pending) == diffsAtOnce || bytes > diffBytesAtOnce) {
			failure = s.undo(ctx, pending, t)
			pending, bytes = nil, 0
		}
		pending, bytes = append(pending, d), bytes+d.valueBytes()
		return failure == nil
	})
	if errors.Is(err, model.ErrBelowFloor) {
		return model.RefuseInput("below_floor",
			"retention has removed the values from before import %s, so it cannot be rolled back; import them from a file", id)
	}
	if err != nil || failure != nil || len(pending) == 0 {
		return errors.Join(err, failure)
	}
	return s.undo(ctx, pending, t)
}

// undo adds the rows that undo some changes to one namespace.
func (s *Service) undo(ctx context.Context, diffs []diff, t *plan.Table) error {
	now, err := s.Store.Namespace(ctx, diffs[0].in.Name)
	if err != nil {
		return err
	}
	// expected is the version that each key may have: the import's own, or a later one if all that came between has been undone.
	expected := make([]int64, len(diffs))
	err = s.Store.Match(ctx, *now, keysOfDiffs(diffs), func(at int, newest *model.Item) error {
		expected[at] = diffs[at].item.Version
		if newest.SameAs(&diffs[at].item) {
			expected[at] = newest.Version
		}
		return nil
	})
	for i := 0; i < len(diffs) && err == nil; i++ {
		before := model.Item{Key: diffs[i].item.Key}
		if diffs[i].old != nil {
			before = diffs[i].old.Item
		}
		change := model.Restore(now.Name, &before)
		change.Version = model.Some(expected[i])
		err = t.AddNext(change)
	}
	return err
}
