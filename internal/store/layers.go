package store

import (
	"context"

	"github.com/agnivade/levenshtein"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
)

// knownIncludes is what apps included when their bases' revisions had a certain sum.
type knownIncludes struct {
	sum      int64
	includes layers.Includes
}

// Includes returns what every app includes, as published. The map must not be changed.
func (s *Store) Includes(ctx context.Context) (layers.Includes, error) {
	return s.includesOn(ctx, s.DB.Conn)
}

// includesOn reads the includes again only if some base has moved, since that costs a step in an index for each app.
func (s *Store) includesOn(ctx context.Context, c db.Conn) (layers.Includes, error) {
	// The remainder keeps the 15-digit revisions of a recovery from overflowing the sum.
	sum, err := db.Value[int64](ctx, c, "SELECT COALESCE(SUM(revision % 1000000007), 0) FROM namespaces WHERE env = ?", model.BaseEnv)
	if err != nil {
		return nil, err
	}
	if known := s.includes.Load(); known != nil && known.sum == sum {
		return known.includes, nil
	}
	includes, err := readIncludes(ctx, c)
	if err == nil {
		s.includes.Store(&knownIncludes{sum, includes})
	}
	return includes, err
}

func readIncludes(ctx context.Context, c db.Conn) (layers.Includes, error) {
	type row struct {
		app  string
		item model.Item
	}
	rows, err := db.List(ctx, c, func(r *row) []any { return []any{&r.app, &r.item.Value, &r.item.Secret, &r.item.Deleted} },
		`SELECT n.app, v.value, v.secret, v.deleted FROM namespaces n {then} versions v {by key} ON v.ns = n.id AND v.k = ?
		WHERE n.env = ? AND v.rev <= n.revision ORDER BY v.rev`, layers.IncludeKey, model.BaseEnv)
	all := layers.Includes{}
	for _, r := range rows {
		all.Set(r.app, &r.item)
	}
	return all, err
}

// reachHasMoved reports whether other apps see an import's namespaces than when it passed the gate.
func (t *tx) reachHasMoved(
	ctx context.Context, imp *model.Import, includes func(context.Context, db.Conn) (layers.Includes, error),
) (bool, error) {
	if imp.Reach == "" {
		return false, nil
	}
	namespaces, err := db.List(ctx, t.Conn, NamespaceFields,
		"SELECT n.id, n.app, n.env, n.revision FROM import_namespaces m {then} namespaces n ON n.id = m.ns WHERE m.import_seq = ?", imp.Seq)
	if err != nil {
		return false, err
	}
	now, err := includes(ctx, t.Conn)
	return now.Fingerprint(namespaces) != imp.Reach, err
}

// HasKeys reports whether a revision has a live item.
func (s *Store) HasKeys(ctx context.Context, ns model.Namespace) (found bool, err error) {
	if ns.Revision > 0 {
		err = s.Items(ctx, ns, "", func(*model.PublishedItem) bool { found = true; return false })
	}
	return found, err
}

// HasApp reports whether an app has a published namespace.
func (s *Store) HasApp(ctx context.Context, app string) (bool, error) {
	return db.Value[bool](ctx, s.DB.Conn, "SELECT 1 FROM namespaces WHERE app = ? AND revision > 0 LIMIT 1", app)
}

// HasEnv reports whether any app has published a namespace in an env.
func (s *Store) HasEnv(ctx context.Context, env string) (bool, error) {
	return db.Value[bool](ctx, s.DB.Conn, "SELECT 1 FROM namespaces WHERE env = ? AND revision > 0 LIMIT 1", env)
}

const (
	// A swap of two letters counts as two slips.
	maxSlips = 2
	// maxNamesCompared bounds the search for a near name.
	maxNamesCompared = 20_000
)

// Nearest returns the name that was most likely meant by one that was typed, or "". spell gives the name that a namespace
// offers, or "" if it offers none. The answer is only a suggestion, so a failure gives none.
func (s *Store) Nearest(ctx context.Context, typed string, spell func(model.Name) string) (nearest string) {
	all, _ := s.Namespaces(ctx, model.Name{}, maxNamesCompared)
	least := maxSlips + 1
	for _, ns := range all {
		if name := spell(ns.Name); name != "" && name != typed {
			if slips := levenshtein.ComputeDistance(name, typed); slips < least {
				nearest, least = name, slips
			}
		}
	}
	return nearest
}
