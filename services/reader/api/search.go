package api

import (
	"context"
	"errors"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/store/search"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

func (a Adapter) search(ctx context.Context, call *httpapi.Call, in *struct {
	httpapi.Paging
	httpapi.RevealQuery
	Query   string `query:"q" required:"true" minLength:"1" maxLength:"4096" doc:"A text in the key or a visible value, in any case"`
	App     string `query:"app" maxLength:"256" doc:"A pattern, in which * stands for any text"`
	Env     string `query:"env" maxLength:"256" doc:"The same, for envs"`
	Deleted bool   `query:"deleted" doc:"Find the deleted keys that hold the text instead"`
}) (*httpapi.Body[events.Page[events.Match]], error) {
	viewer := in.Viewer(call)
	query := search.Query{Text: in.Query, Viewer: viewer, Within: call.ReadableAmong(in.App, in.Env), Deleted: in.Deleted}
	if err := errors.Join(call.NeedToReveal(in.Reveal), httpapi.ReadCursor(in.Cursor, &query.After)); err != nil {
		return nil, err
	}
	done, err := a.Reader.TakeTurn(ctx, call.Principal)
	if err != nil {
		return nil, err
	}
	defer done()
	page, bytes := httpapi.NewPage[events.Match](), 0
	var last search.Position
	err = search.Run(ctx, a.Reader.Store, query, func(ns model.Namespace, item *model.PublishedItem) bool {
		if len(page.Items) == in.Limit || bytes > httpapi.PageBytes {
			page.NextCursor = httpapi.Cursor(last)
			return false
		}
		hide := viewer.Hides(ns.Name, secret.Facts{Flagged: item.Secret})
		page.Items = append(page.Items, events.Match{App: ns.App, Env: ns.Env, Item: view.Item(&item.Item, item.ImportID, hide)})
		last, bytes = search.Position{Name: ns.Name, Key: item.Key}, bytes+len(item.Value)
		return true
	})
	if err != nil {
		return nil, err
	}
	return httpapi.Reply(page, a.Reader.Audit.Reveal(ctx, viewer, model.AuditRecord{Actor: call.Actor(), Detail: "search"}))
}
