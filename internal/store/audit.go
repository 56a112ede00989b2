package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/model"
)

const insertAudit = "INSERT INTO audit (created_at, principal, action, app, env, k, rev, ref, detail, once_key) "

// Audit adds records to the audit log. One whose Once has been recorded before is left out.
func (s *Store) Audit(ctx context.Context, records ...model.AuditRecord) error {
	return s.direct().audit(ctx, records...)
}

func (c conn) audit(ctx context.Context, records ...model.AuditRecord) error {
	for some := range slices.Chunk(records, 200) {
		var args []any
		for _, r := range some {
			var once any
			if r.Once != "" {
				once = digest(r.Once)
			}
			args = append(args, r.Actor.Name, r.Action, clip(r.Name.App, 256), clip(r.Name.Env, 128), clip(r.Key, 1020),
				r.Revision, clip(r.Ref, 36), clip(r.Detail, 16<<10), once)
		}
		err := c.exec(ctx, insertAudit+"VALUES "+marks("({now}, ?, ?, ?, ?, ?, ?, ?, ?, ?)", len(some))+" {keep existing}", args...)
		if err != nil {
			return err
		}
	}
	return nil
}

// AuditImport adds a copy of record for each namespace that an import names, so that the auditors
// of each see it. While those are not known, it adds one with no namespace.
func (s *Store) AuditImport(ctx context.Context, imp *Import, record model.AuditRecord) error {
	return s.direct().auditImport(ctx, imp, record)
}

func (c conn) auditImport(ctx context.Context, imp *Import, record model.AuditRecord) error {
	members, err := c.members(ctx, imp, "AND m.named ORDER BY n.app, n.env")
	if err != nil {
		return err
	}
	record.Ref = imp.ID
	if len(members) == 0 {
		return c.audit(ctx, record)
	}
	records := make([]model.AuditRecord, len(members))
	for i, m := range members {
		records[i] = record
		records[i].Name = m.Name
	}
	return c.audit(ctx, records...)
}

// auditChanges records the new revisions of some namespaces, in one statement.
func (t *tx) auditChanges(ctx context.Context, imp *Import, ids []int64) error {
	return t.exec(ctx, insertAudit+"SELECT {now}, ?, ?, app, env, '', revision, ?, ?, NULL FROM namespaces WHERE id IN ("+numbers(ids)+")",
		imp.Actor.Name, model.AuditChange, imp.ID, changeDetail(imp))
}

func changeDetail(imp *Import) string { return "kind=" + string(imp.Kind) }

// TrimAudit removes up to one batch of the records that are at least age old, and returns how many that was.
func (s *Store) TrimAudit(ctx context.Context, age time.Duration) (int64, error) {
	// Deleting by id locks no range, so it cannot hold up a publish that is adding a record.
	ids, err := list(ctx, s.conn, scalar[int64], "SELECT id FROM audit WHERE created_at <= {now} - ? ORDER BY created_at LIMIT ?",
		age.Milliseconds(), SweepRows)
	if err != nil || len(ids) == 0 {
		return 0, err
	}
	return s.direct().update(ctx, "DELETE FROM audit WHERE id IN ("+numbers(ids)+")")
}

// clip makes a caller's text fit a column.
func clip(text string, bytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), bytes)], "")
}
