package cleanup

import (
	"context"
	"time"

	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
)

// EndedRollouts lists the imports that still have an overlay stored, and ended at least age ago.
func EndedRollouts(ctx context.Context, s *store.Store, age time.Duration) ([]string, error) {
	return db.List(ctx, s.DB.Conn, db.Scalar[string], `SELECT i.id FROM (SELECT DISTINCT import_id FROM rollout_versions) r
		{then} imports i ON i.id = r.import_id WHERE i.finished_at <= {now} - ? AND NOT i.`+store.Undecided, age.Milliseconds())
}

// RemoveRollout removes the steps and the overlay of an import that EndedRollouts listed, and returns how many changes that held.
// The steps go first, so that a reader can tell that it has come too late.
func RemoveRollout(ctx context.Context, s *store.Store, importID string) (int64, error) {
	if err := s.DB.Exec(ctx, "DELETE FROM rollout_steps WHERE import_id = ?", importID); err != nil {
		return 0, err
	}
	return s.DB.Update(ctx, "DELETE FROM rollout_versions WHERE import_id = ?", importID)
}
