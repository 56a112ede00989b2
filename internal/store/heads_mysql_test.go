//go:build stack

package store_test

import (
	"database/sql"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/internal/store/reports"
)

// examined counts the rows that MySQL reads for some work.
func (r *rig) examined(work func(*store.Store) error) (rows int) {
	// A transaction keeps to one session, whose counters these are.
	require.NoError(r.t, r.DB.Write(r.ctx, "test", func(x *db.Tx) error {
		reads := func() (sum int) {
			require.NoError(r.t, x.Each(r.ctx, func(rows *sql.Rows) error {
				var name string
				var value int
				err := rows.Scan(&name, &value)
				sum += value
				return err
			}, "SHOW SESSION STATUS LIKE 'Handler_read%'"))
			return sum
		}
		before := reads()
		err := work(store.New(&db.DB{Conn: x.Conn}, terse{}, nil, nil))
		rows = reads() - before
		return err
	}))
	return rows
}

func TestReadsExamineNoMoreRowsAfterManyRewrites(t *testing.T) {
	const keyCount, rewrites = 300, 40
	r := newRig(t)
	var keys []string
	var items []model.Item
	for n := range keyCount {
		keys = append(keys, fmt.Sprintf("key%03d", n))
		items = append(items, kv(keys[n], "v"))
	}
	fresh, old := r.publishItems(bank, items...), model.Namespace{}
	for range rewrites {
		old = r.publishItems(shop, items...)
	}
	r.raiseFully(old)
	skip := func(*sql.Rows) error { return nil }
	reads := map[string]func(*store.Store, model.Namespace) error{
		"Items": func(s *store.Store, ns model.Namespace) error {
			return s.Items(r.ctx, ns, "", func(*model.PublishedItem) bool { return true })
		},
		"Lookup": func(s *store.Store, ns model.Namespace) error {
			_, err := s.Lookup(r.ctx, ns, keys[7])
			return err
		},
		"LookupEach": func(s *store.Store, ns model.Namespace) error {
			return s.LookupEach(r.ctx, ns, keys, func(int, *model.PublishedItem) bool { return true })
		},
		"SecretKeys": func(s *store.Store, ns model.Namespace) error {
			_, err := s.SecretKeys(r.ctx, ns.Name, keys)
			return err
		},
		"an export": func(s *store.Store, ns model.Namespace) error {
			query, args := s.DB.Spell(reports.Items(store.Audience{Readable: []model.Name{ns.Name}}))
			return s.DB.Each(r.ctx, skip, query, args...)
		},
		"one key of the view": func(s *store.Store, ns model.Namespace) error {
			return s.DB.Each(r.ctx, skip, "SELECT * FROM config_item WHERE app = '"+ns.App+"' AND env = 'prod' AND config_key = 'key007'")
		},
	}
	compare := func(limit float64) {
		for name, read := range reads {
			base := r.examined(func(s *store.Store) error { return read(s, fresh) })
			got := r.examined(func(s *store.Store) error { return read(s, old) })
			t.Logf("%s: %d rows when new, %d at revision %d", name, base, got, old.Revision)
			require.Less(t, base, 10*keyCount, name)
			require.LessOrEqual(t, float64(got), limit*float64(base), name)
		}
	}
	compare(1.5)
	old = r.publishItems(shop, items[:10]...)
	compare(4) // until the watermark has caught up
}
