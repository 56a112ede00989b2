package client

import (
	"context"
	"time"

	"github.com/sluice/sluice/pkg/events"
)

// AuditQuery picks audit records. A zero field picks any.
type AuditQuery struct {
	Paging
	// Since is included, and Until is not.
	Since, Until                time.Time
	Principal, Action, App, Env string
}

// Audit lists the audit records that the caller may see, newest first.
func (c *Client) Audit(ctx context.Context, q AuditQuery) (*events.Page[events.AuditRecord], error) {
	query := q.params().with("principal", q.Principal).with("action", q.Action).with("app", q.App).with("env", q.Env)
	return get[events.Page[events.AuditRecord]](ctx, c, "/audit", query.with("since", q.Since).with("until", q.Until))
}
