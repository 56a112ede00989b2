package keys

import (
	"context"
	"errors"

	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
)

// sealedAtOnce is how many values one transaction seals. Each may have 128 KiB.
const sealedAtOnce = 50

// QueuedAndPublished selects what SealQueued has left to do.
const QueuedAndPublished = " FROM sealing_queue q {then} namespaces n ON n.id = q.ns WHERE q.rev <= n.revision"

// SealQueued seals the earlier versions of some keys that have been made secret, and
// reports whether it found any. Processes may call it side by side, and at any time.
func SealQueued(ctx context.Context, s *store.Store) (found bool, err error) {
	type entry struct {
		id int64
		store.VersionID
	}
	entries, err := db.List(ctx, s.DB.Conn, func(e *entry) []any { return append(store.VersionIDFields(&e.VersionID), &e.id) },
		"SELECT q.ns, q.rev, q.k, q.id"+QueuedAndPublished+" LIMIT 100")
	if err != nil || len(entries) == 0 {
		return false, err
	}
	ids := make([]int64, len(entries))
	for i, e := range entries {
		ids[i] = e.id
		if _, err := sealThrough(ctx, s, e.VersionID); err != nil {
			return false, err
		}
	}
	return true, s.DB.Exec(ctx, "DELETE FROM sealing_queue WHERE id IN ("+db.Numbers(ids)+")")
}

// sealThrough seals a key's versions up to a published one, if that one is a secret.
// It may not be: a revision that was swept is used again.
func sealThrough(ctx context.Context, s *store.Store, last store.VersionID) (sealed int, err error) {
	_, err = db.One(ctx, s.DB.Conn, db.Scalar[int], "SELECT 1 FROM versions {by id} WHERE ns = ? AND rev = ? AND k = ? AND secret",
		last.Namespace, last.Revision, last.Key)
	if errors.Is(err, store.ErrNotFound) {
		return 0, nil
	}
	for after := int64(0); err == nil; {
		var inTheClear []store.VersionID
		inTheClear, err = db.List(ctx, s.DB.Conn, store.VersionIDFields, `SELECT ns, rev, k FROM versions {by key}
			WHERE ns = ? AND k = ? AND rev > ? AND rev <= ? AND NOT sealed AND NOT deleted ORDER BY ns, k, rev LIMIT ?`,
			last.Namespace, last.Key, after, last.Revision, sealedAtOnce)
		if err != nil || len(inTheClear) == 0 {
			break
		}
		after = inTheClear[len(inTheClear)-1].Revision
		var n int
		n, err = seal(ctx, s, inTheClear, "")
		sealed += n
	}
	return sealed, err
}

// seal seals, in one transaction, those of some versions that are in the clear and meet a condition.
func seal(ctx context.Context, s *store.Store, versions []store.VersionID, condition string) (sealed int, err error) {
	const which = " WHERE ns = ? AND rev = ? AND k = ?"
	err = s.DB.Write(ctx, "seal", func(t *db.Tx) error {
		sealed = 0
		for _, v := range versions {
			value, err := db.One(ctx, t.Conn, db.Scalar[string],
				"SELECT value FROM versions"+which+" AND NOT sealed AND NOT deleted "+condition+" {for update}",
				v.Namespace, v.Revision, v.Key)
			if errors.Is(err, store.ErrNotFound) {
				continue
			} else if err != nil {
				return err
			}
			text, err := s.Keys().SealValue(v.Namespace, v.Key, *value)
			if err != nil {
				return err
			}
			if err := t.Exec(ctx, "UPDATE versions SET value = ?, sealed = TRUE"+which, text, v.Namespace, v.Revision, v.Key); err != nil {
				return err
			}
			sealed++
		}
		return nil
	})
	return sealed, err
}
