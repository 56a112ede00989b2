package cleanup

import (
	"context"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
)

// TrimKeys is how many keys one Trim covers. Each loses at most an old version, a tombstone and a head.
const TrimKeys = store.SweepRows / 3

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
func Trimmings(ctx context.Context, s *store.Store, after int64, limit int, age time.Duration, keep int) ([]Trimming, error) {
	// A revision and its outbox row commit together, so one statement sees both or neither.
	// Revisions are counted, not subtracted, because a recovery skips numbers.
	return db.List(ctx, s.DB.Conn, func(t *Trimming) []any { return []any{&t.Namespace, &t.floor, &t.trimmed, &t.target} },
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
// fails its check of the floor. The later ones go through the revisions up to the floor in
// order, and remove what each replaced. Floors only rise and what lies under them
// never changes, so a stale or repeated step is harmless.
func Trim(ctx context.Context, s *store.Store, t *Trimming) (removed int64, err error) {
	if t.target > t.floor {
		err := s.DB.Exec(ctx, "UPDATE namespaces SET floor_revision = ? WHERE id = ? AND floor_revision < ?", t.target, t.Namespace,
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
	err = s.DB.Row(ctx, "SELECT COALESCE(MIN(rev), ?) FROM revisions WHERE ns = ? AND rev > ? AND rev <= ?",
		t.floor, t.Namespace, t.trimmed, t.floor).Scan(&revision)
	if err != nil {
		return 0, err
	}
	written, err := db.List(ctx, s.DB.Conn, func(i *model.Item) []any { return []any{&i.Key, &i.Deleted, &i.Secret} },
		"SELECT k, deleted, secret FROM versions {by id} WHERE ns = ? AND rev = ? AND k > ? ORDER BY k LIMIT "+
			"?", t.Namespace, revision, t.key, TrimKeys)
	if err != nil {
		return 0, err
	}
	doomed, err := superseded(ctx, s.DB.Conn, t.Namespace, revision, written)
	if err != nil {
		return 0, err
	}
	last := len(written) < TrimKeys
	if !last && len(doomed) == 0 {
		t.key = written[len(written)-1].Key
		return 0, nil
	}
	// One transaction, because a tombstone that went before the version under it would bring that back.
	err = s.DB.Write(ctx, "trim", func(x *db.Tx) error {
		removed = 0
		for rev, keys := range doomed {
			n, err := x.Update(ctx, "DELETE FROM versions WHERE ns = ? AND rev = ? AND k IN ("+db.Marks("?", len(keys))+")",
				append([]any{t.Namespace, rev}, keys...)...)
			removed += n
			if err != nil {
				return err
			}
		}
		if err := dropHeads(ctx, x, t.Namespace, revision, doomed[revision]); err != nil {
			return err
		}
		if !last {
			return nil
		}
		if err := x.Exec(ctx, "INSERT INTO trims (id) VALUES (?) {keep existing}", t.Namespace); err != nil {
			return err
		}
		return x.Exec(ctx, "UPDATE trims SET revision = ? WHERE id = ? AND revision < ?", revision, t.Namespace, revision)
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
func superseded(ctx context.Context, c db.Conn, ns, revision int64, written []model.Item) (map[int64][]any, error) {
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
	older, err := db.List(ctx, c, func(i *model.Item) []any { return []any{&i.Key, &i.Version} },
		"SELECT k, rev FROM versions {by key} WHERE ns = ? AND rev < ? AND k IN ("+db.Marks("?", len(written))+")", args...)
	for _, item := range older {
		doomed[item.Version] = append(doomed[item.Version], item.Key)
	}
	return doomed, err
}

// dropHeads removes the heads of keys whose every version up to a revision is being removed.
func dropHeads(ctx context.Context, t *db.Tx, ns, revision int64, keys []any) error {
	if len(keys) == 0 {
		return nil
	}
	return t.Exec(ctx, "DELETE FROM heads WHERE ns = ? AND rev <= ? AND k IN ("+db.Marks("?", len(keys))+")",
		append([]any{ns, revision}, keys...)...)
}
