package store

import (
	"context"
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// Take gives a waiting import all its namespaces, and the caller a lease on it. It
// returns ErrMovedOn if the import is blocked or is no longer waiting. An applied
// preview whose namespaces have moved loses its plan here, and so is planned again.
func (s *Store) Take(ctx context.Context, seq int64) (Lease, error) {
	var lease Lease
	var taken bool
	err := s.write(ctx, "take", func(t *tx) error {
		imp, err := t.guard(ctx, seq, events.PhaseWaiting)
		if err != nil {
			return err
		}
		taken, err = t.take(ctx, imp, newLease)
		lease = Lease{ImportWork, seq, imp.Epoch, 1}
		return err
	})
	if err == nil && !taken {
		err = ErrMovedOn
	}
	return lease, err
}

func (t *tx) take(ctx context.Context, imp *model.Import, lease string) (bool, error) {
	var ready bool
	if err := t.Row(ctx, "SELECT "+blocker+" IS NULL FROM imports i WHERE i.seq = ?", imp.Seq).Scan(&ready); err != nil || !ready {
		return false, err
	}
	type state struct {
		id                 int64
		named, held, moved bool
	}
	// The join runs in the order of import_namespaces' key, which is id order.
	states, err := db.List(ctx, t.Conn, func(s *state) []any { return []any{&s.id, &s.named, &s.held, &s.moved} },
		`SELECT n.id, m.named, n.holder IS NOT NULL, n.revision <> m.base
		FROM import_namespaces m {then} namespaces n ON n.id = m.ns WHERE m.import_seq = ? ORDER BY m.ns {for update}`, imp.Seq)
	if err != nil || slices.ContainsFunc(states, func(s state) bool { return s.named && s.held }) {
		return false, err
	}
	if slices.ContainsFunc(states, func(s state) bool { return s.moved }) {
		// A rollout publishes the very changes that its instances have run.
		if imp.Plan != "" && !imp.Rolling() {
			imp.Hold()
		}
		err := t.Exec(ctx, "UPDATE import_namespaces SET base = (SELECT revision FROM namespaces WHERE id = ns) WHERE import_seq = ?",
			imp.Seq)
		if err != nil {
			return false, err
		}
	}
	var ids, dependedOn []int64
	for _, s := range states {
		if s.named {
			ids = append(ids, s.id)
		} else {
			dependedOn = append(dependedOn, s.id)
		}
	}
	if err := t.dropDependencies(ctx, imp, dependedOn); err != nil {
		return false, err
	}
	if err := t.Exec(ctx, "UPDATE namespaces {by id} SET holder = ? WHERE id IN ("+db.Numbers(ids)+")", imp.Seq); err != nil {
		return false, err
	}
	return true, t.move(ctx, imp, events.PhasePlanning, events.Running, lease)
}

// dropDependencies drops members that an import only depends on. They are never held, so whatever is
// staged in them is another import's, and neither publishing nor sweeping may look there.
func (t *tx) dropDependencies(ctx context.Context, imp *model.Import, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	for _, table := range []string{"import_namespaces", "namespace_queue"} {
		if err := t.Exec(ctx, "DELETE FROM "+table+" WHERE import_seq = ? AND ns IN ("+db.Numbers(ids)+")", imp.Seq); err != nil {
			return err
		}
	}
	return nil
}
