package store

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
)

// The columns of a version v, and the join to its revision r.
const (
	itemColumns      = "v.k, v.sealed * v.ns, v.value, v.description, v.rev, v.hot_reload, v.secret, v.deleted, v.form, v.place"
	PublishedColumns = itemColumns + ", r.import_id, r.operator, r.created_at"
	JoinRevision     = " {then} revisions r ON r.ns = v.ns AND r.rev = v.rev "
)

func (s *Store) itemFields(i *model.Item) []any {
	value := &valueColumn{keys: s.keys, item: i}
	return []any{
		&i.Key, &value.sealedIn, value, &i.Description, &i.Version, &i.HotReload, &i.Secret, &i.Deleted,
		formColumn{&i.Form}, (*string)(&i.Position),
	}
}

// PublishedFields says where PublishedColumns go. It opens a sealed value.
func (s *Store) PublishedFields(a *model.PublishedItem) []any {
	return append(s.itemFields(&a.Item), &a.ImportID, &a.Operator, db.Time(&a.CreatedAt))
}

// AllKeys is a limit for EachKey that no namespace reaches.
const AllKeys = math.MaxInt32

// Items visits the live items after a key, in key order, until visit returns
// false. It reads in short queries and holds no connection while visit runs. If it
// returns an error, what was visited may be incomplete.
func (s *Store) Items(ctx context.Context, ns model.Namespace, after string, visit func(*model.PublishedItem) bool) error {
	return s.Newest(ctx, ns, after, func(item *model.PublishedItem) bool { return item.Deleted || visit(item) })
}

// Newest is Items with the tombstones.
func (s *Store) Newest(ctx context.Context, ns model.Namespace, after string, visit func(*model.PublishedItem) bool) error {
	find, err := s.newFinder(ctx, ns)
	if err != nil {
		return err
	}
	query := func(after string, limit int) *db.Statement { return find.after(PublishedColumns, after, limit) }
	err = s.inKeyOrder(ctx, s.PublishedFields, query, after, visit)
	if err != nil {
		return err
	}
	return s.checkFloor(ctx, ns)
}

// EachKey visits the newest versions of up to limit keys, tombstones included, with only their keys and flags. It reads no
// values. visit must not wait for anything, because a statement is open while it runs.
func (s *Store) EachKey(ctx context.Context, ns model.Namespace, limit int, visit func(*model.Item)) error {
	find, err := s.newFinder(ctx, ns)
	if err != nil {
		return err
	}
	q := find.after("v.k, v.secret, v.deleted", "", limit)
	var item model.Item
	err = s.DB.Each(ctx, func(rows *sql.Rows) error {
		err := rows.Scan(&item.Key, &item.Secret, &item.Deleted)
		if err == nil {
			visit(&item)
		}
		return err
	}, q.Text(), q.Args...)
	if err != nil {
		return err
	}
	return s.checkFloor(ctx, ns)
}

// Written visits what one published revision wrote, as Items does, but with its tombstones.
// For a revision that a recovery made, it returns ErrSkipped.
func (s *Store) Written(ctx context.Context, ns model.Namespace, after string, visit func(*model.Item) bool) error {
	query := func(after string, limit int) *db.Statement {
		return db.SQL("SELECT "+itemColumns+" FROM versions v {by id} WHERE ns = ? AND rev = ? AND k > ? ORDER BY k LIMIT ?",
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

// WrittenByEach is Written in one statement for small revisions of different namespaces, by namespace id. It leaves out a
// revision that Written would refuse, and returns nothing if they have more than maxRows versions, or a page's bytes, between them.
func (s *Store) WrittenByEach(ctx context.Context, revisions []model.Namespace, maxRows int) (map[int64][]model.Item, error) {
	q := db.SQL("SELECT " + itemColumns + `, v.ns FROM revisions r {by id} {then} namespaces n ON n.id = r.ns
		{then} versions v {by id} ON v.ns = r.ns AND v.rev = r.rev
		WHERE r.rev > n.floor_revision AND (r.rev = 1 OR (SELECT 1 FROM revisions p WHERE p.ns = r.ns AND p.rev = r.rev - 1) = 1) AND (1 = 0`)
	for _, ns := range revisions {
		q.Add(" OR (r.ns = ? AND r.rev = ?)", ns.ID, ns.Revision)
	}
	q.Add(") LIMIT ?", maxRows+1)
	written := map[int64][]model.Item{}
	var namespace int64
	var item model.Item
	into, count, bytes := append(s.itemFields(&item), &namespace), 0, 0
	err := s.DB.Each(ctx, func(rows *sql.Rows) error {
		if count++; count > maxRows || bytes > PageBytes {
			return errPageFull
		}
		err := rows.Scan(into...)
		written[namespace] = append(written[namespace], item)
		bytes += len(item.Value) + len(item.Description)
		return err
	}, q.Text(), q.Args...)
	if errors.Is(err, errPageFull) {
		return nil, nil
	}
	for _, items := range written {
		slices.SortFunc(items, func(a, b model.Item) int { return strings.Compare(a.Key, b.Key) })
	}
	return written, err
}

// History returns up to limit of a key's versions at or below the namespace's revision, newest
// first. It returns fewer if they are large. more is true if there are older ones.
func (s *Store) History(ctx context.Context, ns model.Namespace, key string, limit int) (
	versions []model.PublishedItem, more bool, err error,
) {
	versions, cut, err := s.newPager().read(ctx, s.PublishedFields, "SELECT "+PublishedColumns+" FROM versions v {by key}"+JoinRevision+
		"WHERE v.ns = ? AND v.k = ? AND v.rev <= ? ORDER BY v.rev DESC LIMIT ?", ns.ID, key, ns.Revision, limit+1)
	return versions[:min(len(versions), limit)], cut || len(versions) > limit, err
}

// HasPositions reports whether any version up to a revision has a position. It reads no values.
func (s *Store) HasPositions(ctx context.Context, ns model.Namespace) (bool, error) {
	return db.Value[bool](ctx, s.DB.Conn,
		"SELECT 1 FROM versions {by id} WHERE ns = ? AND rev <= ? AND place <> '' LIMIT 1", ns.ID, ns.Revision)
}
