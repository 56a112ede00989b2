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
		imp, err = r.importFor(ctx, call, auth.Read, in.ID)
		return err == nil && imp.Status.Settled(), err
	})
	return r.reply(ctx, imp, err)
}

// maxScanned bounds the imports that one page looks at, so a page can be short and still have a next.
const maxScanned = 5000

func (r routes) listImports(ctx context.Context, call *httpapi.Call, in *struct {
	httpapi.Paging
	Status   string `query:"status" enum:"PENDING,RUNNING,PREVIEWED,SUCCESS,PARTIAL,FAILED,CANCELLED"`
	Operator string `query:"operator"`
}) (*httpapi.Body[events.Page[events.Import]], error) {
	page, before := httpapi.NewPage[events.Import](), int64(math.MaxInt64)
	if err := httpapi.ReadCursor(in.Cursor, &before); err != nil {
		return nil, err
	}
	for scanned := 0; scanned < maxScanned; {
		imports, err := r.Store.Imports(ctx, before, max(in.Limit+1, 50))
		if err != nil || len(imports) == 0 {
			return httpapi.Reply(page, err)
		}
		for i := range imports {
			imp := &imports[i]
			if len(page.Items) == in.Limit {
				scanned = maxScanned
				break
			}
			scanned, before = scanned+1, imp.Seq
			if (in.Status != "" && string(imp.Status) != in.Status) || (in.Operator != "" && imp.Actor.Name != in.Operator) {
				continue
			}
			if ok, err := r.may(ctx, call.Principal, auth.Read, imp); err != nil {
				return nil, err
			} else if ok {
				shown, err := r.describe(ctx, imp)
				if err != nil {
					return nil, err
				}
				page.Items = append(page.Items, shown)
			}
		}
	}
	page.NextCursor = httpapi.Cursor(before)
	return httpapi.Reply(page, nil)
}
