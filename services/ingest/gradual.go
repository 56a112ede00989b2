package ingest

import (
	"cmp"
	"context"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// A rollout passes through the pipeline twice. The first time, its plan becomes an overlay instead of being staged. The
// second time, the same plan is staged on top of whatever has been published meanwhile, none of which touched its keys.

// The bounds of a rollout, whose changes every reader holds in memory.
const (
	maxRolloutRows  = 10_000
	maxRolloutBytes = 16 << 20
)

var errRolloutTooLarge = model.Say("rollout_too_large",
	"a rollout may have at most 10,000 changes and failed rows, and 16 MiB of values, so nothing was published; split it")

// unfitForSteps says why a plan cannot be rolled out whoever is running, or is empty. It is asked before anyone approves or waits.
func (a *attempt) unfitForSteps(ctx context.Context, file *batch.File) (model.Message, error) {
	if c := a.imp.Counts; c.Changed()+c.Pruned+c.Failed > maxRolloutRows {
		return errRolloutTooLarge, nil
	}
	var unfit model.Message
	bytes := 0
	err := file.EachGroup(ctx, 0, file.Batches, func(g *plan.Group) error {
		for i := range g.Rows {
			if bytes += len(g.Rows[i].Value); bytes > maxRolloutBytes {
				unfit = errRolloutTooLarge
			} else if g.Rows[i].Key == layers.IncludeKey {
				unfit = model.Say("rollout_of_includes", "{namespace} {key} decides which layers an app has, and cannot be rolled out, "+
					"so nothing was published; change it by itself", "namespace", g.Namespace.Name, "key", layers.IncludeKey)
			}
		}
		return nil
	})
	return unfit, err
}

// startRollout gives a plan's changes to the instances of its first step. The import holds its namespaces.
func (a *attempt) startRollout(ctx context.Context, file *batch.File) error {
	imp := a.imp
	written, err := file.Written(ctx)
	if err != nil {
		return err
	}
	refusal, err := a.inTheWay(ctx, file)
	if err != nil {
		return err
	} else if refusal.Text != "" {
		return a.failPlan(ctx, file, nil, refusal)
	}
	if called, err := a.Rollouts.CallRollFirst(ctx, a.lease, imp, written); called {
		return err
	}
	first, refusal, err := a.Rollouts.First(ctx, imp, written)
	if err != nil {
		return err
	} else if refusal.Text != "" {
		return a.failPlan(ctx, file, nil, refusal)
	}
	if err := a.stageOverlay(ctx, file); err != nil {
		return err
	}
	imp.Linked = true // its instances have run all of it together
	return a.Store.StartRollout(ctx, a.lease, imp.Result, file.Batches, first)
}

// inTheWay says which other rollouts keep a plan's from starting, or is empty.
func (a *attempt) inTheWay(ctx context.Context, file *batch.File) (refusal model.Message, err error) {
	others, err := a.Store.Rollouts(ctx)
	if err != nil {
		return refusal, err
	}
	if len(others) >= model.MaxRollouts {
		return model.Say("too_many_rollouts", "100 rollouts are under way already, so nothing was published; finish or abort some"), nil
	}
	err = file.EachGroup(ctx, 0, file.Batches, func(g *plan.Group) error {
		rolled, err := a.Store.RolledKeys(ctx, g.Namespace.ID)
		for i := range g.Rows {
			if other, found := rolled.Of(g.Rows[i].Key); found && refusal.Text == "" {
				refusal = model.Say("already_rolling", "{namespace} {key} is being rolled out by import {import}, so nothing was published; "+
					"finish that with `sluice advance`, or abort it with `sluice cancel`",
					"namespace", g.Namespace.Name, "key", g.Rows[i].Key, "import", other.ID)
			}
		}
		return err
	})
	return refusal, err
}

func (a *attempt) stageOverlay(ctx context.Context, file *batch.File) error {
	for piece := range file.Batches {
		var changes []model.Staged
		err := file.EachGroup(ctx, piece, piece+1, func(g *plan.Group) error {
			// Even a row that only guesses a secret rightly is one of them, or its absence would say so.
			for i := range g.Rows {
				changes = append(changes, model.Staged{NamespaceID: g.Namespace.ID, Item: g.Rows[i].Item(g.Namespace.Revision + 1)})
			}
			return nil
		})
		if err == nil {
			err = a.Store.StageOverlay(ctx, a.lease, piece == 0, changes)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// finishRollout stores a rollout's plan again, for the revisions at which it now holds its namespaces, and starts staging it.
func (a *attempt) finishRollout(ctx context.Context, file *batch.File) (*batch.File, error) {
	imp := a.imp
	held, err := a.Store.Members(ctx, imp)
	if err != nil {
		return nil, err
	}
	bases := map[int64]*model.Namespace{}
	for i := range held {
		bases[held[i].ID] = &held[i].Namespace
	}
	rowsOf := func(first, end int) (rows []plan.PlacedRow, err error) {
		err = file.EachGroup(ctx, first, end, func(g *plan.Group) error {
			for i := range g.Rows {
				rows = append(rows, plan.PlacedRow{Namespace: cmp.Or(bases[g.Namespace.ID], &g.Namespace), Row: &g.Rows[i]})
			}
			return nil
		})
		return rows, err
	}
	writes, err := rowsOf(0, file.Batches)
	if err != nil {
		return nil, err
	}
	contents := batch.Contents{ImportID: imp.ID, ImportSeq: imp.Seq, Writes: batch.Listed(writes), Fields: file.Fields}
	if contents.Failures, err = rowsOf(file.Batches, file.Pieces()); err != nil {
		return nil, err
	}
	imp.Plan = planKey(imp, a.lease.Epoch)
	if file, err = a.plans.Write(ctx, imp.Plan, contents, a.Import.BatchRows); err != nil {
		return nil, err
	}
	return file, a.Store.StartStaging(ctx, a.lease, imp.Result, file.Batches)
}

// overrideRollout deals with an edit that publishes nothing, since it asks for what is published. If a rollout gives some
// instances something else, the edit is a hotfix all the same. It reports whether it was.
func (s *Service) overrideRollout(ctx context.Context, e *editing) (bool, error) {
	key := e.table.Only().Key
	if e.Change.KeepsValue || e.Import.Options.Release != (events.Release{}) || !e.Operator.Can(auth.Write, e.namespace.App, e.namespace.Env) {
		return false, nil
	}
	rolled, err := s.Store.RolledKeys(ctx, e.namespace.ID)
	rollout, found := rolled.Of(key)
	if !found {
		return false, err
	}
	return true, s.Store.AbortFor(ctx, rollout.Seq, &store.Hotfix{By: e.Import, Name: e.namespace.Name, Key: key})
}
