package store

import (
	"cmp"
	"context"
	"database/sql"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// Edit changes one key in one transaction, recorded as the import imp. decide is
// given what is stored, and returns the item to write, or nil to change nothing; it
// must do no I/O. Edit never queues: it returns a HeldError if an import holds the
// namespace. It returns the key's newest version.
func (s *Store) Edit(
	ctx context.Context, imp *Import, name model.Name, key string, decide func(stored model.Item) (*model.Item, error),
) (*model.PublishedItem, error) {
	found, err := s.EnsureNamespaces(ctx, []model.Name{name})
	if err != nil {
		return nil, err
	}
	ns := found[name]
	var newest *model.PublishedItem
	err = s.write(ctx, "edit", func(t *tx) error {
		var holder sql.NullInt64
		err := t.row(ctx, "SELECT revision, holder, {now} FROM namespaces WHERE id = ? {for update}", ns.ID).
			Scan(&ns.Revision, &holder, timeColumn{&imp.now})
		if err != nil {
			return err
		}
		if holder.Valid {
			held := &model.HeldError{}
			err := t.row(ctx, "SELECT id, operator FROM imports WHERE seq = ?", holder.Int64).Scan(&held.ImportID, &held.Operator)
			if err != nil {
				return err
			}
			return held
		}
		if newest, err = t.lookup(ctx, ns, key); err != nil {
			return err
		}
		newest = cmp.Or(newest, &model.PublishedItem{})
		item, err := decide(newest.Item)
		if err != nil || item == nil {
			return err
		}
		imp.Result = Result{Scoped: true, Counts: events.Counts{Total: 1}}
		switch {
		case item.Deleted:
			imp.Counts.Deleted = 1
		case newest.Live():
			imp.Counts.Updated = 1
		default:
			imp.Counts.Added = 1
		}
		item.Version = ns.Revision + 1
		row := model.Staged{
			NamespaceID: ns.ID, Item: *item, Replaces: newest.Version, NewlySecret: item.Secret && !newest.Secret && newest.Version > 0,
		}
		newest = &model.PublishedItem{Item: *item, ImportID: imp.ID, Operator: imp.Actor.Name}
		member := Member{Namespace: ns, Named: true, Published: true}
		return t.publishWhole(ctx, []publication{{imp: imp, members: []Member{member}, rows: []model.Staged{row}, key: row.Key}})
	})
	return newest, err
}
