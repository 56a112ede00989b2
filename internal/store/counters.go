package store

import (
	"context"
	"maps"
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
)

// Counters returns those of the named namespaces that have been published, and perhaps some others.
// It is one statement, even for no names, so every counter is from the same instant.
func (s *Store) Counters(ctx context.Context, names []model.Name) (map[model.Name]model.Namespace, error) {
	// Two lists use the index on every engine, which a list of pairs does not.
	apps, envs := map[any]bool{}, map[any]bool{}
	for _, name := range names {
		if name.Storable() {
			apps[name.App], envs[name.Env] = true, true
		}
	}
	if len(apps) == 0 {
		apps[""], envs[""] = true, true
	}
	query := "SELECT id, app, env, revision FROM namespaces WHERE revision > 0 AND app IN (" + db.Marks("?", len(apps)) +
		") AND env IN (" + db.Marks("?", len(envs)) + ")"
	args := slices.AppendSeq(slices.Collect(maps.Keys(apps)), maps.Keys(envs))
	fields := func(n *model.Namespace) []any { return []any{&n.ID, &n.App, &n.Env, &n.Revision} }
	found, err := db.List(ctx, s.DB.Conn, fields, query, args...)
	counters := make(map[model.Name]model.Namespace, len(found))
	for _, ns := range found {
		counters[ns.Name] = ns
	}
	return counters, err
}
