package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
)

// keysAtOnce bounds the keys in one statement.
const keysAtOnce = 500

// Lookup returns a key's newest version, which may be a tombstone, or nil if it has none.
func (s *Store) Lookup(ctx context.Context, ns model.Namespace, key string) (*model.PublishedItem, error) {
	// Every engine finds a MAX in one step of the index. MariaDB would sort the key's history for an ORDER BY.
	found, err := db.One(ctx, s.DB.Conn, s.PublishedFields, "SELECT "+PublishedColumns+" FROM versions v"+JoinRevision+
		"WHERE v.ns = ? AND v.k = ? AND v.rev = (SELECT MAX(rev) FROM versions {by key} WHERE ns = ? AND k = ? AND rev <= ?)",
		ns.ID, key, ns.ID, key, ns.Revision)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return nil, err
	}
	return found, s.checkFloor(ctx, ns)
}

// LookupEach is Lookup for keys that are sorted and distinct. It visits them in order, by
// their index, until visit returns false. If it returns an error, what was visited may be wrong.
func (s *Store) LookupEach(ctx context.Context, ns model.Namespace, keys []string, visit func(int, *model.PublishedItem) bool) error {
	find, err := s.newFinder(ctx, ns)
	if err != nil {
		return err
	}
	p := s.newPager()
	for at := 0; at < len(keys); {
		some := keys[at:min(at+p.rows, at+keysAtOnce, len(keys))]
		q := find.of(PublishedColumns, some)
		page, cut, err := p.read(ctx, s.PublishedFields, q.Text(), q.Args...)
		if err != nil {
			return err
		}
		for _, key := range some {
			if cut && len(page) == 0 {
				break
			}
			var found *model.PublishedItem
			if len(page) > 0 && page[0].Key == key {
				found, page = &page[0], page[1:]
			}
			if !visit(at, found) {
				return s.checkFloor(ctx, ns)
			}
			at++
		}
	}
	return s.checkFloor(ctx, ns)
}

// Match visits each of keys once, by its index and in no order, with its newest version.
// That is the zero Item for a key that never existed. keys must be sorted and distinct.
// It holds one version at a time, and its cost follows the number of keys, not the size of
// the namespace. visit must not wait for anything, because a statement is open while it runs.
func (s *Store) Match(ctx context.Context, ns model.Namespace, keys []string, visit func(int, *model.Item) error) error {
	m := &matcher{Store: s, keys: keys, seen: make([]bool, len(keys)), visit: visit}
	if ns.Revision > 0 {
		if err := m.findAll(ctx, ns); err != nil {
			return err
		}
	}
	var absent model.Item
	for at, seen := range m.seen {
		if seen {
			continue
		}
		if err := visit(at, &absent); err != nil {
			return err
		}
	}
	return nil
}

type matcher struct {
	*Store
	keys  []string
	seen  []bool
	visit func(int, *model.Item) error
	// last is the index of the latest key found.
	last int
}

func (m *matcher) findAll(ctx context.Context, ns model.Namespace) error {
	// Reading a namespace's versions in stored order costs about a quarter of looking
	// each key up, so try that until it has cost as much. Backwards, a key's first is its newest.
	if len(m.keys) >= 100 {
		budget := 4 * len(m.keys)
		read, err := m.offer(ctx, "SELECT "+itemColumns+" FROM versions v {by id} WHERE ns = ? AND rev <= ? "+
			"ORDER BY ns DESC, rev DESC, k DESC LIMIT ?", ns.ID, ns.Revision, budget)
		if err != nil {
			return err
		}
		if read < budget {
			return m.checkFloor(ctx, ns)
		}
	}
	var rest []string
	for at, key := range m.keys {
		if !m.seen[at] {
			rest = append(rest, key)
		}
	}
	find, err := m.newFinder(ctx, ns)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(rest, keysAtOnce) {
		q := find.of(itemColumns, some)
		if _, err := m.offer(ctx, q.Text(), q.Args...); err != nil {
			return err
		}
	}
	return m.checkFloor(ctx, ns)
}

// offer visits those of a query's versions that are the first seen of a wanted key.
func (m *matcher) offer(ctx context.Context, query string, args ...any) (read int, err error) {
	var item model.Item
	into := m.itemFields(&item)
	err = m.DB.Each(ctx, func(rows *sql.Rows) error {
		read++
		if err := rows.Scan(into...); err != nil {
			return err
		}
		at, wanted := m.indexOf(item.Key)
		if !wanted || m.seen[at] {
			return nil
		}
		m.seen[at], m.last = true, at
		return m.visit(at, &item)
	}, query, args...)
	return read, err
}

// indexOf tries the key before the last one first, since a revision's versions come in reverse key order.
func (m *matcher) indexOf(key string) (int, bool) {
	if m.last > 0 && m.keys[m.last-1] == key {
		return m.last - 1, true
	}
	return slices.BinarySearch(m.keys, key)
}
