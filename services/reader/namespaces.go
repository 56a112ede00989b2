package reader

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader/internal/counter"
	"github.com/sluice/sluice/services/reader/internal/snapshot"
)

// namespaceFor returns a namespace at its published revision if the caller may do action there.
func (r routes) namespaceFor(ctx context.Context, call *httpapi.Call, action auth.Action, name model.Name) (model.Namespace, error) {
	if err := call.Need(action, name); err != nil {
		return model.Namespace{}, err
	}
	ns, err := r.Store.Namespace(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		err = httpapi.NoSuchNamespace(name)
	}
	if err != nil {
		return model.Namespace{}, err
	}
	return *ns, nil
}

func notFound(err error) bool {
	e, ok := errors.AsType[*model.Failure](err)
	return ok && e.Code == events.CodeNotFound
}

// retryLater tells a caller that has found no place when to come back.
func retryLater(call *httpapi.Call, err error) error {
	if refusal, ok := errors.AsType[*model.Refusal](err); ok && refusal.Grounds == model.TooMany {
		call.Response.Header().Set("Retry-After", "1")
	}
	return err
}

// at returns the view's one namespace at a revision, 0 being the published one. A later revision is refused, because
// it may hold staged rows. An earlier one is always read from the database, since retention may have removed it.
func (v *View) at(ctx context.Context, revision int64) (*Snapshot, error) {
	if revision == 0 || revision == v.Namespaces[0].Revision {
		if err := v.load(ctx); err != nil {
			return nil, err
		}
	}
	latest := v.Namespaces[0]
	switch {
	case revision == 0 || revision == latest.Revision:
		return v.Layers[0], nil
	case v.Stale:
		return nil, counter.ErrDown
	case revision > latest.Revision || revision < 0:
		return nil, httpapi.Errorf(events.CodeNotFound, "no_revision",
			"%s has no revision %d; its latest is %d", latest.Name, revision, latest.Revision)
	}
	return snapshot.Stored(v.service.Store, latest.At(revision)), nil
}

// RevisionQuery picks a revision.
type RevisionQuery struct {
	Revision int64 `query:"revision" minimum:"1" doc:"An earlier revision"`
}

type namespaceInput struct {
	httpapi.NamespacePath
	RevisionQuery
	httpapi.RevealQuery
	After       string `query:"after" pattern:"^[0-9]{1,18}$" doc:"Answer 304 unless there is a later revision than this"`
	Wait        string `query:"wait" doc:"How long to wait for that revision, such as 30s; at most a minute"`
	Changes     bool   `query:"changes" doc:"Answer with only what has changed since the revision in after, if that can be told"`
	Query       string `query:"q" doc:"Only items whose key, description or visible value holds this text"`
	Limit       int    `query:"limit" minimum:"1" doc:"Without it, every item comes in one answer"`
	Cursor      string `query:"cursor" doc:"The nextCursor of the page before, which keeps to that page's revision"`
	IfNoneMatch string `header:"If-None-Match" doc:"Answer 304 if this is the ETag"`
}

func (r routes) getNamespace(ctx context.Context, call *httpapi.Call, in *namespaceInput) (*httpapi.Written, error) {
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
	have := revisions{after}
	if in.After == "" {
		wait, have = 0, nil
	}
	tracked := r.track(call.Request, Query{Principal: call.Principal, App: name.App, Layers: []model.Name{name}}, []string{name.Env}, have)
	later := func(found []model.Namespace) bool { return found[0].Revision > after }
	v, lost, err := r.lookAfter(ctx, call.Principal, name, after, wait)
	if err != nil {
		return nil, retryLater(call, err)
	}
	defer v.Close()
	if lost > 0 {
		return v.sendEmpty(call, model.Namespace{Name: name, Revision: lost})
	}
	if in.After == "" && !v.exists() {
		return nil, httpapi.NoSuchNamespace(name)
	}
	var source *Snapshot
	if later(v.Namespaces) {
		source, err = v.at(ctx, at.Revision)
		if err != nil {
			return nil, err
		}
	}
	// Loading may have fallen back on an earlier revision.
	if !later(v.Namespaces) {
		return call.Sent(v.NotModified(call.Response, ""), nil)
	}
	tracked.gave(source.Namespace)
	list := &listing{
		view: v, ns: source.Namespace, each: source.Items, viewer: in.Viewer(call),
		query: strings.ToLower(in.Query), after: at.Key, limit: in.Limit,
	}
	if !list.whole() {
		return call.Sent(http.StatusOK, list.sendPart(ctx, call, source))
	}
	etag := namespaceTag(source.Revision, in.Reveal)
	if listsTag(in.IfNoneMatch, etag) {
		return call.Sent(v.NotModified(call.Response, etag), nil)
	}
	if in.Changes {
		if err := list.narrowToChanges(ctx, after); err != nil {
			return nil, err
		}
	}
	return call.Sent(http.StatusOK, list.sendShared(ctx, call, source, etag))
}
