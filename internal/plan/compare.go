package plan

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
)

// Stored is the items that a table is compared with.
type Stored interface {
	// Match visits each of keys, which are sorted and distinct, with its index and its newest version.
	// That is a tombstone for a key that was deleted, and the zero Item for one that never existed.
	Match(ctx context.Context, ns model.Namespace, keys []string, visit func(int, *model.Item) error) error
	// Items visits the live items after a key, in key order, until visit returns false.
	Items(ctx context.Context, ns model.Namespace, after string, visit func(*model.PublishedItem) bool) error
}

// Compare gives every row its outcome, against the revisions given to Bind.
func (t *Table) Compare(ctx context.Context, stored Stored) error {
	var lacking model.Sample
	spared := sparing{namespaces: map[Protection][]string{}}
	for _, part := range t.parts() {
		if err := t.comparePart(ctx, stored, part, &lacking); err != nil {
			return err
		}
		if err := t.prune(ctx, stored, part, &spared); err != nil {
			return err
		}
		if err := t.shelve(part); err != nil {
			return err
		}
	}
	t.hideStrays()
	t.warnOfSecrets()
	if t.ConfigFiles && t.Options.DryRun {
		t.countGuesses()
	}
	t.warnOfUnseen()
	if t.Options.Prune {
		t.warnOfSpared(spared)
	} else {
		t.warnOfLacking(lacking)
	}
	return nil
}

// comparePart decides the rows of some groups, and adds to lacking the stored keys that config files leave out.
func (t *Table) comparePart(ctx context.Context, stored Stored, groups []*Group, lacking *model.Sample) error {
	// Two at a time keeps the database reading while this process compares.
	readers, readCtx := errgroup.WithContext(ctx)
	readers.SetLimit(2)
	surveys := make([]*survey, len(groups))
	for i, g := range groups {
		readers.Go(loop.Catching(func() (err error) {
			if err := t.unshelve(g); err != nil {
				return err
			}
			if surveys[i], err = t.survey(readCtx, stored, g); err != nil {
				return err
			}
			return t.compareGroup(readCtx, stored, g)
		}))
	}
	if err := readers.Wait(); err != nil {
		return err
	}
	for i, g := range groups {
		if surveys[i] == nil {
			continue
		}
		surveys[i].addLacking(lacking)
		if err := t.replaceLists(g, surveys[i]); err != nil {
			return err
		}
	}
	if err := t.checkDependencies(ctx, stored, groups); err != nil {
		return err
	}
	return t.failBrokenLists(groups)
}

// compareGroup decides each row as its stored item goes by, so that it never holds them all.
func (t *Table) compareGroup(ctx context.Context, stored Stored, g *Group) error {
	keys, firstRows := make([]string, 0, len(g.Rows)), make([]int32, 0, len(g.Rows))
	for i := range g.Rows {
		key := g.Rows[i].Key
		if len(key) <= 4*MaxKey && (i == 0 || key != g.Rows[i-1].Key) {
			keys, firstRows = append(keys, key), append(firstRows, int32(i))
		}
	}
	var extras sharer
	in := t.targetOf(g.Namespace)
	return stored.Match(ctx, g.Namespace, keys, func(at int, newest *model.Item) error {
		for i := int(firstRows[at]); i < len(g.Rows) && g.Rows[i].Key == keys[at]; i++ {
			row := &g.Rows[i]
			before := *row
			t.decide(in, row, *newest)
			if row.Outcome == Unchanged || row.Outcome == Skipped {
				row.Description = before.Description // nothing will read the stored one
				if !row.Marks.Has(OfList) {
					row.Extra = before.Extra
				}
			}
			inherited := len(row.Value) + len(row.Description) - len(before.Value) - len(before.Description)
			if err := errors.Join(t.Memory.Take(inherited), t.account(&extras, row, before.Extra)); err != nil {
				return err
			}
		}
		return nil
	})
}
