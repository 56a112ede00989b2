package store

import (
	"context"

	"github.com/sluice/sluice/internal/model"
)

const (
	itemColumns      = "v.k, v.sealed * v.ns, v.value, v.description, v.rev, v.hot_reload, v.secret, v.deleted"
	publishedColumns = itemColumns + ", r.import_id, r.operator, r.created_at"
	joinRevision     = " {then} revisions r ON r.ns = v.ns AND r.rev = v.rev "
)

func (c conn) itemFields(i *model.Item) []any {
	value := &valueColumn{keys: c.keys, item: i}
	return []any{&i.Key, &value.sealedIn, value, &i.Description, &i.Version, &i.HotReload, &i.Secret, &i.Deleted}
}

func (c conn) publishedFields(a *model.PublishedItem) []any {
	return append(c.itemFields(&a.Item), &a.ImportID, &a.Operator, timeColumn{&a.CreatedAt})
}

// Items visits the live items after a key, in key order, until visit returns
// false. It reads in short queries and holds no connection while visit runs. If it
// returns an error, what was visited may be incomplete.
func (s *Store) Items(ctx context.Context, ns model.Namespace, after string, visit func(*model.PublishedItem) bool) error {
	return s.newest(ctx, ns, after, func(item *model.PublishedItem) bool { return item.Deleted || visit(item) })
}

// newest is Items with the tombstones.
func (s *Store) newest(ctx context.Context, ns model.Namespace, after string, visit func(*model.PublishedItem) bool) error {
	find, err := s.newFinder(ctx, ns)
	if err != nil {
		return err
	}
	query := func(after string, limit int) *statement { return find.after(publishedColumns, after, limit) }
	err = s.inKeyOrder(ctx, s.publishedFields, query, after, visit)
	if err != nil {
		return err
	}
	return s.checkFloor(ctx, ns)
}

// Written visits what one published revision wrote, as Items does, but with its tombstones.
// For a revision that a recovery made, it returns ErrSkipped.
func (s *Store) Written(ctx context.Context, ns model.Namespace, after string, visit func(*model.Item) bool) error {
	query := func(after string, limit int) *statement {
		return new(statement).add("SELECT "+itemColumns+" FROM versions v {by id} WHERE ns = ? AND rev = ? AND k > ? ORDER BY k LIMIT ?",
			ns.ID, ns.Revision, after, limit)
	}
	fields := func(item *model.PublishedItem) []any { return s.itemFields(&item.Item) }
	err := s.inKeyOrder(ctx, fields, query, after, func(item *model.PublishedItem) bool {
		return visit(&item.Item)
	})
	if err != nil {
		return err
	}
	// The floor's own revision may have lost its tombstones, and a recovery's does not say what a cache must change.
	return s.checkFloor(ctx, ns.At(ns.Revision-1))
}

// History returns up to limit of a key's versions at or below the namespace's revision, newest
// first. It returns fewer if they are large. more is true if there are older ones.
func (s *Store) History(ctx context.Context, ns model.Namespace, key string, limit int) (
	versions []model.PublishedItem, more bool, err error,
) {
	versions, cut, err := s.newPager().read(ctx, s.publishedFields, "SELECT "+publishedColumns+" FROM versions v {by key}"+joinRevision+
		"WHERE v.ns = ? AND v.k = ? AND v.rev <= ? ORDER BY v.rev DESC LIMIT ?", ns.ID, key, ns.Revision, limit+1)
	return versions[:min(len(versions), limit)], cut || len(versions) > limit, err
}
