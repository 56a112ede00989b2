package reader

import (
	"context"
	"errors"
	"strings"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

func (r routes) getItem(ctx context.Context, call *httpapi.Call, in *struct {
	httpapi.ItemPath
	RevisionQuery
	httpapi.RevealQuery
}) (*httpapi.ItemReply, error) {
	latest, err := r.namespaceFor(ctx, call, in.Action(), in.Name())
	if err != nil {
		return nil, err
	}
	ns, err := rewind(latest, in.Revision)
	if err != nil {
		return nil, err
	}
	key := strings.TrimSpace(in.Key)
	item, err := r.Store.Lookup(ctx, ns, key)
	if err != nil {
		return nil, err
	}
	if item == nil || item.Deleted {
		return nil, httpapi.NoSuchKey(ns.Name, key)
	}
	reply := httpapi.ReplyItem(view.Item(&item.Item, item.ImportID, item.Secret && !in.Reveal))
	if ns.Revision < latest.Revision && !in.Reveal {
		err = secret.MaskPast(ctx, r.Store, ns.Name, []*events.Item{&reply.Body})
	}
	return reply, err
}

func (r routes) history(ctx context.Context, call *httpapi.Call, in *struct {
	httpapi.NamespacePath
	httpapi.Paging
	httpapi.RevealQuery
	Key string `query:"key" required:"true"`
}) (*httpapi.Body[events.Page[events.Version]], error) {
	ns, err := r.namespaceFor(ctx, call, in.Action(), in.Name())
	from, key := ns.Revision, strings.TrimSpace(in.Key)
	if err := errors.Join(err, httpapi.ReadCursor(in.Cursor, &from)); err != nil {
		return nil, err
	}
	versions, more, err := r.Store.History(ctx, ns.At(min(from, ns.Revision)), key, in.Limit)
	if err != nil {
		return nil, err
	}
	if len(versions) == 0 && in.Cursor == "" {
		return nil, httpapi.NoSuchKey(ns.Name, key)
	}
	secretNow, err := secret.Now(ctx, r.Store, ns.Name, []string{key})
	page := httpapi.NewPage[events.Version]()
	if more {
		page.NextCursor = httpapi.Cursor(versions[len(versions)-1].Version - 1)
	}
	for _, v := range versions {
		page.Items = append(page.Items, events.Version{
			Item: view.Item(&v.Item, v.ImportID, !in.Reveal && (v.Secret || secretNow[key])), Operator: v.Operator, CreatedAt: v.CreatedAt,
		})
	}
	return httpapi.Reply(page, err)
}
