package store

import (
	"context"
	"errors"
	"strings"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// Credits are what history says of an import beside its operator.
type Credits struct {
	Author    string
	Approvers []string
	Reason    string
	// Emergency is the reason for which the last approver passed the import, or "".
	Emergency string
}

// saveCredits copies a guarded import's credits to where a report can join them to a million changes.
func (t *tx) saveCredits(ctx context.Context, imp *model.Import) error {
	if len(imp.Authors) == 0 && imp.Proposal == nil && imp.Options.Reason == "" {
		return nil
	}
	return t.Exec(ctx, "REPLACE INTO import_credits (import_id, author, approvers, reason, emergency) VALUES (?, ?, ?, ?, ?)",
		imp.ID, imp.AuthorName(), strings.Join(imp.Approvers(), "\n"), imp.Options.Reason, imp.Emergency())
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
	type row struct{ id, author, approvers, reason, emergency string }
	rows, err := db.List(ctx, s.DB.Conn, func(r *row) []any { return []any{&r.id, &r.author, &r.approvers, &r.reason, &r.emergency} },
		"SELECT import_id, author, approvers, reason, COALESCE(emergency, '') FROM import_credits WHERE import_id IN ("+
			db.Marks("?", len(ids))+")", ids...)
	for _, r := range rows {
		credits[r.id] = Credits{r.author, strings.FieldsFunc(r.approvers, func(c rune) bool { return c == '\n' }), r.reason, r.emergency}
	}
	return credits, err
}

// recordRetirement marks the namespaces that a retirement, or the pruning of a set, has left empty, at the revisions that are.
func (t *tx) recordRetirement(ctx context.Context, imp *model.Import) error {
	if imp.Status != events.Success || (!imp.Retires() && len(imp.Emptied) == 0) {
		return nil
	}
	q := db.SQL(`REPLACE INTO retirements (ns, revision)
		SELECT n.id, n.revision FROM import_namespaces m {then} namespaces n ON n.id = m.ns WHERE m.import_seq = ?`, imp.Seq)
	q.AddIf(!imp.Retires(), " AND m.ns IN ("+db.Numbers(imp.Emptied)+")")
	return t.Exec(ctx, q.Text()+" ORDER BY m.ns", q.Args...)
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

func (t *tx) recordRollback(ctx context.Context, imp *model.Import) error {
	if imp.Undoes() == "" || !imp.Published() {
		return nil
	}
	return t.Exec(ctx, "REPLACE INTO rollbacks (import_id, rollback_seq) VALUES (?, ?)", imp.Undoes(), imp.Seq)
}

// maxRedoings bounds how far RolledBackBy follows rollbacks of rollbacks.
const maxRedoings = 100

// RolledBackBy returns the id of an import's rollback, or "" if it has none, or that has itself been wholly undone.
// inPart is true if some of the import's changes still stand.
func (s *Store) RolledBackBy(ctx context.Context, imp *model.Import) (id string, inPart bool, err error) {
	if !imp.Published() {
		return "", false, nil
	}
	type rollback struct {
		id     string
		status events.Status
	}
	var chain []string
	for undone := imp.ID; len(chain) < maxRedoings; {
		next, err := db.One(ctx, s.DB.Conn, func(r *rollback) []any { return []any{&r.id, &r.status} },
			"SELECT i.id, i.status FROM rollbacks b {then} imports i ON i.seq = b.rollback_seq WHERE b.import_id = ?", undone)
		if errors.Is(err, ErrNotFound) {
			break
		} else if err != nil {
			return "", false, err
		}
		undone, chain, inPart = next.id, append(chain, next.id), inPart || next.status == events.Partial
	}
	if len(chain)%2 == 0 && !inPart {
		return "", false, nil
	}
	return chain[0], inPart, nil
}
