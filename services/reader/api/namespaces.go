package api

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader"
	"github.com/sluice/sluice/services/reader/internal/httpreply"
)

// namespaceFor returns a namespace at its published revision if the caller may do action there.
func (a Adapter) namespaceFor(ctx context.Context, call *httpapi.Call, action auth.Action, name model.Name) (model.Namespace, error) {
	if err := call.Need(action, name); err != nil {
		return model.Namespace{}, err
	}
	ns, err := a.Reader.Store.Latest(ctx, name)
	if err == nil && ns.Revision == 0 {
		err = model.NoSuchNamespace(name)
	}
	return ns, err
}

// RevisionQuery picks a revision.
type RevisionQuery struct {
	Revision int64 `query:"revision" minimum:"1" doc:"An earlier revision"`
}

type namespaceInput struct {
	httpapi.NamespacePath
	RevisionQuery
	httpapi.RevealQuery
	After       string `query:"after" pattern:"^[0-9]{1,18}$" doc:"Answer 304 while this is the revision"`
	Wait        string `query:"wait" doc:"How long to wait for that revision, such as 30s; at most a minute"`
	Changes     bool   `query:"changes" doc:"Answer with only what has changed since the revision in after, if that can be told"`
	Query       string `query:"q" doc:"Only items whose key, description or visible value holds this text"`
	Key         string `query:"key" doc:"Only the item that has exactly this key"`
	Limit       int    `query:"limit" minimum:"1" doc:"Without it, every item comes in one answer"`
	Cursor      string `query:"cursor" doc:"The nextCursor of the page before, which keeps to that page's revision"`
	IfNoneMatch string `header:"If-None-Match" doc:"Answer 304 if this is the ETag"`
	Rollouts    string `header:"Sluice-Rollouts" doc:"With after and Sluice-Instance, take part in rollouts: the ids of those in hand, or none"`
}

// takesPart reports whether the caller follows the whole namespace, and can be told of a change that has no revision.
func (in *namespaceInput) takesPart() bool {
	return in.Rollouts != "" && in.After != "" && in.Revision == 0 && in.Query == "" && in.Key == "" && in.Limit == 0 && in.Cursor == ""
}

func (a Adapter) getNamespace(ctx context.Context, call *httpapi.Call, in *namespaceInput) (*httpapi.Written, error) {
	// after is what the caller runs, if in.After is not empty.
	after, _ := strconv.ParseInt(in.After, 10, 64) // the pattern has checked it
	name, at := in.Name(), itemCursor{Revision: in.Revision}
	wait, err := httpapi.ParseWait(in.Wait)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(call.Need(in.Action(), name), httpapi.ReadCursor(in.Cursor, &at)); err != nil {
		return nil, err
	}
	q, have := reader.Read{Caller: callerOf(call), Stack: layers.Of(name.App, name.Env)}, &version{revisions: []int64{after}}
	if in.takesPart() {
		q.Caller, have.rollouts = httpreply.CallerOf(call, model.ClientAPI), parseRollouts(in.Rollouts, ",")
	}
	later := func(found []model.Namespace) bool {
		// A caller that is ahead has a revision of some other history. It keeps that while there is nothing to give it instead.
		now := found[0].Revision
		return now > after || (now == after && !have.sameRollouts(found)) || (now > 0 && now < after)
	}
	stated := have
	if in.After == "" {
		wait, stated = 0, nil
	}
	a.track(q, []model.Name{name}, stated)
	v, lost, err := a.Reader.LookAfter(ctx, q.Caller, name, after, wait, later)
	if err != nil {
		return nil, httpreply.RetryLater(call, err)
	}
	defer v.Close()
	if lost > 0 {
		return sendEmpty(call, v, model.Namespace{Name: name, Revision: lost})
	}
	if in.After == "" && !v.Exists() {
		return nil, model.NoSuchNamespace(name)
	}
	var source *reader.Snapshot
	if later(v.Namespaces) && v.Exists() {
		source, err = v.At(ctx, at.Revision)
		if err != nil {
			return nil, err
		}
	}
	// Loading may have fallen back on an earlier revision.
	switch {
	case !later(v.Namespaces), v.Stale && (v.Namespaces[0].Revision < after || (in.takesPart() && have.ahead(v.Namespaces))):
		return httpreply.NotModified(call, v, "")
	case !v.Exists(): // only a rollout had given it anything
		return sendEmpty(call, v, v.Namespaces[0])
	case isStarting(call, stated):
		a.Reader.Runs(q, []model.Namespace{source.Namespace})
	}
	list := &listing{
		store: a.Reader.Store, view: v, ns: source.Namespace, each: source.Items, viewer: in.Viewer(call),
		query: strings.ToLower(in.Query), key: in.Key, after: at.Key, limit: in.Limit,
	}
	if !list.whole() {
		return list.sendPart(ctx, call, source)
	}
	etag := namespaceTag(source.Namespace, in.Reveal)
	if listsTag(in.IfNoneMatch, etag) {
		return httpreply.NotModified(call, v, etag)
	}
	if in.Changes && have.sameRollouts(v.Namespaces) {
		if err := list.narrowToChanges(ctx, after); err != nil {
			return nil, err
		}
	}
	return list.sendShared(ctx, call, source, etag)
}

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
			shown := view.Namespace(ns)
			shown.Retired = retired[ns.ID]
			page.Items = append(page.Items, shown)
		}
	}
}
