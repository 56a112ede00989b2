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
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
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
	e, ok := errors.AsType[*events.Error](err)
	return ok && e.Code == events.CodeNotFound
}

// rewind returns a namespace at a revision, 0 being the published one. A later
// revision is refused, because it may hold staged rows.
func rewind(ns model.Namespace, revision int64) (model.Namespace, error) {
	if revision > ns.Revision || revision < 0 {
		return ns, httpapi.Errorf(events.CodeNotFound, "%s has no revision %d; its latest is %d", ns.Name, revision, ns.Revision)
	}
	if revision > 0 {
		ns.Revision = revision
	}
	return ns, nil
}

// RevisionQuery picks a revision.
type RevisionQuery struct {
	Revision int64 `query:"revision" minimum:"1" doc:"An earlier revision"`
}

type namespaceInput struct {
	httpapi.NamespacePath
	RevisionQuery
	httpapi.RevealQuery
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
	var latest model.Namespace
	err := r.api.Wait(ctx, in.Wait, &r.Store.Changed, func() (done bool, err error) {
		latest, err = r.namespaceFor(ctx, call, in.Action(), in.Name())
		if notFound(err) && in.After != "" {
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
	out := &events.Namespace{NamespaceRef: view.Namespace(ns), Items: []events.Item{}}
	query, past := strings.ToLower(in.Query), ns.Revision < latest.Revision
	viewer := in.Viewer(call)
	var items []model.PublishedItem
	var keys []string
	err = r.Store.Items(ctx, ns, at.Key, func(item *model.PublishedItem) bool {
		// A search must not match on a value that it would mask, and any value of the past may be a secret now.
		mayBeSecret := secret.Facts{Flagged: item.Secret, KeyNow: past}
		if !matches(&item.Item, query, !mayBeSecret.Secret() || viewer.Reveals(ns.Name)) {
			return true
		}
		if in.Limit > 0 && len(items) == in.Limit {
			out.NextCursor = httpapi.Cursor(itemCursor{ns.Revision, items[in.Limit-1].Key})
			return false
		}
		items = append(items, *item)
		if past {
			keys = append(keys, item.Key)
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	secretNow, err := r.Store.SecretKeys(ctx, ns.Name, keys)
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		hide := viewer.Hides(ns.Name, secret.Facts{Flagged: item.Secret, KeyNow: secretNow[item.Key]})
		out.Items = append(out.Items, view.Item(&item.Item, item.ImportID, hide))
	}
	// A search among secrets tells about them even if it finds nothing.
	if len(viewer.Revealed()) > 0 || (in.Reveal && query != "") {
		err = r.Audit.RevealRead(ctx, call.Actor(), ns, "")
	}
	return &namespaceReply{http.StatusOK, out}, err
}

func matches(item *model.Item, query string, byValue bool) bool {
	return query == "" || httpapi.Holds(item.Key, query) || httpapi.Holds(item.Description, query) ||
		(byValue && httpapi.Holds(item.Value, query))
}
