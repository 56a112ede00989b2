package store

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// An ordinary change to one of a rollout's keys is a hotfix. The transaction that publishes it aborts the rollout, so it
// wins on every instance at once, and none is left with the rest of the rollout's change.

// RolledKeys says which rollout is changing each key of a namespace. A list counts as one key, under its name.
type RolledKeys map[string]RolloutRef

// RolloutRef names a rollout.
type RolloutRef struct {
	Seq int64
	ID  string
}

// Of returns the rollout that is changing a key.
func (r RolledKeys) Of(key string) (_ RolloutRef, found bool) {
	ref, found := r[model.ListOf(key)]
	return ref, found
}

// RolledKeys returns those of a namespace.
func (s *Store) RolledKeys(ctx context.Context, namespace int64) (RolledKeys, error) {
	return rolledKeys(ctx, s.DB.Conn, namespace)
}

func rolledKeys(ctx context.Context, c db.Conn, namespace int64) (RolledKeys, error) {
	steps, err := db.Value[string](ctx, c, "SELECT COALESCE(overlays, '') FROM namespaces WHERE id = ?", namespace)
	if steps == "" || err != nil {
		return nil, err
	}
	args := []any{namespace}
	for _, step := range Steps(steps).List() {
		args = append(args, step.ImportID)
	}
	rolled := RolledKeys{}
	return rolled, c.Each(ctx, func(rows *sql.Rows) error {
		var ref RolloutRef
		var key string
		err := rows.Scan(&ref.Seq, &ref.ID, &key)
		rolled[model.ListOf(key)] = ref
		return err
	}, "SELECT i.seq, i.id, v.k FROM imports i {then} rollout_versions v ON v.import_id = i.id AND v.ns = ? "+
		"WHERE i.id IN ("+db.Marks("?", len(args)-1)+")", args...)
}

// abortOverridden aborts the rollouts whose keys an import is publishing in a namespace, and warns it of that.
func (t *tx) abortOverridden(ctx context.Context, by *model.Import, ns model.Namespace, eachKey func(visit func(string)) error) error {
	rolled, err := rolledKeys(ctx, t.Conn, ns.ID)
	if err != nil {
		return err
	}
	overridden := map[int64]string{}
	err = eachKey(func(key string) {
		if ref, found := rolled.Of(key); found && ref.ID != by.ID {
			overridden[ref.Seq] = key
		}
	})
	for _, seq := range slices.Sorted(maps.Keys(overridden)) {
		if err == nil {
			err = t.abortFor(ctx, seq, &Hotfix{By: by, Name: ns.Name, Key: overridden[seq]})
		}
	}
	return err
}

// Hotfix is a change to one of a rollout's keys.
type Hotfix struct {
	By   *model.Import
	Name model.Name
	Key  string
}

// AbortFor aborts a rollout for an edit that publishes nothing, since it asks for the value that the other instances have.
func (s *Store) AbortFor(ctx context.Context, seq int64, hotfix *Hotfix) error {
	return s.write(ctx, "rollout", func(t *tx) error { return t.abortFor(ctx, seq, hotfix) })
}

func (t *tx) abortFor(ctx context.Context, seq int64, hotfix *Hotfix) error {
	imp, err := t.guardRollout(ctx, seq)
	if errors.Is(err, ErrMovedOn) {
		return nil
	} else if err != nil {
		return err
	}
	// After a deadlock, the transaction runs again.
	warning := t.store.reporter.Explain(imp, Reason{Aborts: hotfix})
	if !slices.Contains(model.Texts(hotfix.By.Warnings()), warning.Text) {
		hotfix.By.Warn(warning)
	}
	t.explain(imp, Reason{OverriddenBy: hotfix})
	return t.stop(ctx, imp, events.Cancelled)
}

// abortOverriddenByStaged is abortOverridden for all of the revisions that a staged import is publishing.
func (t *tx) abortOverriddenByStaged(ctx context.Context, by *model.Import, revisions []model.Namespace) error {
	overlaid, err := db.List(ctx, t.Conn, db.Scalar[int64],
		"SELECT id FROM namespaces {by id} WHERE id IN ("+db.Numbers(idsOf(revisions))+") AND overlays IS NOT NULL")
	for _, ns := range revisions {
		if err == nil && slices.Contains(overlaid, ns.ID) {
			err = t.abortOverridden(ctx, by, ns, func(visit func(string)) error {
				return t.Each(ctx, func(rows *sql.Rows) error {
					var key string
					err := rows.Scan(&key)
					visit(key)
					return err
				}, "SELECT k FROM versions {by id} WHERE ns = ? AND rev = ?", ns.ID, ns.Revision)
			})
		}
	}
	return err
}

// abortOverriddenBySmall is abortOverridden for a small import. overlaid has the ids of the namespaces that have rollouts.
func (t *tx) abortOverriddenBySmall(ctx context.Context, p plannedSmall, overlaid map[int64]bool) error {
	for _, m := range p.members {
		if !overlaid[m.ID] {
			continue
		}
		err := t.abortOverridden(ctx, p.Import, m.Namespace, func(visit func(string)) error {
			for _, row := range p.rows {
				if row.NamespaceID == m.ID {
					visit(row.Key)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// abortIfReachMoved aborts the rollouts that other apps can see, by the includes that this transaction may have published,
// than when they passed the gate. Those apps would get a change that nobody has approved for them.
func (t *tx) abortIfReachMoved(ctx context.Context) error {
	rolling, err := db.List(ctx, t.Conn, db.Scalar[int64], "SELECT seq FROM imports WHERE status IN ('ROLLING', 'PENDING', 'RUNNING') "+
		"AND JSON_EXTRACT(spec, '$.rollout') IS NOT NULL AND JSON_EXTRACT(result, '$.reach') IS NOT NULL ORDER BY seq")
	if err != nil || len(rolling) == 0 {
		return err
	}
	// They are not committed yet, so they must stay out of the store's cache.
	includes, err := readIncludes(ctx, t.Conn)
	for _, seq := range rolling {
		if err == nil {
			err = t.abortUnlessReaching(ctx, seq, includes)
		}
	}
	return err
}

func (t *tx) abortUnlessReaching(ctx context.Context, seq int64, includes layers.Includes) error {
	imp, err := t.guardRollout(ctx, seq)
	if errors.Is(err, ErrMovedOn) {
		return nil
	} else if err != nil {
		return err
	}
	moved, err := t.reachHasMoved(ctx, imp, func(context.Context, db.Conn) (layers.Includes, error) { return includes, nil })
	if !moved || err != nil {
		return err
	}
	t.explain(imp, Reason{ReachMoved: true})
	return t.stop(ctx, imp, events.Failed)
}
