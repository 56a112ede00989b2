package plan

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sluice/sluice/internal/model"
)

// Stored is the items that a table is compared with.
type Stored interface {
	// Match returns the newest version of each of keys, which are sorted and distinct.
	// That is a tombstone for a key that was deleted, and the zero Item for one that never existed.
	Match(ctx context.Context, ns model.Namespace, keys []string) ([]model.Item, error)
	// Items visits the live items after a key, in key order, until visit returns false.
	Items(ctx context.Context, ns model.Namespace, after string, visit func(*model.PublishedItem) bool) error
}

// Compare gives every row its outcome, against the revisions given to Bind.
func (t *Table) Compare(ctx context.Context, stored Stored) error {
	// Two at a time keeps the database reading while this process compares.
	readers, readCtx := errgroup.WithContext(ctx)
	readers.SetLimit(2)
	for _, g := range t.sortedGroups() {
		readers.Go(func() error { return t.compareGroup(readCtx, stored, g) })
	}
	if err := readers.Wait(); err != nil {
		return err
	}
	for _, g := range t.strays {
		for i := range g.Rows {
			// With no namespace to look in, the key might be a stored secret.
			g.Rows[i].Hide = g.Rows[i].Hide || t.Denied
		}
	}
	if err := t.checkDependencies(ctx, stored); err != nil {
		return err
	}
	if t.Options.Prune {
		return t.prune(ctx, stored)
	}
	return nil
}

func (t *Table) compareGroup(ctx context.Context, stored Stored, g *Group) error {
	keys := make([]string, len(g.Rows))
	for i := range g.Rows {
		keys[i] = g.Rows[i].Key
	}
	keys = slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return len(key) > 4*MaxKey })
	items, err := stored.Match(ctx, g.Namespace, keys)
	if err != nil {
		return err
	}
	at := 0
	for i := range g.Rows {
		row := &g.Rows[i]
		for at < len(keys) && keys[at] < row.Key {
			at++
		}
		if at < len(keys) && keys[at] == row.Key {
			t.decide(g.Namespace.Name, row, items[at])
		}
	}
	return nil
}
