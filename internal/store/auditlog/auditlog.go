// Package auditlog reads and trims the audit log. The store writes it, in the transactions that it reports.
package auditlog

import (
	"context"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
)

// The table is called n, as the namespaces are elsewhere, so that an Audience can test its app and env.
const selectAudit = "SELECT n.id, n.created_at, n.principal, n.action, n.app, n.env, n.k, n.rev, n.ref, n.detail FROM audit n WHERE "

func auditFields(e *model.AuditEntry) []any {
	return []any{&e.ID, db.Time(&e.Time), &e.Actor.Name, &e.Action, &e.Name.App, &e.Name.Env, &e.Key, &e.Revision, &e.Ref, &e.Detail}
}

// Position is a record's place in the log.
type Position struct{ UnixMilli, ID int64 }

// Filter picks records. Beside the Audience, a zero field picks any.
type Filter struct {
	// Audience has the namespaces whose records the caller may see as its Readable.
	Audience store.Audience
	// Namespace is a pattern.
	Namespace model.Name
	// Since is included, and Until is not.
	Since, Until   time.Time
	Principal, Key string
	Action         model.AuditAction
	Before         Position
}

// Visible starts a query for the records that an audience may see. One with no namespace is for those who see them all.
func Visible(a store.Audience) *db.Statement {
	q := db.SQL(selectAudit).Then(a.Namespaces())
	q.AddIf(!a.ReadsAll(), " AND n.app <> ''")
	return q
}

// Entries lists the records that a filter picks, newest first.
func Entries(ctx context.Context, s *store.Store, f Filter, limit int) ([]model.AuditEntry, error) {
	q := Visible(f.Audience)
	if f.Namespace != (model.Name{}) {
		q.Add(" AND ").Then(store.Audience{Readable: []model.Name{f.Namespace}}.Namespaces())
	}
	q.AddIf(!f.Since.IsZero(), " AND n.created_at >= ?", f.Since.UnixMilli())
	q.AddIf(!f.Until.IsZero(), " AND n.created_at < ?", f.Until.UnixMilli())
	q.AddIf(f.Principal != "", " AND n.principal = ?", f.Principal)
	q.AddIf(f.Key != "", " AND n.k = ?", f.Key)
	q.AddIf(f.Action != "", " AND n.action = ?", f.Action)
	if at := f.Before; at != (Position{}) {
		q.Add(" AND n.created_at <= ? AND (n.created_at < ? OR n.id < ?)", at.UnixMilli, at.UnixMilli, at.ID)
	}
	q.Add(" ORDER BY n.created_at DESC, n.id DESC LIMIT ?", limit)
	return db.List(ctx, s.DB.Conn, auditFields, q.Text(), q.Args...)
}

// Last returns the last record of an action and a key, or ErrNotFound.
func Last(ctx context.Context, s *store.Store, action model.AuditAction, key string) (*model.AuditEntry, error) {
	return db.One(ctx, s.DB.Conn, auditFields, selectAudit+"n.id = (SELECT MAX(id) FROM audit WHERE action = ? AND k = ?)", action, key)
}

// Trim removes up to one batch of the records that are at least age old, and returns how many that was.
func Trim(ctx context.Context, s *store.Store, age time.Duration) (int64, error) {
	// Deleting by id locks no range, so it cannot hold up a publish that is adding a record.
	ids, err := db.List(ctx, s.DB.Conn, db.Scalar[int64], "SELECT id FROM audit WHERE created_at <= {now} - ? ORDER BY created_at LIMIT ?",
		age.Milliseconds(), store.SweepRows)
	if err != nil || len(ids) == 0 {
		return 0, err
	}
	return s.DB.Update(ctx, "DELETE FROM audit WHERE id IN ("+db.Numbers(ids)+")")
}

// RecordedSettings returns a part of the settings as it was last recorded, or "".
func RecordedSettings(ctx context.Context, s *store.Store, part string) (string, error) {
	return db.Value[string](ctx, s.DB.Conn, "SELECT content FROM recorded_settings WHERE part = ?", part)
}

// RecordSettings adds the records of a change to a part of the settings, and keeps its content for the next to be compared with.
func RecordSettings(ctx context.Context, s *store.Store, part, content string, records []model.AuditRecord) error {
	return s.DB.Write(ctx, "settings", func(t *db.Tx) error {
		if err := t.Exec(ctx, "REPLACE INTO recorded_settings (part, content) VALUES (?, ?)", part, content); err != nil {
			return err
		}
		return store.AddAudit(ctx, t.Conn, records...)
	})
}
