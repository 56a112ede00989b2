package store

import (
	"context"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
)

// A restored database has forgotten revisions that caches still hold. A recovery picks a number
// above them all, and gives each namespace an empty revision with that number.
const (
	// revisionsPerMilli turns the clock into that number. The clock is all that a restore does not turn
	// back, and no namespace publishes this fast. The result has 15 digits, all that a spreadsheet keeps.
	revisionsPerMilli = 100
	// jumpWithoutClock is how far counters move if the clock is behind them.
	jumpWithoutClock = 1_000_000_000
	// lostBelow is how far under the recovery's revision a lost namespace stands. It is
	// wide, so that nobody takes the step from there for a few revisions' changes.
	lostBelow = 20_000

	recoveredAtOnce = 200
)

// Recovery is what Recover did.
type Recovery struct {
	// ID is the importId of its events.
	ID       string `json:"id"`
	Revision int64  `json:"revision"`
	// Moved counts the namespaces that it moved to Revision, and Held those that move when their imports end.
	Moved int `json:"moved"`
	Held  int `json:"held"`
	// ClockBehind is true if the clock could not give a number above the stored ones.
	ClockBehind bool `json:"clockBehind,omitempty"`
}

// Recover moves every counter above any that the database can have had before it was restored, and
// queues the events. It is safe beside running services. If it fails midway, call it again.
func (s *Store) Recover(ctx context.Context, id string) (Recovery, error) {
	r := Recovery{ID: id}
	if err := s.write(ctx, "recover", func(t *tx) error { return t.beginRecovery(ctx, &r) }); err != nil {
		return r, err
	}
	for after := int64(0); ; {
		var ids []int64
		var moved, held int
		err := s.write(ctx, "recover", func(t *tx) (err error) {
			// The lock waits for a publish that began too early to see the recovery.
			ids, err = db.List(ctx, t.Conn, db.Scalar[int64],
				"SELECT id FROM namespaces {by id} WHERE id > ? ORDER BY id LIMIT ? {for update}",
				after, recoveredAtOnce)
			if err != nil {
				return err
			}
			if moved, err = t.catchUpWithRecovery(ctx, ids); err != nil {
				return err
			}
			return t.Row(ctx, "SELECT COUNT(*) FROM namespaces WHERE id IN ("+db.Numbers(ids)+") AND holder IS NOT NULL AND revision < ?",
				r.Revision).Scan(&held)
		})
		if err != nil {
			return r, err
		}
		r.Moved, r.Held = r.Moved+moved, r.Held+held
		if len(ids) < recoveredAtOnce {
			return r, nil
		}
		after = ids[len(ids)-1]
	}
}

// beginRecovery chooses the revision and records it. From then on, whatever frees or publishes a namespace also moves it.
func (t *tx) beginRecovery(ctx context.Context, r *Recovery) error {
	if err := t.Exec(ctx, "INSERT INTO recovery (id) VALUES (1) {keep existing}"); err != nil {
		return err
	}
	var earlier, highest, now int64
	if err := t.Row(ctx, "SELECT revision FROM recovery WHERE id = 1 {for update}").Scan(&earlier); err != nil {
		return err
	}
	if err := t.Row(ctx, "SELECT COALESCE(MAX(revision), 0), {now} FROM namespaces").Scan(&highest, &now); err != nil {
		return err
	}
	// Adding to the counters instead would give the same numbers each time that one backup is restored.
	highest = max(highest, earlier)
	r.Revision = now * revisionsPerMilli
	r.ClockBehind = r.Revision <= max(highest+1, jumpWithoutClock)
	if r.ClockBehind {
		r.Revision = highest + jumpWithoutClock
	}
	return t.Exec(ctx, "UPDATE recovery SET revision = ?, ref = ? WHERE id = 1", r.Revision, r.ID)
}

// catchUpWithRecovery moves those of some locked namespaces that are below the latest recovery up to it, and returns how many.
// A held one must wait, because moving its counter would publish the rows that are staged above it. So must
// one that has never been published: it moves with its first revision, in case the lost history had its name.
func (t *tx) catchUpWithRecovery(ctx context.Context, ids []int64) (int, error) {
	recovery := &model.Import{Kind: "recovery"}
	fields := func(ns *model.Namespace) []any { return append(NamespaceFields(ns), &recovery.ID) }
	due, err := db.List(ctx, t.Conn, fields, `SELECT n.id, n.app, n.env, c.revision, c.ref FROM recovery c {then} namespaces n
		ON n.revision < c.revision WHERE c.id = 1 AND n.id IN (`+db.Numbers(ids)+") AND n.revision > 0 AND n.holder IS NULL")
	if err != nil || len(due) == 0 {
		return 0, err
	}
	err = t.Exec(ctx, "UPDATE namespaces {by id} SET revision = ? WHERE id IN ("+db.Numbers(idsOf(due))+")", due[0].Revision)
	if err != nil {
		return 0, err
	}
	return len(due), t.announceRevisions(ctx, recovery, due)
}

// LostRevision returns the revision at which a namespace that does not exist is to be given as empty, or 0
// if there has been no recovery. A cache that holds an earlier revision of one has it from the lost history.
// If the namespace is created later, it starts well above this.
func (s *Store) LostRevision(ctx context.Context) (int64, error) {
	return db.Value[int64](ctx, s.DB.Conn, "SELECT revision - ? FROM recovery WHERE id = 1", lostBelow)
}
