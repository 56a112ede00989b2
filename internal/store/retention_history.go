package store

import (
	"context"
	"time"

	"github.com/sluice/sluice/internal/model"
)

// trimKeys is how many keys one Trim covers. Each loses at most an old version, a tombstone and a head.
const trimKeys = SweepRows / 3

// Trimming is how far retention has come in one namespace, and how far it may go.
type Trimming struct {
	Namespace int64

	floor, target int64
	// trimmed is the last revision whose superseded versions are all gone, and key
	// is how far the next one has come.
	trimmed int64
	key     string
}

// Due reports whether there is a floor to raise or a version to look at.
func (t *Trimming) Due() bool { return max(t.floor, t.target) > t.trimmed }

// Trimmings lists namespaces in id order, starting after an id. Each one's target is
// the revision that was current age ago, held back so that its last keep revisions
// can be rolled back and its unsent events can be built.
func (s *Store) Trimmings(ctx context.Context, after int64, limit int, age time.Duration, keep int) ([]Trimming, error) {
	// A revision and its outbox row commit together, so one statement sees both or neither.
	// Revisions are counted, not subtracted, because a recovery skips numbers.
	return list(ctx, s.conn, func(t *Trimming) []any { return []any{&t.Namespace, &t.floor, &t.trimmed, &t.target} },
		`SELECT n.id, n.floor_revision, COALESCE(t.revision, 0), COALESCE((
			SELECT MAX(r.rev) FROM revisions r WHERE r.ns = n.id AND r.rev > n.floor_revision AND r.rev <= (
				SELECT k.rev FROM revisions k WHERE k.ns = n.id ORDER BY k.ns DESC, k.rev DESC LIMIT 1 OFFSET ?)
			AND (o.rev IS NULL OR r.rev < o.rev) AND r.created_at <= {now} - ?), 0)
		FROM namespaces n LEFT JOIN trims t ON t.id = n.id
		LEFT JOIN (SELECT ns, MIN(rev) rev FROM outbox GROUP BY ns) o ON o.ns = n.id
		WHERE n.id > ? ORDER BY n.id LIMIT ?`, max(keep, 0), age.Milliseconds(), after, limit)
}

// Trim takes one step, and returns how many versions it removed. The first step
// raises the floor, in a commit of its own, so that a read that has missed a version
// fails checkFloor. The later ones go through the revisions up to the floor in
// order, and remove what each replaced. Floors only rise and what lies under them
// never changes, so a stale or repeated step is harmless.
func (s *Store) Trim(ctx context.Context, t *Trimming) (removed int64, err error) {
	if t.target > t.floor {
		err := s.direct().exec(ctx, "UPDATE namespaces SET floor_revision = ? WHERE id = ? AND floor_revision < ?", t.target, t.Namespace,
			t.target)
		if err == nil {
			t.floor = t.target
		}
		return 0, err
	}
	if !t.Due() {
		return 0, nil
	}
	var revision int64
	err = s.row(ctx, "SELECT COALESCE(MIN(rev), ?) FROM revisions WHERE ns = ? AND rev > ? AND rev <= ?",
		t.floor, t.Namespace, t.trimmed, t.floor).Scan(&revision)
	if err != nil {
		return 0, err
	}
	written, err := list(ctx, s.conn, func(i *model.Item) []any { return []any{&i.Key, &i.Deleted, &i.Secret} },
		"SELECT k, deleted, secret FROM versions {by id} WHERE ns = ? AND rev = ? AND k > ? ORDER BY k LIMIT "+
			"?", t.Namespace, revision, t.key, trimKeys)
	if err != nil {
		return 0, err
	}
	doomed, err := s.superseded(ctx, t.Namespace, revision, written)
	if err != nil {
		return 0, err
	}
	last := len(written) < trimKeys
	if !last && len(doomed) == 0 {
		t.key = written[len(written)-1].Key
		return 0, nil
	}
	// One transaction, because a tombstone that went before the version under it would bring that back.
	err = s.write(ctx, "trim", func(x *tx) error {
		removed = 0
		for rev, keys := range doomed {
			n, err := x.update(ctx, "DELETE FROM versions WHERE ns = ? AND rev = ? AND k IN ("+marks("?", len(keys))+")",
				append([]any{t.Namespace, rev}, keys...)...)
			removed += n
			if err != nil {
				return err
			}
		}
		if err := x.dropHeads(ctx, t.Namespace, revision, doomed[revision]); err != nil {
			return err
		}
		if !last {
			return nil
		}
		if err := x.exec(ctx, "INSERT INTO trims (id) VALUES (?) {keep existing}", t.Namespace); err != nil {
			return err
		}
		return x.exec(ctx, "UPDATE trims SET revision = ? WHERE id = ? AND revision < ?", revision, t.Namespace, revision)
	})
	switch {
	case err != nil:
		return 0, err
	case last:
		t.trimmed, t.key = revision, ""
	default:
		t.key = written[len(written)-1].Key
	}
	return removed, nil
}

// superseded returns, by revision, the keys of the versions that no read at or above
// revision needs: those that written replaced, and written's own tombstones.
// A secret's tombstone stays, because it is what keeps the key secret.
func (c conn) superseded(ctx context.Context, ns, revision int64, written []model.Item) (map[int64][]any, error) {
	if len(written) == 0 {
		return nil, nil
	}
	doomed, args := map[int64][]any{}, []any{ns, revision}
	for _, item := range written {
		args = append(args, item.Key)
		if item.Deleted && !item.Secret {
			doomed[revision] = append(doomed[revision], item.Key)
		}
	}
	older, err := list(ctx, c, func(i *model.Item) []any { return []any{&i.Key, &i.Version} },
		"SELECT k, rev FROM versions {by key} WHERE ns = ? AND rev < ? AND k IN ("+marks("?", len(written))+")", args...)
	for _, item := range older {
		doomed[item.Version] = append(doomed[item.Version], item.Key)
	}
	return doomed, err
}
