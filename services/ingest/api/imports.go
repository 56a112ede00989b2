package api

import (
	"context"
	"errors"
	"math"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/ingest/source"
)

type importReply = httpapi.Body[events.Import]

// ImportPath names an import in a route.
type ImportPath struct {
	ID string `path:"id"`
}

func (r routes) reply(ctx context.Context, call *httpapi.Call, imp *model.Import, err error) (*importReply, error) {
	if err != nil {
		return nil, err
	}
	return httpapi.Reply(r.describe(ctx, call, imp))
}

// describe returns an import as a caller is shown it.
func (r routes) describe(ctx context.Context, call *httpapi.Call, imp *model.Import) (events.Import, error) {
	standing, err := r.Store.Standing(ctx, imp)
	if err != nil {
		return events.Import{}, err
	}
	shown := view.Import(imp, standing, call.Language())
	if shown.RolledBackBy, shown.RolledBackInPart, err = r.Store.RolledBackBy(ctx, imp); err != nil {
		return shown, err
	}
	created, count, err := r.Store.NewNamespaces(ctx, imp)
	if err != nil {
		return shown, err
	}
	shown.NewNamespaces, shown.NewNamespaceCount = view.Members(created), count
	return shown, r.Outcomes.ShowErrors(ctx, callerOf(call), imp, shown.Errors)
}

func (r routes) getImport(ctx context.Context, call *httpapi.Call, in *struct {
	ImportPath
	Wait string `query:"wait" doc:"How long to wait for the import to settle, such as 30s; at most a minute"`
}) (*importReply, error) {
	var imp *model.Import
	wait, err := httpapi.ParseWait(in.Wait)
	if err != nil {
		return nil, err
	}
	err = call.Wait(ctx, wait, &r.Store.Changed, func() (done bool, err error) {
		imp, err = r.visibleImport(ctx, call, in.ID)
		return err == nil && imp.Status.Settled(), err
	})
	if err != nil {
		return nil, err
	}
	return httpapi.Reply(r.describeWhole(ctx, call, imp))
}

// describeWhole is describe, with what is too costly to show of each import in a list.
func (r routes) describeWhole(ctx context.Context, call *httpapi.Call, imp *model.Import) (events.Import, error) {
	shown, err := r.describe(ctx, call, imp)
	shown.Asked = asked(call, imp)
	if err == nil && imp.SetAside() {
		shown.Effects, err = r.Judge.Show(ctx, call.Principal, call.Language(), imp.Effects)
	}
	return shown, err
}

// asked returns the request that a preview can be made again from, or nil.
func asked(call *httpapi.Call, imp *model.Import) *events.Asked {
	switch s := source.Of(imp.Input).(type) {
	case source.Promotion:
		if needSource(call, imp) == nil {
			return &events.Asked{Promotion: new(events.KeyPromotion(s))}
		}
	case source.Restoration:
		return &events.Asked{Restoration: new(events.Restoration(s))}
	case source.Retirement:
		return &events.Asked{Retirement: new(events.Retirement(s))}
	}
	return nil
}

type importsInput struct {
	httpapi.Paging
	Period
	Status   string `query:"status" enum:"PENDING,RUNNING,PREVIEWED,PROPOSED,SCHEDULED,ROLLING,SUCCESS,PARTIAL,FAILED,CANCELLED"`
	Kind     string `query:"kind" enum:"file,event,edit,retry,rollback,promotion,restoration,replacement,retirement"`
	Operator string `query:"operator"`
	Author   string `query:"author"`
	App      string `query:"app" maxLength:"256" doc:"A pattern, in which * stands for any text, that one of the namespaces must fit"`
	Env      string `query:"env" maxLength:"256" doc:"The same, for that namespace's env"`
}

func (in *importsInput) filter(p *auth.Principal) (store.ImportFilter, error) {
	filter := store.ImportFilter{
		Audience: store.Audience{Operator: p.Name, Readable: p.Patterns(auth.Read), Approvable: p.Patterns(auth.Approve)},
		Status:   events.Status(in.Status), Kind: events.Kind(in.Kind), Operator: in.Operator, Author: in.Author, Before: math.MaxInt64,
	}
	if in.App != "" || in.Env != "" {
		filter.Namespace = model.Choice(in.App, in.Env)
	}
	var faults []model.Fault
	filter.Since, filter.Until, faults = in.parse()
	err := errors.Join(model.InvalidRequest(faults...), httpapi.ReadCursor(in.Cursor, &filter.Before))
	return filter, err
}

func (r routes) listImports(ctx context.Context, call *httpapi.Call, in *importsInput) (*httpapi.Body[events.Page[events.Import]], error) {
	filter, err := in.filter(call.Principal)
	if err != nil {
		return nil, err
	}
	imports, err := r.Store.Imports(ctx, filter, in.Limit+1)
	if err != nil {
		return nil, err
	}
	page := httpapi.NewPage[events.Import]()
	imports, page.NextCursor = httpapi.CutPage(imports, in.Limit, func(imp model.Import) any { return imp.Seq })
	for i := range imports {
		shown, err := r.describe(ctx, call, &imports[i])
		if err != nil {
			return nil, err
		}
		page.Items = append(page.Items, shown)
	}
	return httpapi.Reply(page, nil)
}
