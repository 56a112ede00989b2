package reader

import (
	"context"
	"errors"
	"strings"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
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
	facts := secret.Facts{Flagged: item.Secret}
	if ns.Revision < latest.Revision {
		secretNow, err := r.Store.SecretKeys(ctx, ns.Name, []string{key})
		if err != nil {
			return nil, err
		}
		facts.KeyNow = secretNow[key]
	}
	hide := in.Viewer(call).Hides(ns.Name, facts)
	if facts.Secret() && !hide {
		if err := r.Audit.RevealRead(ctx, call.Actor(), ns, key); err != nil {
			return nil, err
		}
	}
	return httpapi.ReplyItem(view.Item(&item.Item, item.ImportID, hide)), nil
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
	secretNow, err := r.Store.SecretKeys(ctx, ns.Name, []string{key})
	if err != nil {
		return nil, err
	}
	page, viewer := httpapi.NewPage[events.Version](), in.Viewer(call)
	if more {
		page.NextCursor = httpapi.Cursor(versions[len(versions)-1].Version - 1)
	}
	for _, v := range versions {
		hide := v.Deleted || viewer.Hides(ns.Name, secret.Facts{Flagged: v.Secret, KeyNow: secretNow[key]})
		page.Items = append(page.Items, events.Version{Item: view.Item(&v.Item, v.ImportID, hide), Operator: v.Operator, CreatedAt: v.CreatedAt})
	}
	return httpapi.Reply(page, r.Audit.Reveal(ctx, viewer, model.AuditRecord{Actor: call.Actor(), Key: key, Detail: "history"}))
}
