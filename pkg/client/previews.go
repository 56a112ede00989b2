package client

import (
	"context"
	"errors"
	"net/http"
	"unicode/utf8"

	"github.com/sluice/sluice/pkg/events"
)

// Promote starts a preview of copying an app from one env to another.
func (c *Client) Promote(ctx context.Context, p events.Promotion) (*events.Import, error) {
	return c.preview(ctx, "/promotions", p)
}

// PromoteKeys is Promote for some keys.
func (c *Client) PromoteKeys(ctx context.Context, p events.Promotion, keys []string) (*events.Import, error) {
	if len(keys) == 0 {
		return nil, errors.New("no key is chosen; name some, or promote them all")
	}
	return c.preview(ctx, "/promotions", events.KeyPromotion{Promotion: p, Keys: keys})
}

// Restore starts a preview of putting namespaces back as they were.
func (c *Client) Restore(ctx context.Context, r events.Restoration) (*events.Import, error) {
	return c.preview(ctx, "/restorations", r)
}

// Replace starts a preview of changing a text in every value that holds it.
func (c *Client) Replace(ctx context.Context, r events.Replacement) (*events.Import, error) {
	// Encoding as JSON would silently replace the invalid bytes.
	if !utf8.ValidString(r.Old) || !utf8.ValidString(r.New) {
		return nil, errors.New("the old or the new text is not UTF-8; convert it, or set the terminal's encoding to UTF-8")
	}
	return c.preview(ctx, "/replacements", r)
}

// Retire starts a preview of deleting an app's items, and taking it off the lists.
func (c *Client) Retire(ctx context.Context, r events.Retirement) (*events.Import, error) {
	return c.preview(ctx, "/retirements", r)
}

func (c *Client) preview(ctx context.Context, path string, body any) (*events.Import, error) {
	return call[events.Import](ctx, c, request{method: http.MethodPost, path: path, query: params{"reason": c.reason}, body: body})
}
