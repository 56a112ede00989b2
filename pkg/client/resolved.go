package client

import (
	"context"
	"strings"

	"github.com/sluice/sluice/pkg/events"
)

// Resolved returns an app's configuration in some envs, with its layers merged and its secrets
// revealed. It needs a grant on every layer that exists, and reveal on each that holds a secret.
func (c *Client) Resolved(ctx context.Context, app string, envs ...string) (*events.Resolved, error) {
	return get[events.Resolved](ctx, c, resolvedRoute(app, envs), nil)
}

func resolvedRoute(app string, envs []string) string {
	return route("resolved", app, strings.Join(envs, ","))
}
