package store

import (
	"context"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// A set is the name of a folder of config files. It holds the namespaces that its imports have named.

// HeldBy returns the published namespaces that a set holds, in name order.
func (s *Store) HeldBy(ctx context.Context, set string) ([]model.Namespace, error) {
	return db.List(ctx, s.DB.Conn, NamespaceFields, `SELECT n.id, n.app, n.env, n.revision
		FROM set_namespaces h {then} namespaces n ON n.id = h.ns
		WHERE h.set_id = ? AND n.revision > 0 ORDER BY n.app, n.env`, db.Digest(set))
}

// HeldByOthers returns the namespaces that any set but one holds.
func (s *Store) HeldByOthers(ctx context.Context, set string) (map[model.Name]bool, error) {
	names, err := db.List(ctx, s.DB.Conn, func(n *model.Name) []any { return []any{&n.App, &n.Env} },
		"SELECT DISTINCT n.app, n.env FROM set_namespaces h {then} namespaces n ON n.id = h.ns WHERE h.set_id <> ?", db.Digest(set))
	held := make(map[model.Name]bool, len(names))
	for _, name := range names {
		held[name] = true
	}
	return held, err
}

// recordSet notes what a published import's set holds now. A retirement takes its namespaces from every set.
func (t *tx) recordSet(ctx context.Context, imp *model.Import) error {
	if imp.Retires() && imp.Status == events.Success {
		return t.Exec(ctx, "DELETE FROM set_namespaces WHERE ns IN (SELECT ns FROM import_namespaces WHERE import_seq = ?)", imp.Seq)
	}
	if imp.Options.Set == "" || !imp.Published() {
		return nil
	}
	set := db.Digest(imp.Options.Set)
	err := t.Exec(ctx,
		"REPLACE INTO set_namespaces (set_id, ns) SELECT ?, ns FROM import_namespaces WHERE import_seq = ? AND named", set, imp.Seq)
	if err != nil || len(imp.Dropped) == 0 {
		return err
	}
	return t.Exec(ctx, "DELETE FROM set_namespaces WHERE set_id = ? AND ns IN ("+db.Numbers(imp.Dropped)+")", set)
}
