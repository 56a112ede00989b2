package api

import (
	"context"
	"errors"
	"strings"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader/internal/httpreply"
)

func (a Adapter) getItem(ctx context.Context, call *httpapi.Call, in *struct {
	httpapi.ItemPath
	RevisionQuery
	httpapi.RevealQuery
}) (*httpapi.ItemReply, error) {
	name, key := in.Name(), strings.TrimSpace(in.Key)
	if err := call.Need(in.Action(), name); err != nil {
		return nil, err
	}
	v, err := a.Reader.Look(ctx, callerOf(call), name)
	if err != nil {
		return nil, httpreply.RetryLater(call, err)
	}
	defer v.Close()
	if !v.Exists() {
		return nil, model.NoSuchNamespace(name)
	}
	source, err := v.At(ctx, in.Revision)
	if err != nil {
		return nil, err
	}
	if !source.InMemory() {
		done, err := a.Reader.TakeTurn(ctx, call.Principal)
		if err != nil {
			return nil, err
		}
		defer done()
	}
	httpreply.Describe(call, v, "")
	item, err := source.Lookup(ctx, key)
	if err != nil {
		return nil, err
	}
	if item == nil {
		return nil, model.NoSuchKey(name, key)
	}
	facts := secret.Facts{Flagged: item.Secret}
	if source.Revision < v.Namespaces[0].Revision {
		secretNow, err := a.Reader.Store.SecretKeys(ctx, name, []string{key})
		if err != nil {
			return nil, err
		}
		facts.KeyNow = secretNow[key]
	}
	hide := in.Viewer(call).Hides(name, facts)
	if facts.Secret() && !hide {
		if err := v.RecordReveal(ctx, source.Namespace, key); err != nil {
			return nil, err
		}
	}
	return httpapi.ReplyItem(view.Item(&item.Item, item.ImportID, hide)), nil
}

func (a Adapter) history(ctx context.Context, call *httpapi.Call, in *struct {
	httpapi.NamespacePath
	httpapi.Paging
	httpapi.RevealQuery
	Key string `query:"key" required:"true"`
}) (*httpapi.Body[events.Page[events.Version]], error) {
	ns, err := a.namespaceFor(ctx, call, in.Action(), in.Name())
	from, key := ns.Revision, strings.TrimSpace(in.Key)
	if err := errors.Join(err, httpapi.ReadCursor(in.Cursor, &from)); err != nil {
		return nil, err
	}
	// One more says what the page's last version changed.
	versions, more, err := a.Reader.Store.History(ctx, ns.At(min(from, ns.Revision)), key, in.Limit+1)
	if err != nil {
		return nil, err
	}
	if len(versions) == 0 && in.Cursor == "" {
		return nil, model.NoSuchKey(ns.Name, key)
	}
	secretNow, err := a.Reader.Store.SecretKeys(ctx, ns.Name, []string{key})
	if err != nil {
		return nil, err
	}
	credits, err := a.Reader.Store.Credits(ctx, versions)
	if err != nil {
		return nil, err
	}
	page, viewer := httpapi.NewPage[events.Version](), in.Viewer(call)
	count := len(versions)
	if more || count > in.Limit {
		count = max(count-1, 1)
		page.NextCursor = httpapi.Cursor(versions[count-1].Version - 1)
	}
	for i, v := range versions[:count] {
		facts := secret.Facts{Flagged: v.Secret, KeyNow: secretNow[key]}
		shown := shownVersion(&v, credits[v.ImportID], v.Deleted || viewer.Hides(ns.Name, facts))
		if facts.Secret() && v.Live() && i+1 < len(versions) && versions[i+1].Live() {
			shown.SecretChange = secret.ChangeOf(versions[i+1].Value, v.Value)
		}
		page.Items = append(page.Items, shown)
	}
	return httpapi.Reply(page, a.Reader.Audit.Reveal(ctx, viewer, model.AuditRecord{Actor: call.Actor(), Key: key, Detail: "history"}))
}

func shownVersion(v *model.PublishedItem, c store.Credits, hide bool) events.Version {
	shown := events.Version{
		Item: view.Item(&v.Item, v.ImportID, hide), Operator: v.Operator, CreatedAt: v.CreatedAt,
		Author: c.Author, Reason: c.Reason, Emergency: c.Emergency,
	}
	if len(c.Approvers) > 0 {
		shown.Approvers = &c.Approvers
	}
	return shown
}
