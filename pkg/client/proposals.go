package client

import (
	"context"
	"fmt"
	"net/http"

	"github.com/sluice/sluice/pkg/events"
)

// ProposedError is what Set and Delete return for a protected namespace. Nothing has been published: the edit is an import.
type ProposedError struct{ Import *events.Import }

func (e *ProposedError) Error() string {
	return fmt.Sprintf("the namespace is protected, so the edit needs approval; it is import %s", e.Import.ID)
}

// Approve adds the caller's approval to a proposal. The last one that it needs makes it run, under the same id.
func (c *Client) Approve(ctx context.Context, id string, consent events.Consent) (*events.Import, error) {
	return call[events.Import](ctx, c, request{method: http.MethodPost, path: route("imports", id, "approve"), body: consent})
}

// Reject cancels a proposal.
func (c *Client) Reject(ctx context.Context, id, reason string) (*events.Import, error) {
	r := request{method: http.MethodPost, path: route("imports", id, "reject"), query: params{"reason": reason}}
	return call[events.Import](ctx, c, r)
}
