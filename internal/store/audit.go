package store

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
)

// Audit adds records to the audit log. One whose Once has been recorded before is left out.
func (s *Store) Audit(ctx context.Context, records ...model.AuditRecord) error {
	return AddAudit(ctx, s.DB.Conn, records...)
}

// AddAudit is Audit on a connection, which may be in a transaction.
func AddAudit(ctx context.Context, c db.Conn, records ...model.AuditRecord) error {
	for some := range slices.Chunk(records, 200) {
		var args []any
		for _, r := range some {
			var once any
			if r.Once != "" {
				once = db.Digest(r.Once)
			}
			args = append(args, r.Actor.Name, r.Action, clip(r.Name.App, 256), clip(r.Name.Env, 128), clip(r.Key, 1020),
				r.Revision, clip(r.Ref, 36), clip(r.Detail, 16<<10), once)
		}
		err := c.Exec(ctx, "INSERT INTO audit (created_at, principal, action, app, env, k, rev, ref, detail, once_key) VALUES "+
			db.Marks("({now}, ?, ?, ?, ?, ?, ?, ?, ?, ?)", len(some))+" {keep existing}", args...)
		if err != nil {
			return err
		}
	}
	return nil
}

// AuditImport adds a copy of record for each namespace that an import names, so that the auditors
// of each see it. While those are not known, it adds one with no namespace.
func (s *Store) AuditImport(ctx context.Context, imp *model.Import, record model.AuditRecord) error {
	return auditImport(ctx, s.DB.Conn, imp, record)
}

func auditImport(ctx context.Context, c db.Conn, imp *model.Import, record model.AuditRecord) error {
	members, err := membersOf(ctx, c, imp, "AND m.named ORDER BY n.app, n.env")
	if err != nil {
		return err
	}
	record.Ref, record.Key = imp.ID, imp.Key
	if len(members) == 0 {
		return AddAudit(ctx, c, record)
	}
	records := make([]model.AuditRecord, len(members))
	for i, m := range members {
		records[i] = record
		records[i].Name = m.Name
	}
	return AddAudit(ctx, c, records...)
}

// clip makes a caller's text fit a column.
func clip(text string, bytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), bytes)], "")
}
