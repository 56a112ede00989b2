package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sluice/sluice/internal/model"
)

// maxLoadedBytes bounds the stored text that one transaction holds.
const maxLoadedBytes = 4 << 20

// ErrNotLoaded means that a plan needs more of the store than a Loaded holds.
var ErrNotLoaded = errors.New("the import needs more than its own keys, or those are too large")

// Loaded is the newest versions of some keys, in memory. Its methods are those of Store, for these keys alone.
type Loaded struct{ items map[KeyID]model.Item }

// load reads keys in namespaces that the transaction has locked. Those of a held namespace may come from its staged rows.
func (t *tx) load(ctx context.Context, namespaces map[model.Name]model.Namespace, keys map[model.Name][]string) (*Loaded, error) {
	loaded := &Loaded{map[KeyID]model.Item{}}
	var args []any
	for name, some := range keys {
		ns := namespaces[name]
		for _, key := range some {
			id := KeyID{ns.ID, key}
			if _, repeated := loaded.items[id]; !repeated && ns.Revision > 0 {
				args = append(args, ns.ID, key)
			}
			loaded.items[id] = model.Item{}
		}
	}
	if len(args) == 0 {
		return loaded, nil
	}
	var namespace int64
	var item model.Item
	into, bytes := append(t.store.itemFields(&item), &namespace), 0
	return loaded, t.Each(ctx, func(rows *sql.Rows) error {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		if bytes += len(item.Value) + len(item.Description); bytes > maxLoadedBytes {
			return ErrNotLoaded
		}
		loaded.items[KeyID{namespace, item.Key}] = item
		return nil
	}, "SELECT "+itemColumns+", v.ns FROM "+keyIDs(len(args)/2)+` m
		{then} versions v {by id} ON v.ns = m.ns AND v.k = m.k AND v.rev = (SELECT c.rev FROM versions c {by key}
		WHERE c.ns = m.ns AND c.k = m.k ORDER BY c.ns DESC, c.k DESC, c.rev DESC LIMIT 1)`, args...)
}

func (l *Loaded) overlay(rows []model.Staged) {
	for _, row := range rows {
		l.items[KeyID{row.NamespaceID, row.Key}] = row.Item
	}
}

// Item returns a loaded key's newest version, which is the zero Item if it has none.
func (l *Loaded) Item(ns model.Namespace, key string) model.Item { return l.items[KeyID{ns.ID, key}] }

// Match is Store.Match.
func (l *Loaded) Match(_ context.Context, ns model.Namespace, keys []string, visit func(int, *model.Item) error) error {
	for at, key := range keys {
		item, ok := l.items[KeyID{ns.ID, key}]
		if !ok {
			return ErrNotLoaded
		}
		if err := visit(at, &item); err != nil {
			return err
		}
	}
	return nil
}

// Items fails, because no namespace is loaded whole.
func (*Loaded) Items(context.Context, model.Namespace, string, func(*model.PublishedItem) bool) error {
	return ErrNotLoaded
}
