package store

import (
	"context"
	"slices"

	"github.com/sluice/sluice/internal/model"
)

// KeysSince returns, sorted and distinct, the keys that were written after the revision since, up to the
// namespace's own. known is false if that took more than limit versions, or if the database lacks since or
// a revision after it, as it does below the floor and across the gap that follows a restore.
func (s *Store) KeysSince(ctx context.Context, ns model.Namespace, since int64, limit int) (keys []string, known bool, err error) {
	keys, err = list(ctx, s.conn, scalar[string],
		"SELECT k FROM versions {by id} WHERE ns = ? AND rev > ? AND rev <= ? LIMIT ?", ns.ID, since, ns.Revision, limit+1)
	if err != nil || len(keys) > limit {
		return nil, false, err
	}
	// The floor is read last, because retention raises it before it deletes a tombstone.
	var floor, revisions int64
	err = s.row(ctx, `SELECT floor_revision, (SELECT COUNT(*) FROM revisions WHERE ns = ? AND rev >= ? AND rev <= ?)
		FROM namespaces WHERE id = ?`, ns.ID, since, ns.Revision, ns.ID).Scan(&floor, &revisions)
	if err != nil || since < floor || revisions != ns.Revision-since+1 {
		return nil, false, err
	}
	slices.Sort(keys)
	return slices.Compact(keys), true, nil
}

// HoldsSecret reports whether any live item of a revision is a secret. It reads no values.
func (s *Store) HoldsSecret(ctx context.Context, ns model.Namespace) (bool, error) {
	found, err := list(ctx, s.conn, scalar[int], `SELECT 1 FROM versions v {by id}
		WHERE v.ns = ? AND v.rev <= ? AND v.secret AND NOT v.deleted AND NOT EXISTS (
			SELECT 1 FROM versions w {by key} WHERE w.ns = v.ns AND w.k = v.k AND w.rev > v.rev AND w.rev <= ?)
		LIMIT 1`, ns.ID, ns.Revision, ns.Revision)
	if err != nil {
		return false, err
	}
	return len(found) > 0, s.checkFloor(ctx, ns)
}
