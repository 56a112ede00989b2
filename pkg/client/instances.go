package client

import (
	"context"

	"github.com/sluice/sluice/pkg/events"
)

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
