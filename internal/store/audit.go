package store

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/model"
)

// Audit adds records to the audit log. One whose Once has been recorded before is left out.
func (s *Store) Audit(ctx context.Context, records ...model.AuditRecord) error {
	for some := range slices.Chunk(records, 200) {
		if err := s.direct().audit(ctx, some...); err != nil {
			return err
		}
	}
	return nil
}

func (c conn) audit(ctx context.Context, records ...model.AuditRecord) error {
	var args []any
	for _, r := range records {
		var once any
		if r.Once != "" {
			once = digest(r.Once)
		}
		args = append(args, r.Actor.Name, r.Action, clip(r.Name.App, 256), clip(r.Name.Env, 128), clip(r.Key, 1020),
			r.Revision, r.Ref, clip(r.Detail, 16<<10), once)
	}
	return c.exec(ctx, "INSERT INTO audit (created_at, principal, action, app, env, k, rev, ref, detail, once_key) VALUES "+
		marks("({now}, ?, ?, ?, ?, ?, ?, ?, ?, ?)", len(records))+" {keep existing}", args...)
}

// clip makes a caller's text fit a column.
func clip(text string, bytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), bytes)], "")
}
