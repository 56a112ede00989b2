package store

import (
	"context"
	"slices"
	"strings"
)

// Name is a namespace's name.
type Name struct{ App, Env string }

func (n Name) String() string { return n.App + "/" + n.Env }

// Compare orders names as the database does.
func (n Name) Compare(o Name) int {
	if n.App != o.App {
		return strings.Compare(n.App, o.App)
	}
	return strings.Compare(n.Env, o.Env)
}

// Namespace is a namespace at some revision. At revision 0 it has never been published.
type Namespace struct {
	Name
	ID, Revision int64
}

// At returns the namespace at another revision.
func (n Namespace) At(revision int64) Namespace {
	n.Revision = revision
	return n
}

func namespaceFields(n *Namespace) []any { return []any{&n.ID, &n.App, &n.Env, &n.Revision} }

const selectNamespaces = "SELECT id, app, env, revision FROM namespaces "

// Namespace returns a namespace at its published revision, or ErrNotFound if it has none.
func (s *Store) Namespace(ctx context.Context, name Name) (*Namespace, error) {
	return one(ctx, s.conn, namespaceFields, selectNamespaces+"WHERE app = ? AND env = ? AND revision > 0", name.App, name.Env)
}

// Namespaces lists published namespaces in name order, starting after a name.
// One call reads every counter from the same instant.
func (s *Store) Namespaces(ctx context.Context, after Name, limit int) ([]Namespace, error) {
	return list(ctx, s.conn, namespaceFields,
		selectNamespaces+"WHERE revision > 0 AND app >= ? AND (app > ? OR env > ?) ORDER BY app, env LIMIT ?",
		after.App, after.App, after.Env, limit)
}

// EnsureNamespaces returns the named namespaces, creating those that are missing
// at revision 0, where no read sees them.
func (s *Store) EnsureNamespaces(ctx context.Context, names []Name) (map[Name]Namespace, error) {
	found := make(map[Name]Namespace, len(names))
	// Sorted, so that two callers insert in the same order.
	for chunk := range slices.Chunk(slices.SortedFunc(slices.Values(names), Name.Compare), 200) {
		for {
			var args []any
			for _, name := range chunk {
				args = append(args, name.App, name.Env)
			}
			have, err := list(ctx, s.conn, namespaceFields,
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

func (s *Store) createMissing(ctx context.Context, names []Name, found map[Name]Namespace) error {
	var args []any
	for _, name := range names {
		if _, ok := found[name]; !ok {
			args = append(args, name.App, name.Env)
		}
	}
	return s.write(ctx, "create_namespaces", func(t *tx) error {
		return t.exec(ctx, "INSERT INTO namespaces (app, env) VALUES "+marks("(?, ?)", len(args)/2)+" {keep existing}", args...)
	})
}

// checkFloor is called after reading at a revision. Retention raises the floor
// before it deletes, and versions never change, so a read that passes this check
// was whole without holding a snapshot open.
func (c conn) checkFloor(ctx context.Context, ns Namespace) error {
	var floor int64
	if err := c.row(ctx, "SELECT floor_revision FROM namespaces WHERE id = ?", ns.ID).Scan(&floor); err != nil {
		return err
	}
	if ns.Revision < floor {
		return ErrBelowFloor
	}
	return nil
}
