package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
)

// NamespaceFields says where a namespace's id, app, env and revision go.
func NamespaceFields(n *model.Namespace) []any { return []any{&n.ID, &n.App, &n.Env, &n.Revision} }

func idsOf(namespaces []model.Namespace) []int64 {
	ids := make([]int64, len(namespaces))
	for i, ns := range namespaces {
		ids[i] = ns.ID
	}
	return ids
}

const selectNamespaces = "SELECT id, app, env, revision FROM namespaces "

// Namespace returns a namespace at its published revision, or ErrNotFound if it has none.
func (s *Store) Namespace(ctx context.Context, name model.Name) (*model.Namespace, error) {
	return db.One(ctx, s.DB.Conn, NamespaceFields, selectNamespaces+"WHERE app = ? AND env = ? AND revision > 0", name.App, name.Env)
}

// Counters returns those of the named namespaces that have been published, and perhaps some others.
// It is one statement, even for no names, so every counter is from the same instant.
func (s *Store) Counters(ctx context.Context, names []model.Name) (map[model.Name]model.Namespace, error) {
	q := db.SQL(selectNamespaces + "WHERE revision > 0 AND ").Then(amongNames(names))
	found, err := db.List(ctx, s.DB.Conn, NamespaceFields, q.Text(), q.Args...)
	counters := make(map[model.Name]model.Namespace, len(found))
	for _, ns := range found {
		counters[ns.Name] = ns
	}
	return counters, err
}

// amongNames tests that a namespace has the app of one name and the env of one. Two lists use the index on every
// engine, which a list of pairs does not.
func amongNames(names []model.Name) *db.Statement {
	apps, envs := map[any]bool{}, map[any]bool{}
	for _, name := range names {
		if name.Storable() {
			apps[name.App], envs[name.Env] = true, true
		}
	}
	if len(apps) == 0 {
		apps[""], envs[""] = true, true
	}
	args := slices.AppendSeq(slices.Collect(maps.Keys(apps)), maps.Keys(envs))
	return db.SQL("app IN ("+db.Marks("?", len(apps))+") AND env IN ("+db.Marks("?", len(envs))+")", args...)
}

// Latest is Namespace for one that need not exist, which is then at revision 0.
func (s *Store) Latest(ctx context.Context, name model.Name) (model.Namespace, error) {
	found, err := s.Counters(ctx, []model.Name{name})
	return cmp.Or(found[name], model.Namespace{Name: name}), err
}

// EachNamespace visits the published namespaces, in name order: all, or with app set, that app's.
func (s *Store) EachNamespace(ctx context.Context, app string, visit func(model.Namespace) error) error {
	const pageSize = 1000
	for after := (model.Name{App: app}); ; {
		page, err := s.namespacesOf(ctx, app, after, pageSize)
		if err != nil {
			return err
		}
		for _, ns := range page {
			if err := visit(ns); err != nil {
				return err
			}
			after = ns.Name
		}
		if len(page) < pageSize {
			return nil
		}
	}
}

// Namespaces lists published namespaces in name order, starting after a name.
// One call reads every counter from the same instant.
func (s *Store) Namespaces(ctx context.Context, after model.Name, limit int) ([]model.Namespace, error) {
	return s.namespacesOf(ctx, "", after, limit)
}

func (s *Store) namespacesOf(ctx context.Context, app string, after model.Name, limit int) ([]model.Namespace, error) {
	q := db.SQL(selectNamespaces+"WHERE revision > 0 AND app >= ? AND (app > ? OR env > ?)", after.App, after.App, after.Env)
	q.AddIf(app != "", " AND app = ?", app)
	q.Add(" ORDER BY app, env LIMIT ?", limit)
	return db.List(ctx, s.DB.Conn, NamespaceFields, q.Text(), q.Args...)
}

// EnsureNamespaces returns the named namespaces, creating those that are missing
// at revision 0, where no read sees them.
func (s *Store) EnsureNamespaces(ctx context.Context, names []model.Name) (map[model.Name]model.Namespace, error) {
	found := make(map[model.Name]model.Namespace, len(names))
	// Sorted, so that two callers insert in the same order.
	for chunk := range slices.Chunk(slices.SortedFunc(slices.Values(names), model.Name.Compare), 200) {
		for {
			var args []any
			for _, name := range chunk {
				args = append(args, name.App, name.Env)
			}
			have, err := db.List(ctx, s.DB.Conn, NamespaceFields,
				selectNamespaces+"WHERE (app = ? AND env = ?)"+strings.Repeat(" OR (app = ? AND env = ?)", len(chunk)-1), args...)
			if err != nil {
				return nil, err
			}
			for _, ns := range have {
				found[ns.Name] = ns
			}
			if len(have) == len(chunk) {
				break
			}
			if err := s.createMissing(ctx, chunk, found); err != nil {
				return nil, err
			}
		}
	}
	return found, nil
}

func (s *Store) createMissing(ctx context.Context, names []model.Name, found map[model.Name]model.Namespace) error {
	var args []any
	for _, name := range names {
		if _, ok := found[name]; !ok {
			args = append(args, name.App, name.Env)
		}
	}
	return s.write(ctx, "create_namespaces", func(t *tx) error {
		return t.Exec(ctx, "INSERT INTO namespaces (app, env) VALUES "+db.Marks("(?, ?)", len(args)/2)+" {keep existing}", args...)
	})
}

// checkFloor is called after reading at a revision. Retention raises the floor
// before it deletes, and versions never change, so a read that passes this check
// was whole without holding a snapshot open. It also refuses the numbers that a recovery skipped.
func (s *Store) checkFloor(ctx context.Context, ns model.Namespace) error {
	var floor int64
	var exists bool
	err := s.DB.Row(ctx, "SELECT floor_revision, EXISTS (SELECT 1 FROM revisions WHERE ns = ? AND rev = ?) FROM namespaces WHERE id = ?",
		ns.ID, ns.Revision, ns.ID).Scan(&floor, &exists)
	switch {
	case err != nil:
		return err
	case ns.Revision < floor:
		return model.ErrBelowFloor
	case ns.Revision > 0 && !exists:
		return model.ErrSkipped
	}
	return nil
}
