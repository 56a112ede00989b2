package store

import (
	"context"
	"maps"
	"slices"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// publishPlanned leaves what staging and publishing would, with one statement for each table however many imports there are.
func (t *tx) publishPlanned(ctx context.Context, all []plannedSmall) error {
	if len(all) == 0 {
		return nil
	}
	if err := t.insertPublished(ctx, all); err != nil {
		return err
	}
	var news announcements
	var members [][]any
	var versions []model.Staged
	counters := map[int64]int64{}
	for _, p := range all {
		if err := t.settleSmall(ctx, p, &news); err != nil {
			return err
		}
		members, versions = append(members, memberRows(p.Import, p.members)...), append(versions, p.rows...)
		for _, row := range p.rows {
			counters[row.NamespaceID] = row.Version
		}
	}
	if err := t.insertMembers(ctx, members); err != nil {
		return err
	}
	if err := t.insertVersions(ctx, versions); err != nil {
		return err
	}
	if err := t.announce(ctx, news); err != nil {
		return err
	}
	t.AfterCommit(t.store.Changed.Fire)
	err := t.moveCounters(ctx, counters)
	if err == nil && slices.ContainsFunc(versions, func(v model.Staged) bool { return v.Key == layers.IncludeKey }) {
		err = t.abortIfReachMoved(ctx)
	}
	return err
}

// insertPublished records imports that have succeeded, and gives each its Seq.
func (t *tx) insertPublished(ctx context.Context, all []plannedSmall) (err error) {
	var rows, ids []any
	for _, p := range all {
		imp := p.Import
		imp.Status, imp.Phase = events.Success, events.PhaseDone
		imp.CreatedAt, imp.PhaseAt, imp.FinishedAt = imp.Now, imp.Now, imp.Now
		imp.CountSame()
		rows, ids = append(rows, importRow(imp, p.OnceKey)...), append(ids, imp.ID)
	}
	if all[0].Import.Seq, err = t.Insert(ctx, insertImports(len(all)), rows...); err != nil || len(all) == 1 {
		return err
	}
	// The rows' numbers rise in their order, but not always by one.
	query := "SELECT seq FROM imports WHERE id IN (" + db.Marks("?", len(ids)) + ") ORDER BY seq"
	seqs, err := db.List(ctx, t.Conn, db.Scalar[int64], query, ids...)
	for i, seq := range seqs {
		all[i].Import.Seq = seq
	}
	return err
}

// settleSmall adds an import's revisions and its completion to the announcements.
func (t *tx) settleSmall(ctx context.Context, p plannedSmall, news *announcements) error {
	imp := p.Import
	for _, m := range p.members {
		if m.Published {
			news.addRevision(imp, m.At(m.Revision+1))
		}
	}
	standing := model.Standing{Named: p.members[:min(len(p.members), events.Shown)], NamedCount: len(p.members)}
	completion, err := t.store.reporter.ImportCompleted(imp, standing)
	if err != nil {
		return err
	}
	news.addCompletion(completion, imp.ID, imp.TraceParent, imp.Options.CallbackURL)
	t.AfterCommit(func() { t.store.settled(imp) })
	return t.saveCredits(ctx, imp)
}

// moveCounters sets the revisions of namespaces, by id.
func (t *tx) moveCounters(ctx context.Context, counters map[int64]int64) error {
	if len(counters) == 0 {
		return nil
	}
	ids := slices.Sorted(maps.Keys(counters))
	q := db.SQL("UPDATE namespaces {by id} SET revision = CASE id")
	for _, id := range ids {
		q.Add(" WHEN ? THEN ?", id, counters[id])
	}
	if err := t.Exec(ctx, q.Text()+" END WHERE id IN ("+db.Numbers(ids)+")", q.Args...); err != nil {
		return err
	}
	_, err := t.catchUpWithRecovery(ctx, ids)
	return err
}
