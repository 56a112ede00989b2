package store

import (
	"context"

	"github.com/sluice/sluice/internal/store/db"
)

// A head is the revision of a key's newest version. With the heads of a namespace, a read need
// not go through its history. They are filled in after a publish, and the namespace's watermark
// is the last revision that they cover. Reads are right however far it trails.

// headsAtOnce is how many versions one RaiseWatermark covers.
const headsAtOnce = 500

// TrailingWatermarks lists, in id order after an id, the namespaces whose heads are out of date.
// One at its first revision has no history to skip, so a first import pays nothing for heads.
func (s *Store) TrailingWatermarks(ctx context.Context, after int64, limit int) ([]int64, error) {
	return db.List(ctx, s.DB.Conn, db.Scalar[int64], `SELECT n.id FROM namespaces n LEFT JOIN watermarks w ON w.id = n.id
		WHERE n.id > ? AND n.revision > 1 AND n.revision > COALESCE(w.revision, 0) ORDER BY n.id LIMIT ?`, after, limit)
}

// RaiseWatermark makes heads of a namespace's next few published versions. It returns how many,
// and whether those were the last. Processes may call it side by side, and at any time.
func (s *Store) RaiseWatermark(ctx context.Context, ns int64) (rows int, done bool, err error) {
	err = s.write(ctx, "heads", func(t *tx) error {
		if err := t.Exec(ctx, "INSERT INTO watermarks (id) VALUES (?) {keep existing}", ns); err != nil {
			return err
		}
		// The lock makes versions arrive in order, so that a head never goes back.
		mark, err := db.One(ctx, t.Conn, VersionIDFields, "SELECT id, revision, k FROM watermarks WHERE id = ? {for update}", ns)
		if err != nil {
			return err
		}
		// What lies above the counter may yet be swept.
		var published int64
		if err := t.Row(ctx, "SELECT revision FROM namespaces WHERE id = ?", ns).Scan(&published); err != nil {
			return err
		}
		versions, err := versionsAbove(ctx, t.Conn, *mark, published)
		if err != nil {
			return err
		}
		if err := t.replaceHeads(ctx, versions); err != nil {
			return err
		}
		rows, done = len(versions), len(versions) < headsAtOnce
		revision, key := published, ""
		if !done {
			revision, key = versions[rows-1].Revision-1, versions[rows-1].Key
		}
		return t.Exec(ctx, "UPDATE watermarks SET revision = ?, k = ? WHERE id = ?", revision, key, ns)
	})
	return rows, done, err
}

// versionsAbove lists the next versions above a watermark, in stored order, up to a revision.
func versionsAbove(ctx context.Context, c db.Conn, mark VersionID, published int64) ([]VersionID, error) {
	if mark.Revision >= published {
		return nil, nil
	}
	// Two ranges of the key, because neither engine makes a range of one comparison of rows.
	const from, inOrder = "SELECT ns, rev, k FROM versions {by id} WHERE ns = ? AND ", " ORDER BY ns, rev, k LIMIT ?"
	next := mark.Revision + 1
	versions, err := db.List(ctx, c, VersionIDFields, from+"rev = ? AND k > ?"+inOrder, mark.Namespace, next, mark.Key, headsAtOnce)
	if err != nil || len(versions) == headsAtOnce || next == published {
		return versions, err
	}
	later, err := db.List(ctx, c, VersionIDFields, from+"rev > ? AND rev <= ?"+inOrder, mark.Namespace, next, published,
		headsAtOnce-len(versions))
	return append(versions, later...), err
}

func (t *tx) replaceHeads(ctx context.Context, versions []VersionID) error {
	if len(versions) == 0 {
		return nil
	}
	args := make([]any, 0, 3*len(versions))
	for _, v := range versions {
		args = append(args, v.Namespace, v.Key, v.Revision)
	}
	return t.Exec(ctx, "REPLACE INTO heads (ns, k, rev) VALUES "+db.Marks("(?, ?, ?)", len(versions)), args...)
}
