package store

import (
	"context"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
)

func (t *tx) recordRollback(ctx context.Context, imp *model.Import) error {
	if imp.Undoes() == "" || !imp.Published() {
		return nil
	}
	return t.Exec(ctx, "REPLACE INTO rollbacks (import_id, rollback_seq) VALUES (?, ?)", imp.Undoes(), imp.Seq)
}

// maxRedoings bounds how far RolledBackBy follows rollbacks of rollbacks.
const maxRedoings = 100

// RolledBackBy returns the id of an import's rollback, or "" if it has none, or that has itself been undone.
func (s *Store) RolledBackBy(ctx context.Context, imp *model.Import) (string, error) {
	if !imp.Published() {
		return "", nil
	}
	var chain []string
	for id := imp.ID; len(chain) < maxRedoings; {
		next, err := db.Value[string](ctx, s.DB.Conn,
			"SELECT i.id FROM rollbacks b {then} imports i ON i.seq = b.rollback_seq WHERE b.import_id = ?", id)
		if err != nil {
			return "", err
		} else if next == "" {
			break
		}
		id, chain = next, append(chain, next)
	}
	if len(chain)%2 == 0 {
		return "", nil
	}
	return chain[0], nil
}
