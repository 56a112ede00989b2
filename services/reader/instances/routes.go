package instances

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	stored "github.com/sluice/sluice/internal/store/instances"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

// Routes registers the routes that list instances. They answer from the database, so for every process.
func (t *Tracker) Routes(api *httpapi.API) {
	op := httpapi.Op
	httpapi.Route(api, op("listInstances", "GET /instances", "List who follows a namespace, and at which revision"), t.ofNamespace)
	httpapi.Route(api, op("listImportInstances", "GET /imports/{id}/instances", "List who has picked an import up"), t.ofImport)
}

// ListQuery is the input that both lists take.
type ListQuery struct {
	httpapi.Paging
	Behind bool `query:"behind" doc:"Only those that are not up to date"`
}

type cursor struct {
	Name string `json:"n"`
	ID   string `json:"i"`
}

// filter asks for one more than a page, to learn whether there is another.
func (q ListQuery) filter() (stored.Filter, error) {
	var at cursor
	err := httpapi.ReadCursor(q.Cursor, &at)
	return stored.Filter{AfterName: at.Name, AfterID: at.ID, OnlyBehind: q.Behind, Limit: q.Limit + 1}, err
}

func pageOf[T any](listed []stored.Listed, limit int, show func(events.Instance, stored.Listed) T) events.Page[T] {
	page := httpapi.NewPage[T]()
	listed, page.NextCursor = httpapi.CutPage(listed, limit, func(f stored.Listed) any { return cursor{f.Name, f.ID} })
	for _, f := range listed {
		instance := events.Instance{Name: f.Name, Principal: f.Principal, Client: f.Client, App: f.App, Envs: strings.Split(f.Envs, ",")}
		page.Items = append(page.Items, show(instance, f))
	}
	return page
}

func (t *Tracker) ofNamespace(ctx context.Context, call *httpapi.Call, in *struct {
	App string `query:"app" required:"true"`
	Env string `query:"env" required:"true"`
	ListQuery
}) (*httpapi.Body[events.NamespaceInstances], error) {
	name := model.Name{App: model.Canonical(in.App), Env: model.Canonical(in.Env)}
	if err := call.Need(auth.Read, name); err != nil {
		return nil, err
	}
	filter, err := in.filter()
	if err != nil {
		return nil, err
	}
	ns, err := t.Store.Latest(ctx, name) // instances may be waiting for its first revision
	if err != nil {
		return nil, err
	}
	underWay, err := t.Store.RolloutsIn(ctx, name)
	if err != nil {
		return nil, err
	}
	found, err := stored.OfNamespace(ctx, t.Store, ns, filter)
	page := pageOf(found.Page, in.Limit, func(i events.Instance, f stored.Listed) events.NamespaceInstance {
		runs := slices.DeleteFunc(slices.Clone(underWay), func(id string) bool { return !strings.Contains(f.Rollouts.String, id) })
		return events.NamespaceInstance{Instance: i, Revision: f.Revision, Current: f.UpToDate, Rollouts: runs}
	})
	return httpapi.Reply(events.NamespaceInstances{
		NamespaceRef: view.Namespace(ns), Current: found.UpToDate, Behind: found.Total - found.UpToDate, Page: page,
	}, err)
}

func (t *Tracker) ofImport(ctx context.Context, call *httpapi.Call, in *struct {
	ID string `path:"id"`
	ListQuery
}) (*httpapi.Body[events.ImportInstances], error) {
	imp, err := t.Store.VisibleImport(ctx, in.ID, store.Audience{Operator: call.Name, Readable: call.Patterns(auth.Read)})
	if errors.Is(err, store.ErrNotFound) {
		return nil, model.NoSuchImport(in.ID, call.Name)
	} else if err != nil {
		return nil, err
	}
	filter, err := in.filter()
	if err != nil {
		return nil, err
	}
	var cohort *model.Cohort
	if imp.Rolling() {
		if cohort, err = t.Store.Cohort(ctx, store.StepID{ImportID: imp.ID, Step: imp.Rollout.Step}); err != nil {
			return nil, err
		}
	}
	found, err := stored.OfImport(ctx, t.Store, imp, filter)
	page := pageOf(found.Page, in.Limit, func(i events.Instance, f stored.Listed) events.ImportInstance {
		waits := cohort != nil && !f.UpToDate && (!f.Rollouts.Valid || !cohort.Includes(f.Name))
		return events.ImportInstance{Instance: i, PickedUp: f.UpToDate, Waits: waits}
	})
	return httpapi.Reply(events.ImportInstances{PickedUp: found.UpToDate, Behind: found.Total - found.UpToDate, Page: page}, err)
}
