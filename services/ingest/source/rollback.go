package source

import (
	"context"
	"errors"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/services/ingest/outcome"
)

// Rollback makes a row for each key that an import, named by its id, changed. A key that is no longer as it left it is a conflict.
type Rollback string

func (Rollback) name() string { return "rollbackOf" }

func (id Rollback) read(ctx context.Context, r *reading) error {
	parent, err := r.Store.Import(ctx, string(id))
	if err != nil {
		return err
	}
	var pending []outcome.Diff
	var failure error
	bytes := 0
	err = r.Outcomes.Changes(ctx, parent, outcome.Selection{}, func(d outcome.Diff) bool {
		if len(pending) > 0 && (d.In != pending[0].In || len(pending) == outcome.DiffsAtOnce || bytes > outcome.DiffBytesAtOnce) {
			failure = r.undo(ctx, pending)
			pending, bytes = nil, 0
		}
		pending, bytes = append(pending, d), bytes+d.ValueBytes()
		return failure == nil
	})
	if errors.Is(err, model.ErrBelowFloor) {
		return model.RefuseInput("below_floor",
			"retention has removed the values from before import {import}, so it cannot be rolled back; import them from a file",
			"import", id)
	}
	if err != nil || failure != nil || len(pending) == 0 {
		return errors.Join(err, failure)
	}
	return r.undo(ctx, pending)
}

// undo adds the rows that undo some changes to one namespace.
func (r *reading) undo(ctx context.Context, diffs []outcome.Diff) error {
	now, err := r.Store.Namespace(ctx, diffs[0].In.Name)
	if err != nil {
		return err
	}
	// expected is the version that each key may have: the import's own, or a later one if all that came between has been undone.
	expected := make([]int64, len(diffs))
	err = r.Store.Match(ctx, *now, outcome.KeysOfDiffs(diffs), func(at int, newest *model.Item) error {
		expected[at] = diffs[at].Item.Version
		if newest.SameAs(&diffs[at].Item) {
			expected[at] = newest.Version
		}
		return nil
	})
	for i := 0; i < len(diffs) && err == nil; i++ {
		before := model.Item{Key: diffs[i].Item.Key}
		if diffs[i].Old != nil {
			before = diffs[i].Old.Item
		}
		change := model.Restore(now.Name, &before)
		change.Version = model.Some(expected[i])
		err = r.table.AddNext(change)
	}
	return err
}
