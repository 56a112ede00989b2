package store

import (
	"context"
	"errors"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// SweepRows is the most that one Sweep deletes.
const SweepRows = 500

// SweepCursor is how far a sweep has come. The zero value is the start.
type SweepCursor struct {
	// Deleted is how many rows the latest Sweep deleted.
	Deleted int

	ns  int64
	key string
}

// Sweep deletes up to one batch of the rows that a stopped import had staged. Once
// none are left it frees the namespaces, ends the import and reports that it is done.
func (s *Store) Sweep(ctx context.Context, seq int64, cursor *SweepCursor) (done bool, err error) {
	var next SweepCursor
	err = s.write(ctx, "sweep", func(t *tx) error {
		next = SweepCursor{}
		// Without the guard, a stale sweeper would delete the next import's rows.
		imp, err := t.guard(ctx, seq, events.PhaseSweeping)
		if err != nil {
			return err
		}
		ns, err := db.One(ctx, t.Conn, func(n *model.Namespace) []any { return []any{&n.ID, &n.Revision} },
			"SELECT m.ns, m.base + 1 FROM import_namespaces m WHERE m.import_seq = ? AND m.ns >= ? AND "+hasStaged+" ORDER BY m.ns "+
				"LIMIT 1", seq, cursor.ns)
		if done = errors.Is(err, ErrNotFound); done {
			return t.abandon(ctx, imp, imp.Ending)
		} else if err != nil {
			return err
		}
		next.ns = ns.ID
		if ns.ID == cursor.ns {
			next.key = cursor.key
		}
		const staged = " WHERE ns = ? AND rev = ? AND k > ?"
		keys, err := db.List(ctx, t.Conn, db.Scalar[string], "SELECT k FROM versions {by id}"+staged+" ORDER BY k LIMIT ?",
			ns.ID, ns.Revision, next.key, SweepRows)
		if err != nil || len(keys) == 0 {
			next.key = ""
			return err
		}
		after := next.key
		next.key, next.Deleted = keys[len(keys)-1], len(keys)
		return t.Exec(ctx, "DELETE FROM versions"+staged+" AND k <= ?", ns.ID, ns.Revision, after, next.key)
	})
	if errors.Is(err, ErrMovedOn) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	*cursor = next
	return done, nil
}
