package store

import (
	"context"
	"strings"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
)

// Credits are what history says of an import beside its operator.
type Credits struct {
	Author    string
	Approvers []string
	Reason    string
}

// saveCredits copies a guarded import's credits to where a report can join them to a million changes.
func (t *tx) saveCredits(ctx context.Context, imp *model.Import) error {
	if len(imp.Authors) == 0 && imp.Proposal == nil && imp.Options.Reason == "" {
		return nil
	}
	return t.Exec(ctx, "REPLACE INTO import_credits (import_id, author, approvers, reason) VALUES (?, ?, ?, ?)",
		imp.ID, imp.AuthorName(), strings.Join(imp.Approvers(), "\n"), imp.Options.Reason)
}

// Credits returns those of the imports that wrote some versions, by import id.
func (s *Store) Credits(ctx context.Context, versions []model.PublishedItem) (map[string]Credits, error) {
	credits := map[string]Credits{}
	if len(versions) == 0 {
		return credits, nil
	}
	var ids []any
	for _, v := range versions {
		ids = append(ids, v.ImportID)
		credits[v.ImportID] = Credits{Author: v.Operator}
	}
	type row struct{ id, author, approvers, reason string }
	rows, err := db.List(ctx, s.DB.Conn, func(r *row) []any { return []any{&r.id, &r.author, &r.approvers, &r.reason} },
		"SELECT import_id, author, approvers, reason FROM import_credits WHERE import_id IN ("+db.Marks("?", len(ids))+")", ids...)
	for _, r := range rows {
		credits[r.id] = Credits{r.author, strings.FieldsFunc(r.approvers, func(c rune) bool { return c == '\n' }), r.reason}
	}
	return credits, err
}
