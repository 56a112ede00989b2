package api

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
func (a Adapter) compare(ctx context.Context, call *httpapi.Call, in *struct {
	httpapi.NamespacePath
	httpapi.Paging
	RevisionQuery
	With         string `query:"with" required:"true" doc:"The other env, which need not exist yet"`
	WithRevision int64  `query:"withRevision" minimum:"1" doc:"An earlier revision of the other env, which may be the same one"`
	All          bool   `query:"all" doc:"Include the keys that are the same in both"`
	Query        string `query:"q" doc:"Only keys that hold this text"`
}) (*httpapi.Body[events.Page[events.Comparison]], error) {
	left, leftErr := a.namespaceFor(ctx, call, auth.Read, in.Name())
	other := httpapi.NamespacePath{App: in.App, Env: in.With}.Name()
	right, rightErr := a.Reader.Store.Latest(ctx, other)
	var after string
	if err := errors.Join(leftErr, call.Need(auth.Read, other), rightErr, httpapi.ReadCursor(in.Cursor, &after)); err != nil {
		return nil, err
	}
	leftItems, leftErr := a.sideOf(ctx, left, in.Revision, after)
	rightItems, rightErr := a.sideOf(ctx, right, in.WithRevision, after)
	if err := errors.Join(leftErr, rightErr); err != nil {
		return nil, err
	}
	nextLeft, stopLeft := iter.Pull(func(yield func(*model.PublishedItem) bool) { leftErr = leftItems(yield) })
	nextRight, stopRight := iter.Pull(func(yield func(*model.PublishedItem) bool) { rightErr = rightItems(yield) })
	page, query := httpapi.NewPage[events.Comparison](), strings.ToLower(in.Query)
	bytes := 0
	onLeft, _ := nextLeft()
	onRight, _ := nextRight()
	for (onLeft != nil || onRight != nil) && page.NextCursor == "" {
		var c events.Comparison
		takeLeft := onLeft != nil && (onRight == nil || onLeft.Key <= onRight.Key)
		takeRight := onRight != nil && (onLeft == nil || onRight.Key <= onLeft.Key)
		c.Same = takeLeft && takeRight && same(onLeft.Item, onRight.Item, left.ID == right.ID)
		if takeLeft {
			c.Key, c.Left = onLeft.Key, new(view.Masked(onLeft))
			onLeft, _ = nextLeft()
		}
		if takeRight {
			c.Key, c.Right = onRight.Key, new(view.Masked(onRight))
			onRight, _ = nextRight()
		}
		if takeLeft && takeRight && left.ID != right.ID {
			c.Left.Position, c.Right.Position = "", "" // ranks mean nothing between envs
		}
		switch {
		case (c.Same && !in.All) || !model.Contains(c.Key, query):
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

// items visits items in key order until visit returns false.
type items func(visit func(*model.PublishedItem) bool) error

// sideOf returns the items after a key of a namespace at a revision, 0 being the published one.
func (a Adapter) sideOf(ctx context.Context, ns model.Namespace, revision int64, after string) (items, error) {
	switch {
	case revision > ns.Revision:
		return nil, model.Refuse(events.CodeNotFound, "no_revision.compare",
			"there is no revision {revision} to compare; the env's latest is {latest}", "revision", revision, "latest", ns.Revision)
	case ns.Revision == 0:
		return func(func(*model.PublishedItem) bool) error { return nil }, nil
	case revision == 0 || revision == ns.Revision:
		return func(visit func(*model.PublishedItem) bool) error { return a.Reader.Store.Items(ctx, ns, after, visit) }, nil
	}
	return func(visit func(*model.PublishedItem) bool) error {
		return a.pastItems(ctx, ns.At(revision), after, visit)
	}, nil
}

// pastItems flags the items whose keys have become secrets since.
func (a Adapter) pastItems(ctx context.Context, ns model.Namespace, after string, visit func(*model.PublishedItem) bool) error {
	for {
		var group []model.PublishedItem
		var keys []string
		bytes := 0
		err := a.Reader.Store.Items(ctx, ns, after, func(item *model.PublishedItem) bool {
			group, keys, bytes = append(group, *item), append(keys, item.Key), bytes+len(item.Value)
			return len(group) < groupItems && bytes < groupBytes
		})
		if err != nil || len(group) == 0 {
			return err
		}
		secretNow, err := a.Reader.Store.SecretKeys(ctx, ns.Name, keys)
		if err != nil {
			return err
		}
		for i := range group {
			after = group[i].Key
			group[i].Secret = group[i].Secret || secretNow[after]
			if !visit(&group[i]) {
				return nil
			}
		}
	}
}

// same is true of secrets only if they are one version: saying that two are equal would tell about them.
func same(a, b model.Item, inOneNamespace bool) bool {
	if !inOneNamespace {
		b.Position = a.Position
	}
	return (inOneNamespace && a.Version == b.Version) || (!a.Secret && a.SameAs(&b))
}
