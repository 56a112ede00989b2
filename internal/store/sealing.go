package store

import (
	"context"
	"errors"
)

// VersionID names one version of a key.
type VersionID struct {
	Namespace, Revision int64
	Key                 string
}

func versionIDFields(v *VersionID) []any { return []any{&v.Namespace, &v.Revision, &v.Key} }

// sealedAtOnce is how many values one transaction seals. Each may have 128 KiB.
const sealedAtOnce = 50

// queueSealing notes secret versions whose keys' earlier versions are to be sealed once they are published.
func (c conn) queueSealing(ctx context.Context, versions []VersionID) error {
	if len(versions) == 0 {
		return nil
	}
	var args []any
	for _, v := range versions {
		args = append(args, v.Namespace, v.Revision, v.Key)
	}
	return c.exec(ctx, "INSERT INTO sealing_queue (ns, rev, k) VALUES "+marks("(?, ?, ?)", len(versions)), args...)
}

const queuedAndPublished = " FROM sealing_queue q {then} namespaces n ON n.id = q.ns WHERE q.rev <= n.revision"

// SealQueued seals the earlier versions of some keys that have been made secret, and
// reports whether it found any. Processes may call it side by side, and at any time.
func (s *Store) SealQueued(ctx context.Context) (found bool, err error) {
	type entry struct {
		id int64
		VersionID
	}
	entries, err := list(ctx, s.conn, func(e *entry) []any { return append(versionIDFields(&e.VersionID), &e.id) },
		"SELECT q.ns, q.rev, q.k, q.id"+queuedAndPublished+" LIMIT 100")
	if err != nil || len(entries) == 0 {
		return false, err
	}
	ids := make([]int64, len(entries))
	for i, e := range entries {
		ids[i] = e.id
		if _, err := s.sealThrough(ctx, e.VersionID); err != nil {
			return false, err
		}
	}
	return true, s.direct().exec(ctx, "DELETE FROM sealing_queue WHERE id IN ("+numbers(ids)+")")
}

// sealThrough seals a key's versions up to a published one, if that one is a secret.
// It may not be: a revision that was swept is used again.
func (s *Store) sealThrough(ctx context.Context, last VersionID) (sealed int, err error) {
	_, err = one(ctx, s.conn, scalar[int], "SELECT 1 FROM versions {by id} WHERE ns = ? AND rev = ? AND k = ? AND secret",
		last.Namespace, last.Revision, last.Key)
	if errors.Is(err, ErrNotFound) {
		return 0, nil
	}
	for after := int64(0); err == nil; {
		var inTheClear []VersionID
		inTheClear, err = list(ctx, s.conn, versionIDFields, `SELECT ns, rev, k FROM versions {by key}
			WHERE ns = ? AND k = ? AND rev > ? AND rev <= ? AND NOT sealed AND NOT deleted ORDER BY ns, k, rev LIMIT ?`,
			last.Namespace, last.Key, after, last.Revision, sealedAtOnce)
		if err != nil || len(inTheClear) == 0 {
			break
		}
		after = inTheClear[len(inTheClear)-1].Revision
		var n int
		n, err = s.seal(ctx, inTheClear, "")
		sealed += n
	}
	return sealed, err
}

// seal seals, in one transaction, those of some versions that are in the clear and meet a condition.
func (s *Store) seal(ctx context.Context, versions []VersionID, condition string) (sealed int, err error) {
	const which = " WHERE ns = ? AND rev = ? AND k = ?"
	err = s.write(ctx, "seal", func(t *tx) error {
		sealed = 0
		for _, v := range versions {
			value, err := one(ctx, t.conn, scalar[string],
				"SELECT value FROM versions"+which+" AND NOT sealed AND NOT deleted "+condition+" {for update}",
				v.Namespace, v.Revision, v.Key)
			if errors.Is(err, ErrNotFound) {
				continue
			} else if err != nil {
				return err
			}
			text, err := t.keys.SealValue(v.Namespace, v.Key, *value)
			if err != nil {
				return err
			}
			if err := t.exec(ctx, "UPDATE versions SET value = ?, sealed = TRUE"+which, text, v.Namespace, v.Revision, v.Key); err != nil {
				return err
			}
			sealed++
		}
		return nil
	})
	return sealed, err
}
