package ingest

import (
	"context"
	"math"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

type importReply = httpapi.Body[events.Import]

// ImportPath names an import in a route.
type ImportPath struct {
	ID string `path:"id"`
}

func (r routes) reply(ctx context.Context, imp *store.Import, err error) (*importReply, error) {
	if err != nil {
		return nil, err
	}
	return httpapi.Reply(r.describe(ctx, imp))
}

func (s *Service) describe(ctx context.Context, imp *store.Import) (events.Import, error) {
	standing, err := s.Store.Standing(ctx, imp)
	return view.Import(imp, standing), err
}

func (r routes) getImport(ctx context.Context, call *httpapi.Call, in *struct {
	ImportPath
	Wait string `query:"wait" doc:"How long to wait for the import to settle, such as 30s; at most a minute"`
}) (*importReply, error) {
	var imp *store.Import
	err := r.api.Wait(ctx, in.Wait, &r.Store.Changed, func() (done bool, err error) {
		imp, err = r.visibleImport(ctx, call, in.ID)
		return err == nil && imp.Status.Settled(), err
	})
	return r.reply(ctx, imp, err)
}

func (r routes) listImports(ctx context.Context, call *httpapi.Call, in *struct {
	httpapi.Paging
	Status   string `query:"status" enum:"PENDING,RUNNING,PREVIEWED,PROPOSED,SUCCESS,PARTIAL,FAILED,CANCELLED"`
	Operator string `query:"operator"`
}) (*httpapi.Body[events.Page[events.Import]], error) {
	filter := store.ImportFilter{
		Audience: store.Audience{Operator: call.Name, Readable: call.Patterns(auth.Read), Approvable: call.Patterns(auth.Approve)},
		Status:   events.Status(in.Status), Operator: in.Operator, Before: math.MaxInt64,
	}
	if err := httpapi.ReadCursor(in.Cursor, &filter.Before); err != nil {
		return nil, err
	}
	imports, err := r.Store.Imports(ctx, filter, in.Limit+1)
	if err != nil {
		return nil, err
	}
	page := httpapi.NewPage[events.Import]()
	if len(imports) > in.Limit {
		imports = imports[:in.Limit]
		page.NextCursor = httpapi.Cursor(imports[in.Limit-1].Seq)
	}
	for i := range imports {
		shown, err := r.describe(ctx, &imports[i])
		if err != nil {
			return nil, err
		}
		page.Items = append(page.Items, shown)
	}
	return httpapi.Reply(page, nil)
}
