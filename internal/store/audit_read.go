package store

import (
	"context"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/model"
)

// The table is called n, as the namespaces are elsewhere, so that an Audience can test its app and env.
const selectAudit = "SELECT n.id, n.created_at, n.principal, n.action, n.app, n.env, n.k, n.rev, n.ref, n.detail FROM audit n WHERE "

func auditFields(e *model.AuditEntry) []any {
	return []any{&e.ID, timeColumn{&e.Time}, &e.Actor.Name, &e.Action, &e.Name.App, &e.Name.Env, &e.Key, &e.Revision, &e.Ref, &e.Detail}
}

// AuditPosition is a record's place in the log.
type AuditPosition struct{ UnixMilli, ID int64 }

// AuditFilter picks records. Beside the Audience, a zero field picks any.
type AuditFilter struct {
	// Audience has the namespaces whose records the caller may see as its Readable.
	Audience Audience
	// Since is included, and Until is not.
	Since, Until time.Time
	Principal    string
	Action       model.AuditAction
	Before       AuditPosition
}

// visibleRecords starts a query for the records that an audience may see. One with no namespace is for those who see them all.
func visibleRecords(a Audience) *statement {
	q := new(statement).add(selectAudit).chosen(a)
	if !slices.Contains(a.Readable, Everyone.Readable[0]) {
		q.add(" AND n.app <> ''")
	}
	return q
}

// AuditEntries lists the records that a filter picks, newest first.
func (s *Store) AuditEntries(ctx context.Context, f AuditFilter, limit int) ([]model.AuditEntry, error) {
	q := visibleRecords(f.Audience)
	if !f.Since.IsZero() {
		q.add(" AND n.created_at >= ?", f.Since.UnixMilli())
	}
	if !f.Until.IsZero() {
		q.add(" AND n.created_at < ?", f.Until.UnixMilli())
	}
	if f.Principal != "" {
		q.add(" AND n.principal = ?", f.Principal)
	}
	if f.Action != "" {
		q.add(" AND n.action = ?", f.Action)
	}
	if at := f.Before; at != (AuditPosition{}) {
		q.add(" AND n.created_at <= ? AND (n.created_at < ? OR n.id < ?)", at.UnixMilli, at.UnixMilli, at.ID)
	}
	q.add(" ORDER BY n.created_at DESC, n.id DESC LIMIT ?", limit)
	return list(ctx, s.conn, auditFields, q.text.String(), q.args...)
}

// LastAuditEntry returns the last record of an action and a key, or ErrNotFound.
func (s *Store) LastAuditEntry(ctx context.Context, action model.AuditAction, key string) (*model.AuditEntry, error) {
	return one(ctx, s.conn, auditFields, selectAudit+"n.id = (SELECT MAX(id) FROM audit WHERE action = ? AND k = ?)", action, key)
}

// AuditQuery selects the records that the audience may see, for the built-in report.
func (s *Store) AuditQuery(a Audience) (query string, args []any) {
	return s.finish(visibleRecords(a))
}
