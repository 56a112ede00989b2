package reader

import (
	"context"
	"errors"
	"iter"
	"strings"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

// compare merges two namespaces in key order.
func (r routes) compare(ctx context.Context, call *httpapi.Call, in *struct {
	httpapi.NamespacePath
	httpapi.Paging
	With  string `query:"with" required:"true" doc:"The other env, which need not exist yet"`
	All   bool   `query:"all" doc:"Include the keys that are the same in both"`
	Query string `query:"q" doc:"Only keys that hold this text"`
}) (*httpapi.Body[events.Page[events.Comparison]], error) {
	left, leftErr := r.namespaceFor(ctx, call, auth.Read, in.Name())
	right, rightErr := r.namespaceFor(ctx, call, auth.Read, httpapi.NamespacePath{App: in.App, Env: in.With}.Name())
	if notFound(rightErr) {
		rightErr = nil
	}
	var after string
	if err := errors.Join(leftErr, rightErr, httpapi.ReadCursor(in.Cursor, &after)); err != nil {
		return nil, err
	}
	pull := func(ns model.Namespace, err *error) (func() (*model.PublishedItem, bool), func()) {
		return iter.Pull(func(yield func(*model.PublishedItem) bool) {
			if ns.Revision > 0 {
				*err = r.Store.Items(ctx, ns, after, yield)
			}
		})
	}
	nextLeft, stopLeft := pull(left, &leftErr)
	nextRight, stopRight := pull(right, &rightErr)
	page, query := httpapi.NewPage[events.Comparison](), strings.ToLower(in.Query)
	bytes := 0
	a, _ := nextLeft()
	b, _ := nextRight()
	for (a != nil || b != nil) && page.NextCursor == "" {
		var c events.Comparison
		takeLeft, takeRight := a != nil && (b == nil || a.Key <= b.Key), b != nil && (a == nil || b.Key <= a.Key)
		c.Same = takeLeft && takeRight && same(&a.Item, &b.Item)
		if takeLeft {
			c.Key, c.Left = a.Key, new(view.Masked(a))
			a, _ = nextLeft()
		}
		if takeRight {
			c.Key, c.Right = b.Key, new(view.Masked(b))
			b, _ = nextRight()
		}
		switch {
		case (c.Same && !in.All) || !httpapi.Holds(c.Key, query):
		case len(page.Items) == in.Limit || bytes > httpapi.PageBytes:
			page.NextCursor = httpapi.Cursor(page.Items[len(page.Items)-1].Key)
		default:
			bytes += httpapi.ValueBytes(c.Left, c.Right)
			page.Items = append(page.Items, c)
		}
	}
	stopLeft()
	stopRight()
	return httpapi.Reply(page, errors.Join(leftErr, rightErr))
}

// same is never true of secrets: saying that two are equal would tell about them.
func same(a, b *model.Item) bool {
	return !a.Secret && !b.Secret && a.Value == b.Value && a.Description == b.Description && a.HotReload == b.HotReload
}
