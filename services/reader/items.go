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
	found, err := r.Store.Lookup(ctx, ns, []string{key})
	if err != nil {
		return nil, err
	}
	if found[key] == nil || found[key].Deleted {
		return nil, httpapi.NoSuchKey(ns.Name, key)
	}
	item := found[key]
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
	versions, err := r.Store.History(ctx, ns.At(min(from, ns.Revision)), key, in.Limit+1)
	if err != nil {
		return nil, err
	}
	if len(versions) == 0 && in.Cursor == "" {
		return nil, httpapi.NoSuchKey(ns.Name, key)
	}
	secretNow, err := secret.Now(ctx, r.Store, ns.Name, []string{key})
	page := httpapi.NewPage[events.Version]()
	for i, v := range versions {
		if i == in.Limit {
			page.NextCursor = httpapi.Cursor(v.Version)
			break
		}
		page.Items = append(page.Items, events.Version{
			Item: view.Item(&v.Item, v.ImportID, !in.Reveal && (v.Secret || secretNow[key])), Operator: v.Operator, CreatedAt: v.CreatedAt,
		})
	}
	return httpapi.Reply(page, err)
}
