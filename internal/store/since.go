package store

import (
	"context"
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
)

// KeysSince returns, sorted and distinct, the keys that were written after the revision since, up to the
// namespace's own. known is false if that took more than limit versions, or if the database lacks since or
// a revision after it, as it does below the floor and across the gap that follows a restore.
func (s *Store) KeysSince(ctx context.Context, ns model.Namespace, since int64, limit int) (keys []string, known bool, err error) {
	keys, err = db.List(ctx, s.DB.Conn, db.Scalar[string],
		"SELECT k FROM versions {by id} WHERE ns = ? AND rev > ? AND rev <= ? LIMIT ?", ns.ID, since, ns.Revision, limit+1)
	if err != nil || len(keys) > limit {
		return nil, false, err
	}
	// The floor is read last, because retention raises it before it deletes a tombstone.
	var floor, revisions int64
	err = s.DB.Row(ctx, `SELECT floor_revision, (SELECT COUNT(*) FROM revisions WHERE ns = ? AND rev >= ? AND rev <= ?)
		FROM namespaces WHERE id = ?`, ns.ID, since, ns.Revision, ns.ID).Scan(&floor, &revisions)
	if err != nil || since < floor || revisions != ns.Revision-since+1 {
		return nil, false, err
	}
	slices.Sort(keys)
	return slices.Compact(keys), true, nil
}
