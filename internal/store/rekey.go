package store

import (
	"context"
	"math"
	"slices"
)

// surveyedAtOnce is how many versions one step of SealStored looks at.
const surveyedAtOnce = 2000

// SealingCursor is how far SealStored has come. The zero value is the start.
type SealingCursor struct {
	after VersionID
	// secretFrom is the revision at which the key of after was found to be a secret, or 0.
	secretFrom int64
}

// surveyed is what sealing needs to know of a version.
type surveyed struct {
	VersionID
	secret, inTheClear, published bool
}

// SealStored takes one step through every version, and seals those of them that are in the
// clear although they, or a later version of their key, are secret. It returns how many that
// was. Its transactions are short, and starting again after a kill repeats no write.
func (s *Store) SealStored(ctx context.Context, cursor *SealingCursor) (sealed int, done bool, err error) {
	versions, err := s.survey(ctx, cursor.after)
	if err != nil || len(versions) == 0 {
		return 0, err == nil, err
	}
	var flagged, earlier, staged []VersionID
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
	for condition, all := range map[string][]VersionID{"AND secret": flagged, "": earlier} {
		for some := range slices.Chunk(all, sealedAtOnce) {
			n, err := s.seal(ctx, some, condition)
			if err != nil {
				return sealed, false, err
			}
			sealed += n
		}
	}
	return sealed, false, s.direct().queueSealing(ctx, staged)
}

// survey lists the versions that come after one, a key at a time and each key's newest first.
func (s *Store) survey(ctx context.Context, after VersionID) ([]surveyed, error) {
	if after.Namespace == 0 {
		after.Namespace = math.MaxInt64
	}
	fields := func(v *surveyed) []any {
		return append(versionIDFields(&v.VersionID), &v.secret, &v.inTheClear, &v.published)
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
		versions, err := list(ctx, s.conn, fields, `SELECT v.ns, v.rev, v.k, v.secret, NOT v.sealed AND NOT v.deleted, v.rev <= n.revision
			FROM versions v {by key} {then} namespaces n ON n.id = v.ns WHERE `+rest.where+`
			ORDER BY v.ns DESC, v.k DESC, v.rev DESC LIMIT ?`, append(rest.args, surveyedAtOnce)...)
		if err != nil || len(versions) > 0 {
			return versions, err
		}
	}
	return nil, nil
}

// HasClearSecrets reports whether any secret version is stored in the clear. It may read every version.
func (s *Store) HasClearSecrets(ctx context.Context) (found bool, err error) {
	err = s.row(ctx, "SELECT EXISTS (SELECT 1 FROM versions WHERE secret AND NOT sealed AND NOT deleted)").Scan(&found)
	return found, err
}

// IsServed reports whether a notifier has been running within the last few seconds, as one does in any running installation.
func (s *Store) IsServed(ctx context.Context) (served bool, err error) {
	err = s.row(ctx, "SELECT due_at > {now} FROM duties WHERE seq = ?", OutboxDuty).Scan(&served)
	if isMissingTable(err) {
		return false, nil
	}
	return served, err
}

// Compact rewrites a SQLite file, so that nothing that was replaced is left in it or in its log. It does nothing on MySQL.
func (s *Store) Compact(ctx context.Context) error {
	if s.OnMySQL() {
		return nil
	}
	if err := s.direct().exec(ctx, "VACUUM"); err != nil {
		return err
	}
	return s.direct().exec(ctx, "PRAGMA wal_checkpoint(TRUNCATE)")
}
