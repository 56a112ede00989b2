package store

import (
	"context"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// recordRetirement marks the namespaces that a retirement has left empty, at the revisions that are.
func (t *tx) recordRetirement(ctx context.Context, imp *model.Import) error {
	if !imp.Retires() || imp.Status != events.Success {
		return nil
	}
	return t.Exec(ctx, `REPLACE INTO retirements (ns, revision)
		SELECT n.id, n.revision FROM import_namespaces m {then} namespaces n ON n.id = m.ns WHERE m.import_seq = ? ORDER BY m.ns`, imp.Seq)
}

// Retired returns the ids of those namespaces that are retired. A recovery moves their counters, and leaves them so.
func (s *Store) Retired(ctx context.Context, namespaces []model.Namespace) (map[int64]bool, error) {
	ids := idsOf(namespaces)
	found, err := db.List(ctx, s.DB.Conn, db.Scalar[int64], `SELECT t.ns FROM retirements t {then} namespaces n ON n.id = t.ns
		WHERE t.ns IN (`+db.Numbers(ids)+`) AND (
			SELECT 1 FROM versions v {by id} WHERE v.ns = t.ns AND v.rev > t.revision AND v.rev <= n.revision LIMIT 1) IS NULL`)
	retired := map[int64]bool{}
	for _, id := range found {
		retired[id] = true
	}
	return retired, err
}
