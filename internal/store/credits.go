package store

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/model"
)

// Hands returns everyone who has had a hand in an import's rows, the author first and the operator last.
func (i *Import) Hands() []model.Actor {
	hands := slices.Clone(i.Authors)
	// Two actors of one name may have different aliases, and each of those counts.
	if !slices.ContainsFunc(hands, i.Actor.Equal) {
		hands = append(hands, i.Actor)
	}
	return hands
}

// AuthorName returns who wrote the import's rows.
func (i *Import) AuthorName() string { return i.Hands()[0].Name }

// Credits are what history says of an import beside its operator.
type Credits struct {
	Author    string
	Approvers []string
	Reason    string
}

// saveCredits copies a guarded import's credits to where a report can join them to a million changes.
func (t *tx) saveCredits(ctx context.Context, imp *Import) error {
	if len(imp.Authors) == 0 && imp.Proposal == nil && imp.Options.Reason == "" {
		return nil
	}
	return t.exec(ctx, "REPLACE INTO import_credits (import_id, author, approvers, reason) VALUES (?, ?, ?, ?)",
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
	rows, err := list(ctx, s.conn, func(r *row) []any { return []any{&r.id, &r.author, &r.approvers, &r.reason} },
		"SELECT import_id, author, approvers, reason FROM import_credits WHERE import_id IN ("+marks("?", len(ids))+")", ids...)
	for _, r := range rows {
		credits[r.id] = Credits{r.author, strings.FieldsFunc(r.approvers, func(c rune) bool { return c == '\n' }), r.reason}
	}
	return credits, err
}
