package apollo

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/services/reader"
	"github.com/sluice/sluice/services/reader/internal/httpreply"
)

const (
	// pollFor is a little under the minute for which Apollo holds a poll, and after which many proxies give up.
	pollFor = 55 * time.Second
	// maxNamespaces bounds one poll.
	maxNamespaces = 100
)

type notificationsInput struct {
	Caller
	AppID         string `query:"appId"`
	Cluster       string `query:"cluster"`
	Notifications string `query:"notifications"`
}

// notification has the sum of a namespace's layers' revisions as its id, which grows whichever of them changes.
type notification struct {
	NamespaceName string `json:"namespaceName"`
	ID            int64  `json:"notificationId"`
	// Messages is only echoed by clients, but some expect it.
	Messages struct {
		Details map[string]int64 `json:"details"`
	} `json:"messages"`
}

// watch is one namespace of a poll. Its layers are the poll's from first up to end.
type watch struct {
	subject
	have       notification
	first, end int
}

func (w watch) id(layers []model.Namespace) (sum int64) {
	for _, layer := range layers[w.first:w.end] {
		sum += layer.Revision
	}
	return sum
}

// moved is false while the namespace does not exist, since a client starts at -1.
func (w watch) moved(layers []model.Namespace) bool { return w.id(layers) > max(w.have.ID, 0) }

// plan leaves out the layers that the caller may not read. Fetching such a namespace is refused, but a
// client has one poll for all of its namespaces, and refusing that would leave the others unwatched.
func (in *notificationsInput) plan(call *httpapi.Call) (q reader.Read, watches []watch, err error) {
	var asked []notification
	if json.Unmarshal([]byte(in.Notifications), &asked) != nil || len(asked) == 0 || len(asked) > maxNamespaces {
		return q, nil, model.RefuseField("notifications", "bad_notifications",
			"must be a JSON list of 1 to {limit} {namespaceName, notificationId}", "limit", maxNamespaces)
	}
	if in.AppID == "" {
		return q, nil, model.RefuseField("appId", "missing_parameter", "is missing")
	}
	q = reader.Read{Caller: httpreply.CallerOf(call, reader.Apollo), Wait: pollFor}
	for _, have := range asked {
		w := watch{subject: in.subjectOf(in.AppID, in.Cluster, have.NamespaceName), have: have, first: len(q.Layers)}
		readable, app := w.readable(call.Principal), w.grantedApp(call.Principal)
		if slices.ContainsFunc(readable, func(layer model.Name) bool { return layer.App == app }) {
			q.App, q.Layers = app, append(q.Layers, readable...)
			w.end = len(q.Layers)
			watches = append(watches, w)
		}
	}
	if len(watches) == 0 {
		// The reader words the refusal.
		first := in.subjectOf(in.AppID, in.Cluster, asked[0].NamespaceName)
		q.App, q.Layers = first.app, first.layers
	}
	q.Unchanged = func(layers []model.Namespace) bool {
		return !slices.ContainsFunc(watches, func(w watch) bool { return w.moved(layers) })
	}
	return q, watches, nil
}

func (a Adapter) notifications(ctx context.Context, call *httpapi.Call, in *notificationsInput) (*httpapi.Written, error) {
	q, watches, err := in.plan(call)
	if err != nil {
		return nil, err
	}
	v, err := a.Reader.Await(ctx, q)
	if err != nil {
		return nil, httpapi.Audited(err, model.AuditRecord{Name: model.Name{App: q.App, Env: model.Canonical(in.Env)}})
	}
	defer v.Close()
	var news []notification
	for _, w := range watches {
		id := w.id(v.Namespaces)
		if w.moved(v.Namespaces) {
			n := notification{NamespaceName: w.have.NamespaceName, ID: id}
			n.Messages.Details = map[string]int64{in.AppID + "+" + in.Cluster + "+" + n.NamespaceName: id}
			news = append(news, n)
		} else if id == w.have.ID {
			// A client fetches only every five minutes, so its polls keep it listed.
			a.Reader.Runs(w.read(call, in.Caller), v.Namespaces[w.first:w.end])
		}
	}
	if len(news) == 0 {
		return httpreply.NotModified(call, v, "")
	}
	// Send would queue a whole fleet's few bytes behind the answers that are streamed.
	call.Response.Header().Set("Content-Type", jsonType)
	_ = json.NewEncoder(call.Response).Encode(news) // it fails only if the client has gone
	return call.Sent(http.StatusOK, nil)
}
