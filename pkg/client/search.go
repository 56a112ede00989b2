package client

import (
	"context"

	"github.com/sluice/sluice/pkg/events"
)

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
