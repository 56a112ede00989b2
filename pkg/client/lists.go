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
	Since, Until                     time.Time
	Principal, Action, App, Env, Key string
}

// Audit lists the audit records that the caller may see, newest first.
func (c *Client) Audit(ctx context.Context, q AuditQuery) (*events.Page[events.AuditRecord], error) {
	query := q.params().with("principal", q.Principal).with("action", q.Action).with("app", q.App).with("env", q.Env)
	return get[events.Page[events.AuditRecord]](ctx, c, "/audit", query.with("key", q.Key).with("since", q.Since).with("until", q.Until))
}

// Access says who may do what in a namespace. It needs the audit grant there.
func (c *Client) Access(ctx context.Context, app, env string) (*events.Access, error) {
	return get[events.Access](ctx, c, route("access", app, env), nil)
}

// InstanceQuery picks a page of instances.
type InstanceQuery struct {
	Paging
	// Behind leaves out those that are up to date. The counts still cover them all.
	Behind bool
}

func (q InstanceQuery) params() params { return q.Paging.params().with("behind", q.Behind) }

// Instances lists who follows a namespace, by itself or as a layer, and at which revision.
func (c *Client) Instances(ctx context.Context, app, env string, q InstanceQuery) (*events.NamespaceInstances, error) {
	return get[events.NamespaceInstances](ctx, c, "/instances", q.params().with("app", app).with("env", env))
}

// ImportInstances lists who has picked an import up, and who has not.
func (c *Client) ImportInstances(ctx context.Context, id string, q InstanceQuery) (*events.ImportInstances, error) {
	return get[events.ImportInstances](ctx, c, route("imports", id, "instances"), q.params())
}

// SearchQuery picks the items whose key or value holds a text, in any case.
type SearchQuery struct {
	Paging
	Text string
	// App and Env are patterns, in which * stands for any text. An empty one fits all.
	App, Env string
	// Reveal also searches and shows secrets, where the caller has the grant.
	Reveal bool
}

// Search lists items across the namespaces that the caller may read.
func (c *Client) Search(ctx context.Context, q SearchQuery) (*events.Page[events.Match], error) {
	query := q.params().with("q", q.Text).with("app", q.App).with("env", q.Env).with("reveal", q.Reveal)
	return get[events.Page[events.Match]](ctx, c, "/search", query)
}

// Side is an env at a revision, 0 being the published one.
type Side struct {
	Env      string
	Revision int64
}

// Compare lists the keys in which two sides of an app differ, and the secrets of which that may not be told.
func (c *Client) Compare(ctx context.Context, app string, left, right Side, p Paging) (*events.Page[events.Comparison], error) {
	query := p.params().with("revision", left.Revision).with("with", right.Env).with("withRevision", right.Revision)
	return get[events.Page[events.Comparison]](ctx, c, route("configs", app, left.Env, "compare"), query)
}
