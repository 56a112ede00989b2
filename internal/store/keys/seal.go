package keys

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
)

// surveyedAtOnce is how many versions one step of SealStored looks at.
const surveyedAtOnce = 2000

// SealingCursor is how far SealStored has come. The zero value is the start.
type SealingCursor struct {
	after store.VersionID
	// secretFrom is the revision at which the key of after was found to be a secret, or 0.
	secretFrom int64
}

// surveyed is what sealing needs to know of a version.
type surveyed struct {
	store.VersionID
	secret, inTheClear, published bool
}

// SealStored takes one step through every version, and seals those of them that are in the
// clear although they, or a later version of their key, are secret. It returns how many that
// was. Its transactions are short, and starting again after a kill repeats no write.
func SealStored(ctx context.Context, s *store.Store, cursor *SealingCursor) (sealed int, done bool, err error) {
	versions, err := survey(ctx, s, cursor.after)
	if err != nil || len(versions) == 0 {
		return 0, err == nil, err
	}
	var flagged, earlier, staged []store.VersionID
	for _, v := range versions {
		if v.Namespace != cursor.after.Namespace || v.Key != cursor.after.Key {
			cursor.secretFrom = 0
		}
		cursor.after = v.VersionID
		switch {
		case v.secret && v.published:
			cursor.secretFrom = v.Revision
		case v.secret:
			staged = append(staged, v.VersionID)
		}
		switch {
		case v.inTheClear && v.secret:
			flagged = append(flagged, v.VersionID)
		case v.inTheClear && cursor.secretFrom > 0:
			earlier = append(earlier, v.VersionID)
		}
	}
	// A staged version may have been swept since, and its place taken by a public one.
	for condition, all := range map[string][]store.VersionID{"AND secret": flagged, "": earlier} {
		for some := range slices.Chunk(all, sealedAtOnce) {
			n, err := seal(ctx, s, some, condition)
			if err != nil {
				return sealed, false, err
			}
			sealed += n
		}
	}
	return sealed, false, store.QueueSealing(ctx, s.DB.Conn, staged)
}

// survey lists the versions that come after one, a key at a time and each key's newest first.
func survey(ctx context.Context, s *store.Store, after store.VersionID) ([]surveyed, error) {
	if after.Namespace == 0 {
		after.Namespace = math.MaxInt64
	}
	fields := func(v *surveyed) []any {
		return append(store.VersionIDFields(&v.VersionID), &v.secret, &v.inTheClear, &v.published)
	}
	// Three ranges of the index, because neither engine makes a range of one comparison of rows.
	for _, rest := range []struct {
		where string
		args  []any
	}{
		{"v.ns = ? AND v.k = ? AND v.rev < ?", []any{after.Namespace, after.Key, after.Revision}},
		{"v.ns = ? AND v.k < ?", []any{after.Namespace, after.Key}},
		{"v.ns < ?", []any{after.Namespace}},
	} {
		versions, err := db.List(ctx, s.DB.Conn, fields,
			`SELECT v.ns, v.rev, v.k, v.secret, NOT v.sealed AND NOT v.deleted, v.rev <= n.revision
			FROM versions v {by key} {then} namespaces n ON n.id = v.ns WHERE `+rest.where+`
			ORDER BY v.ns DESC, v.k DESC, v.rev DESC LIMIT ?`, append(rest.args, surveyedAtOnce)...)
		if err != nil || len(versions) > 0 {
			return versions, err
		}
	}
	return nil, nil
}

// HasClearSecrets reports whether any secret version is stored in the clear. It may read every version.
func HasClearSecrets(ctx context.Context, s *store.Store) (bool, error) {
	return db.Value[bool](ctx, s.DB.Conn, "SELECT EXISTS (SELECT 1 FROM versions WHERE secret AND NOT sealed AND NOT deleted)")
}

// sealedAtOnce is how many values one transaction seals. Each may have 128 KiB.
const sealedAtOnce = 50

// QueuedAndPublished selects what SealQueued has left to do.
const QueuedAndPublished = " FROM sealing_queue q {then} namespaces n ON n.id = q.ns WHERE q.rev <= n.revision"

// SealQueued seals the earlier versions of some keys that have been made secret, and
// reports whether it has got further. Processes may call it side by side, and at any time.
func SealQueued(ctx context.Context, s *store.Store) (advanced bool, err error) {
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
	emptied, err := s.DB.EmptyLog(ctx)
	if !emptied {
		ids = ids[1:] // one entry stays, so that emptying is tried again
	}
	if err != nil || len(ids) == 0 {
		return false, err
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
