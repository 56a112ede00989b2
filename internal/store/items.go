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

// newest selects each key's newest version at or below a revision, tombstones
// included. It takes the namespace and the revision, then the arguments of keys.
// On both engines this shape is several times faster than a correlated subquery.
func newest(keys, limit string) string {
	return " FROM (SELECT ns, k, MAX(rev) rev FROM versions {by key} WHERE ns = ? AND +rev <= ? AND " + keys +
		" GROUP BY ns, k" + limit + ") m {then} versions v {by id} ON v.ns = m.ns AND v.rev = m.rev AND v.k = m.k"
}

// Items visits the live items after a key, in key order, until visit returns
// false. It reads in short queries and holds no connection while visit runs. If it
// returns an error, what was visited may be incomplete.
func (s *Store) Items(ctx context.Context, ns model.Namespace, after string, visit func(*model.PublishedItem) bool) error {
	query := "SELECT " + publishedColumns + newest("k > ?", " ORDER BY ns, k LIMIT ?") + joinRevision + "ORDER BY m.k"
	err := s.inKeyOrder(ctx, s.publishedFields, query, []any{ns.ID, ns.Revision}, after, func(item *model.PublishedItem) bool {
		return item.Deleted || visit(item)
	})
	if err != nil {
		return err
	}
	return s.checkFloor(ctx, ns)
}

// Written visits what one published revision wrote, as Items does, but with its tombstones.
func (s *Store) Written(ctx context.Context, ns model.Namespace, after string, visit func(*model.Item) bool) error {
	const query = "SELECT " + itemColumns + " FROM versions v {by id} WHERE ns = ? AND rev = ? AND k > ? ORDER BY k LIMIT ?"
	fields := func(item *model.PublishedItem) []any { return s.itemFields(&item.Item) }
	err := s.inKeyOrder(ctx, fields, query, []any{ns.ID, ns.Revision}, after, func(item *model.PublishedItem) bool {
		return visit(&item.Item)
	})
	if err != nil {
		return err
	}
	// The floor's own revision may have lost its tombstones.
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
