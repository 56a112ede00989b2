package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sluice/sluice/pkg/events"
)

// Read holds the options of a read. The zero value is the published revision, with secrets masked.
type Read struct {
	Revision int64
	Reveal   bool
}

func (r Read) params() params { return params{"revision": r.Revision, "reveal": r.Reveal} }

// Namespaces lists the namespaces that the caller may read: all, or with app set, that app's.
func (c *Client) Namespaces(ctx context.Context, app string, p Paging) (*events.Page[events.NamespaceRef], error) {
	return get[events.Page[events.NamespaceRef]](ctx, c, "/configs", p.params().with("app", app))
}

// Namespace returns every item of one revision.
func (c *Client) Namespace(ctx context.Context, app, env string, r Read) (*events.Namespace, error) {
	return get[events.Namespace](ctx, c, route("configs", app, env), r.params())
}

// Next returns a namespace once it has a revision later than after, which may be 0.
// If it has none within wait, the error is ErrNotModified.
func (c *Client) Next(ctx context.Context, app, env string, after int64, wait time.Duration, reveal bool) (*events.Namespace, error) {
	query := params{"after": strconv.FormatInt(after, 10), "wait": wait, "reveal": reveal}
	return get[events.Namespace](ctx, c, route("configs", app, env), query)
}

// Item returns one item.
func (c *Client) Item(ctx context.Context, app, env, key string, r Read) (*events.Item, error) {
	return get[events.Item](ctx, c, route("configs", app, env, "items", key), r.params())
}

// History lists a key's versions, newest first.
func (c *Client) History(ctx context.Context, app, env, key string, reveal bool, p Paging) (*events.Page[events.Version], error) {
	query := p.params().with("key", key).with("reveal", reveal)
	return get[events.Page[events.Version]](ctx, c, route("configs", app, env, "history"), query)
}

// AnyVersion makes an edit whatever the item's version. Version 0 means that the item must not exist.
const AnyVersion = -1

// Set publishes one item, if it is at version. In a protected namespace, the error is a *ProposedError.
func (c *Client) Set(ctx context.Context, app, env, key string, edit events.Edit, version int64) (*events.Item, error) {
	// Encoding as JSON would silently replace the invalid bytes.
	if !utf8.ValidString(edit.Value) || (edit.Description != nil && !utf8.ValidString(*edit.Description)) {
		return nil, errors.New("the value or description is not UTF-8; convert it, or set the terminal's encoding to UTF-8")
	}
	return c.edit(ctx, request{method: http.MethodPut, body: edit}, app, env, key, version)
}

// Delete removes one item, if it is at version. In a protected namespace, the error is a *ProposedError.
func (c *Client) Delete(ctx context.Context, app, env, key string, version int64) (*events.Item, error) {
	return c.edit(ctx, request{method: http.MethodDelete}, app, env, key, version)
}

func (c *Client) edit(ctx context.Context, r request, app, env, key string, version int64) (*events.Item, error) {
	r.path = route("configs", app, env, "items", key)
	if version != AnyVersion {
		r.header = map[string]string{"If-Match": fmt.Sprintf(`"%d"`, version)}
	}
	r.query = params{"reason": c.reason, "force": c.force}.withRelease(c.release)
	response, err := c.send(ctx, r)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusAccepted {
		return decode[events.Item](response)
	}
	imp, err := decode[events.Import](response)
	if err != nil {
		return nil, err
	}
	return nil, &ProposedError{imp}
}

// Resolved returns an app's configuration in some envs, with its layers merged and its secrets
// revealed. It needs a grant on every layer that exists, and reveal on each that holds a secret.
func (c *Client) Resolved(ctx context.Context, app string, envs ...string) (*events.Resolved, error) {
	return get[events.Resolved](ctx, c, resolvedRoute(app, envs), nil)
}

func resolvedRoute(app string, envs []string) string {
	return route("resolved", app, strings.Join(envs, ","))
}
