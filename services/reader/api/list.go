package api

import (
	"context"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

func (a Adapter) listNamespaces(ctx context.Context, call *httpapi.Call, in *struct {
	httpapi.Paging
	App     string `query:"app" doc:"Only this app"`
	Query   string `query:"q" doc:"Only namespaces whose app/env holds this text"`
	Retired bool   `query:"retired" doc:"Include those that are retired"`
}) (*httpapi.Body[events.Page[events.NamespaceRef]], error) {
	page, app, query := httpapi.NewPage[events.NamespaceRef](), model.Canonical(in.App), model.Canonical(in.Query)
	after := model.Name{App: app}
	if err := httpapi.ReadCursor(in.Cursor, &after); err != nil {
		return nil, err
	}
	for {
		chunk, err := a.Reader.Store.Namespaces(ctx, after, 1000)
		if err != nil || len(chunk) == 0 {
			return httpapi.Reply(page, err)
		}
		retired, err := a.Reader.Store.Retired(ctx, chunk)
		if err != nil {
			return nil, err
		}
		for _, ns := range chunk {
			if app != "" && ns.App != app {
				return httpapi.Reply(page, nil)
			}
			after = ns.Name
			if !call.Can(auth.Read, ns.App, ns.Env) || !model.Contains(ns.String(), query) || (retired[ns.ID] && !in.Retired) {
				continue
			}
			if len(page.Items) == in.Limit {
				last := page.Items[in.Limit-1]
				page.NextCursor = httpapi.Cursor(model.Name{App: last.App, Env: last.Env})
				return httpapi.Reply(page, nil)
			}
			page.Items = append(page.Items, view.Namespace(ns))
		}
	}
}
