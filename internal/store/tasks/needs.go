package tasks

import (
	"context"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
)

// Needs is what a task's file needed of its operator's grants. It can be large, so it is kept apart from the task.
type Needs struct {
	// Unmasked is true if the file shows a masked field in full, or was filtered or sorted on one.
	Unmasked bool `json:"unmasked,omitempty"`
	// Limits are, by field, the values that a scope or a filter limited the rows to.
	Limits map[string][]string `json:"limits,omitempty"`
	// Covered are the namespaces of a built-in report's rows. The zero Name stands for rows that need a grant on all of them.
	Covered []model.Name `json:"covered,omitempty"`
	// Revealed are the namespaces of the secrets that it shows.
	Revealed []model.Name `json:"revealed,omitempty"`
}

// SaveNeeds records what the file in a blob needed.
func (s *Store) SaveNeeds(ctx context.Context, blob string, needs Needs) error {
	return s.Store.DB.Exec(ctx, "INSERT INTO export_needs (blob_key, needs) VALUES (?, ?)", blob, db.JSONText(needs))
}

// Needs returns what the file in a blob needed. It returns ErrNotFound for a file of format 1.
func (s *Store) Needs(ctx context.Context, blob string) (*Needs, error) {
	return db.One(ctx, s.Store.DB.Conn, func(n *Needs) []any { return []any{db.JSON(n)} },
		"SELECT needs FROM export_needs WHERE blob_key = ?", blob)
}
