package store

import (
	"context"

	"github.com/sluice/sluice/internal/model"
)

// ExportNeeds is what a task's file needed of its operator's grants. It can be large, so it is kept apart from the task.
type ExportNeeds struct {
	// Unmasked is true if the file shows a masked field in full, or was filtered or sorted on one.
	Unmasked bool `json:"unmasked,omitempty"`
	// Limits are, by field, the values that a scope or a filter limited the rows to.
	Limits map[string][]string `json:"limits,omitempty"`
	// Covered are the namespaces of a built-in report's rows. The zero Name stands for rows that need a grant on all of them.
	Covered []model.Name `json:"covered,omitempty"`
	// Revealed are the namespaces of the secrets that it shows.
	Revealed []model.Name `json:"revealed,omitempty"`
}

// SaveExportNeeds records what the file in a blob needed.
func (s *Store) SaveExportNeeds(ctx context.Context, blob string, needs ExportNeeds) error {
	return s.direct().exec(ctx, "INSERT INTO export_needs (blob_key, needs) VALUES (?, ?)", blob, jsonText(needs))
}

// ExportNeeds returns what the file in a blob needed. It returns ErrNotFound for a file of format 1.
func (s *Store) ExportNeeds(ctx context.Context, blob string) (*ExportNeeds, error) {
	return one(ctx, s.conn, func(n *ExportNeeds) []any { return []any{jsonColumn{n}} },
		"SELECT needs FROM export_needs WHERE blob_key = ?", blob)
}

// NeededToSee returns the namespaces that an operator must be able to read to see some imports. As in
// ExportNeeds, the zero Name stands for all of them.
func (s *Store) NeededToSee(ctx context.Context, operator string, seqs []int64) ([]model.Name, error) {
	return list(ctx, s.conn, func(n *model.Name) []any { return []any{&n.App, &n.Env} },
		"SELECT n.app, n.env FROM import_namespaces m {then} namespaces n ON n.id = m.ns"+
			" WHERE m.named AND m.import_seq IN ("+numbers(seqs)+")"+
			" UNION SELECT '', '' FROM imports i WHERE i.seq IN ("+numbers(seqs)+")"+
			" AND NOT "+s.openTo(), operator)
}
