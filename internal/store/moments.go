package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
)

// RevisionRange is a namespace at its published revision, and an earlier revision of it, which may be 0.
type RevisionRange struct {
	model.Namespace
	From int64
}

// ChangedSince returns, in name order, the namespaces that have a revision from after a moment, each with the revision that it had
// then. An import's revisions all have one time and are read here by one statement, so a moment never falls inside an import.
func (s *Store) ChangedSince(ctx context.Context, moment time.Time) ([]RevisionRange, error) {
	return db.List(ctx, s.DB.Conn, func(s *RevisionRange) []any { return append(NamespaceFields(&s.Namespace), &s.From) },
		`SELECT n.id, n.app, n.env, n.revision, COALESCE((
			SELECT p.rev FROM revisions p WHERE p.ns = c.ns AND p.rev < c.rev ORDER BY p.ns DESC, p.rev DESC LIMIT 1), 0)
		FROM (SELECT ns, MIN(rev) rev FROM revisions {by time} WHERE created_at > ? GROUP BY ns) c
		{then} namespaces n ON n.id = c.ns ORDER BY n.app, n.env`, moment.UnixMilli())
}

// KeysWritten visits, in no order, each key that was written in a range of revisions. visit must not wait for
// anything, because a statement is open while it runs. It fails if the range starts where history is gone.
func (s *Store) KeysWritten(ctx context.Context, in RevisionRange, visit func(key string) error) error {
	err := s.DB.Each(ctx, func(rows *sql.Rows) error {
		var key string
		if err := rows.Scan(&key); err != nil {
			return err
		}
		return visit(key)
	}, "SELECT DISTINCT k FROM versions {by id} WHERE ns = ? AND rev > ? AND rev <= ?", in.ID, in.From, in.Revision)
	// It needs no history to know that a namespace was empty before its first revision.
	if err != nil || in.From == 0 {
		return err
	}
	return s.checkFloor(ctx, in.At(in.From))
}

// ImportsReachingOutside counts the imports that published in some of a set of namespaces, and also outside it, after a moment.
func (s *Store) ImportsReachingOutside(ctx context.Context, moment time.Time, ids []int64) (n int, err error) {
	inside := "ns IN (" + db.Numbers(ids) + ")"
	err = s.DB.Row(ctx, `SELECT COUNT(*) FROM (SELECT import_id FROM revisions {by time} WHERE created_at > ?
		GROUP BY import_id HAVING MIN(`+inside+`) < MAX(`+inside+`)) c {then} imports i ON i.id = c.import_id`, moment.UnixMilli()).Scan(&n)
	return n, err
}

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
