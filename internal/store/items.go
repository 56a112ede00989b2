package store

import (
	"context"
	"database/sql"
	"slices"

	"github.com/sluice/sluice/internal/model"
)

const (
	itemColumns      = "v.k, v.value, v.description, v.rev, v.hot_reload, v.secret, v.deleted"
	publishedColumns = itemColumns + ", r.import_id, r.operator, r.created_at"
	joinRevision     = " {then} revisions r ON r.ns = v.ns AND r.rev = v.rev "
)

func itemFields(i *model.Item) []any {
	return []any{&i.Key, &i.Value, &i.Description, &i.Version, &i.HotReload, &i.Secret, &i.Deleted}
}

func publishedFields(a *model.PublishedItem) []any {
	return append(itemFields(&a.Item), &a.ImportID, &a.Operator, timeColumn{&a.CreatedAt})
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
	for chunk, more := 200, true; more; chunk = 2000 {
		items, err := list(ctx, s.conn, publishedFields,
			"SELECT "+publishedColumns+newest("k > ?",
				" ORDER BY ns, k LIMIT ?")+joinRevision+"ORDER BY m.k", ns.ID, ns.Revision, after, chunk)
		if err != nil {
			return err
		}
		more = len(items) == chunk
		for i := range items {
			after = items[i].Key
			if !items[i].Deleted && !visit(&items[i]) {
				more = false
				break
			}
		}
	}
	return s.checkFloor(ctx, ns)
}

// Lookup returns the newest version of each of keys that has one, tombstones included.
func (s *Store) Lookup(ctx context.Context, ns model.Namespace, keys []string) (map[string]*model.PublishedItem, error) {
	found := make(map[string]*model.PublishedItem, len(keys))
	if ns.Revision == 0 {
		return found, nil
	}
	if err := s.lookup(ctx, ns, keys, func(a *model.PublishedItem) { found[a.Key] = a }); err != nil {
		return nil, err
	}
	return found, s.checkFloor(ctx, ns)
}

func (c conn) lookup(ctx context.Context, ns model.Namespace, keys []string, visit func(*model.PublishedItem)) error {
	for chunk := range slices.Chunk(keys, 500) {
		args := []any{ns.ID, ns.Revision}
		for _, key := range chunk {
			args = append(args, key)
		}
		items, err := list(ctx, c, publishedFields,
			"SELECT "+publishedColumns+newest("k IN ("+marks("?", len(chunk))+")", "")+joinRevision, args...)
		if err != nil {
			return err
		}
		for i := range items {
			visit(&items[i])
		}
	}
	return nil
}

// Match returns what is stored for each of keys, which must be sorted and
// distinct. Its cost follows the number of keys, not the size of the namespace.
func (s *Store) Match(ctx context.Context, ns model.Namespace, keys []string) ([]model.Item, error) {
	stored := make([]model.Item, len(keys))
	if ns.Revision == 0 {
		return stored, nil
	}
	at := -1
	keep := func(item *model.Item) {
		// Versions mostly come in key order, so try the next key before searching.
		found := at+1 < len(keys) && keys[at+1] == item.Key
		at++
		if !found {
			if at, found = slices.BinarySearch(keys, item.Key); !found {
				at--
				return
			}
		}
		if item.Version > stored[at].Version {
			stored[at] = *item
			stored[at].Key = keys[at]
		}
	}
	// Reading a namespace's versions in stored order costs about a quarter of
	// looking each key up, so try that until it has cost as much.
	budget, read := 4*len(keys), 0
	if len(keys) >= 100 {
		var item model.Item
		into := itemFields(&item)
		err := s.each(ctx, func(rows *sql.Rows) error {
			read++
			err := rows.Scan(into...)
			keep(&item)
			return err
		}, "SELECT "+itemColumns+" FROM versions v {by id} WHERE ns = ? AND rev <= ? LIMIT ?", ns.ID, ns.Revision, budget)
		if err != nil {
			return nil, err
		}
	}
	if len(keys) < 100 || read == budget {
		clear(stored) // retention may since have removed what the scan saw, with its tombstone
		if err := s.lookup(ctx, ns, keys, func(a *model.PublishedItem) { keep(&a.Item) }); err != nil {
			return nil, err
		}
	}
	return stored, s.checkFloor(ctx, ns)
}

// Written returns what one published revision wrote, in key order, starting after a key.
func (s *Store) Written(ctx context.Context, ns model.Namespace, after string, limit int) ([]model.Item, error) {
	items, err := list(ctx, s.conn, itemFields,
		"SELECT "+itemColumns+" FROM versions v {by id} WHERE ns = ? AND rev = ? AND k > ? ORDER BY k LIMIT "+
			"?", ns.ID, ns.Revision, after, limit)
	if err != nil {
		return nil, err
	}
	// The floor's own revision may have lost its tombstones.
	return items, s.checkFloor(ctx, ns.At(ns.Revision-1))
}

// History returns a key's versions at or below the namespace's revision, newest first.
func (s *Store) History(ctx context.Context, ns model.Namespace, key string, limit int) ([]model.PublishedItem, error) {
	return list(ctx, s.conn, publishedFields,
		"SELECT "+publishedColumns+" FROM versions v {by key}"+joinRevision+"WHERE v.ns = ? AND v.k = ? AND v.rev <= ? ORDER BY v.rev "+
			"DESC LIMIT ?",
		ns.ID, key, ns.Revision, limit)
}
