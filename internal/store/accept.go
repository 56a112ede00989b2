package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// Accept records a new import, due for validation. One that already has an
// ErrorMessage is recorded as failed. If onceKey has been used before, nothing is
// recorded and the first import comes back instead.
func (s *Store) Accept(ctx context.Context, imp *model.Import, onceKey ...string) (*model.Import, error) {
	var err error
	if imp.ErrorMessage == "" {
		err = insertImport(ctx, s.DB.Conn, imp, onceKey)
	} else {
		err = s.write(ctx, "accept", func(t *tx) error {
			if err := insertImport(ctx, t.Conn, imp, onceKey); err != nil {
				return err
			}
			return t.settle(ctx, imp, events.Failed)
		})
	}
	if db.Duplicate(err) && len(onceKey) > 0 {
		return s.ImportByKey(ctx, onceKey...)
	}
	if err != nil {
		return nil, err
	}
	s.fireMoved()
	return imp, nil
}

func insertImport(ctx context.Context, c db.Conn, imp *model.Import, onceKey []string) (err error) {
	imp.Status, imp.Phase, imp.Now = events.Pending, events.PhaseValidating, time.Now().UTC().Truncate(time.Millisecond)
	imp.CreatedAt, imp.PhaseAt = imp.Now, imp.Now
	imp.Seq, err = c.Insert(ctx, insertImports(1), importRow(imp, onceKey)...)
	return err
}

// insertImports takes the arguments of that many importRows.
func insertImports(count int) string {
	return `INSERT INTO imports (id, kind, status, phase, operator, actor, sender, once_key, dry_run, large, spec, result,
		created_at, finished_at, phase_at, due_at) VALUES ` +
		db.Marks("(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, {now}, CASE WHEN ? THEN {now} END)", count)
}

func importRow(imp *model.Import, onceKey []string) []any {
	finished := sql.NullInt64{Int64: imp.FinishedAt.UnixMilli(), Valid: imp.Phase == events.PhaseDone}
	due := !finished.Valid && !imp.Deferred
	return []any{
		imp.ID, imp.Kind, imp.Status, imp.Phase, imp.Actor.Name, db.ActorText(imp.Actor), senderOf(imp), db.OnceKey(onceKey),
		imp.Options.DryRun, imp.Large, db.JSONText(imp.Spec), db.JSONText(imp.Result), imp.CreatedAt.UnixMilli(), finished, due,
	}
}
