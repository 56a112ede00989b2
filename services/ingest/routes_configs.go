package ingest

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// NamespacePath names a namespace in a route.
type NamespacePath struct {
	App string `path:"app"`
	Env string `path:"env"`
}

func (p NamespacePath) name() store.Name {
	return store.Name{App: plan.Canonical(p.App), Env: plan.Canonical(p.Env)}
}

// namespaceFor returns a namespace at its published revision if the caller may do action there.
func (r routes) namespaceFor(ctx context.Context, call *httpapi.Call, action auth.Action, path NamespacePath) (store.Namespace, error) {
	name := path.name()
	if err := call.Need(action, name.App, name.Env); err != nil {
		return store.Namespace{}, err
	}
	ns, err := r.Store.Namespace(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		err = httpapi.Errorf(events.CodeNotFound, "nothing has been published in %.100s; `sluice get` lists the namespaces", name.String())
	}
	if err != nil {
		return store.Namespace{}, err
	}
	return *ns, nil
}

func notFound(err error) bool {
	e, ok := errors.AsType[*events.Error](err)
	return ok && e.Code == events.CodeNotFound
}

// rewind returns a namespace at a revision, 0 being the published one. A later
// revision is refused, because it may hold staged rows.
func rewind(ns store.Namespace, revision int64) (store.Namespace, error) {
	if revision > ns.Revision || revision < 0 {
		return ns, httpapi.Errorf(events.CodeNotFound, "%s has no revision %d; its latest is %d", ns.Name, revision, ns.Revision)
	}
	if revision > 0 {
		ns.Revision = revision
	}
	return ns, nil
}

func contains(text, lowerQuery string) bool {
	return strings.Contains(strings.ToLower(text), lowerQuery)
}

func (r routes) listNamespaces(ctx context.Context, call *httpapi.Call, in *struct {
	httpapi.Paging
	App   string `query:"app" doc:"Only this app"`
	Query string `query:"q" doc:"Only namespaces whose app/env holds this text"`
}) (*httpapi.Body[events.Page[events.NamespaceRef]], error) {
	page, app, query := httpapi.NewPage[events.NamespaceRef](), plan.Canonical(in.App), plan.Canonical(in.Query)
	after := store.Name{App: app}
	if err := httpapi.ReadCursor(in.Cursor, &after); err != nil {
		return nil, err
	}
	for {
		chunk, err := r.Store.Namespaces(ctx, after, 1000)
		if err != nil || len(chunk) == 0 {
			return httpapi.Reply(page, err)
		}
		for _, ns := range chunk {
			if app != "" && ns.App != app {
				return httpapi.Reply(page, nil)
			}
			if after = ns.Name; !call.Can(auth.Read, ns.App, ns.Env) || !contains(ns.String(), query) {
				continue
			}
			if len(page.Items) == in.Limit {
				last := page.Items[in.Limit-1]
				page.NextCursor = httpapi.Cursor(store.Name{App: last.App, Env: last.Env})
				return httpapi.Reply(page, nil)
			}
			page.Items = append(page.Items, events.NamespaceRef{App: ns.App, Env: ns.Env, Revision: ns.Revision})
		}
	}
}

// RevisionQuery picks a revision.
type RevisionQuery struct {
	Revision int64 `query:"revision" minimum:"1" doc:"An earlier revision"`
}

type namespaceInput struct {
	NamespacePath
	RevisionQuery
	RevealQuery
	After  string `query:"after" pattern:"^[0-9]{1,18}$" doc:"Answer 304 unless there is a later revision than this"`
	Wait   string `query:"wait" doc:"How long to wait for that revision, such as 30s; at most a minute"`
	Query  string `query:"q" doc:"Only items whose key, description or visible value holds this text"`
	Limit  int    `query:"limit" minimum:"1" doc:"Without it, every item comes in one answer"`
	Cursor string `query:"cursor" doc:"The nextCursor of the page before, which keeps to that page's revision"`
}

type namespaceReply struct {
	Status int
	Body   *events.Namespace
}

// itemCursor pins the revision, so that the pages of one read are one whole.
type itemCursor struct {
	Revision int64  `json:"r"`
	Key      string `json:"k"`
}

func (r routes) getNamespace(ctx context.Context, call *httpapi.Call, in *namespaceInput) (*namespaceReply, error) {
	after, _ := strconv.ParseInt(in.After, 10, 64) // the pattern has checked it
	var latest store.Namespace
	err := r.api.Wait(ctx, in.Wait, &r.Store.Changed, func() (done bool, err error) {
		if latest, err = r.namespaceFor(ctx, call, readAction(in.Reveal), in.NamespacePath); notFound(err) && in.After != "" {
			err = nil
		}
		return latest.Revision > after, err
	})
	at := itemCursor{Revision: in.Revision}
	if err := errors.Join(err, httpapi.ReadCursor(in.Cursor, &at)); err != nil {
		return nil, err
	}
	if latest.Revision <= after {
		return &namespaceReply{Status: http.StatusNotModified}, nil
	}
	ns, err := rewind(latest, at.Revision)
	if err != nil {
		return nil, err
	}
	out := &events.Namespace{NamespaceRef: events.NamespaceRef{App: ns.App, Env: ns.Env, Revision: ns.Revision}, Items: []events.Item{}}
	query, past := strings.ToLower(in.Query), ns.Revision < latest.Revision && !in.Reveal
	err = r.Store.Items(ctx, ns, at.Key, func(item *store.Authored) bool {
		hide := item.Secret && !in.Reveal
		// A search must not match on a value that it would mask.
		if query != "" && !contains(item.Key, query) && !contains(item.Description, query) && (hide || past || !contains(item.Value, query)) {
			return true
		}
		if in.Limit > 0 && len(out.Items) == in.Limit {
			out.NextCursor = httpapi.Cursor(itemCursor{ns.Revision, out.Items[in.Limit-1].Key})
			return false
		}
		out.Items = append(out.Items, show(&item.Item, item.ImportID, hide))
		return true
	})
	if err == nil && past {
		items := make([]*events.Item, len(out.Items))
		for i := range items {
			items[i] = &out.Items[i]
		}
		err = r.maskIfSecretNow(ctx, ns.Name, items)
	}
	return &namespaceReply{http.StatusOK, out}, err
}
