package apollo

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/layers"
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

// notification is a namespace, and the id of what it holds.
type notification struct {
	NamespaceName string `json:"namespaceName"`
	ID            int64  `json:"notificationId"`
	// Messages is only echoed by clients, but some expect it.
	Messages struct {
		Details map[string]int64 `json:"details"`
	} `json:"messages"`
}

// poll is the namespaces that a client watches.
type poll struct {
	principal *auth.Principal
	have      []notification
	stacks    []layers.Stack
}

// idOf is the sum of the revisions that the principal may read, which grows whichever of them changes. Other includes
// could give the same sum, so the time when they were set is added. So are the steps of rollouts, whomever they include,
// since some clients name themselves only when they fetch.
func (p poll) idOf(sight reader.Sight) (id int64) {
	for _, layer := range sight.Namespaces {
		if p.principal.Can(auth.Read, layer.App, layer.Env) {
			id += layer.Revision + layer.Overlay.Moves
		}
	}
	return id + max(sight.IncludedAt.UnixMilli(), 0)
}

// moved is false while the namespace does not exist, since a client starts at -1. An id falls if an include is taken away.
func (p poll) moved(at int, sight reader.Sight) bool { return p.idOf(sight) != max(p.have[at].ID, 0) }

func (p poll) anyMoved(sights []reader.Sight) bool {
	for at, sight := range sights {
		if p.moved(at, sight) {
			return true
		}
	}
	return false
}

// poll leaves out the namespaces that the caller may not ask for. Fetching one is refused, but a client
// has one poll for all of its namespaces, and refusing that would leave the others unwatched.
func (in *notificationsInput) poll(call *httpapi.Call) (p poll, err error) {
	var asked []notification
	if json.Unmarshal([]byte(in.Notifications), &asked) != nil || len(asked) == 0 || len(asked) > maxNamespaces {
		return p, model.RefuseField("notifications", "bad_notifications",
			"must be a JSON list of 1 to {limit} {namespaceName, notificationId}", "limit", maxNamespaces)
	}
	if in.AppID == "" {
		return p, model.RefuseField("appId", "missing_parameter", "is missing")
	}
	p.principal = call.Principal
	var refusal error
	for _, have := range asked {
		q := in.read(call, in.stackOf(in.AppID, in.Cluster, have.NamespaceName))
		if err := q.CheckApp(); err == nil {
			p.have, p.stacks = append(p.have, have), append(p.stacks, q.Stack)
		} else if refusal == nil {
			refusal = httpapi.Audited(err, model.AuditRecord{Name: q.Name()})
		}
	}
	if p.stacks == nil {
		return p, refusal
	}
	return p, nil
}

func (a Adapter) notifications(ctx context.Context, call *httpapi.Call, in *notificationsInput) (*httpapi.Written, error) {
	p, err := in.poll(call)
	if err != nil {
		return nil, err
	}
	v, err := a.Reader.Watch(ctx, in.caller(call), p.stacks, pollFor, p.anyMoved)
	if err != nil {
		return nil, err
	}
	defer v.Close()
	var news []notification
	for at, sight := range v.Sights() {
		id, have := p.idOf(sight), p.have[at]
		// A stale answer must not take a client back.
		if p.moved(at, sight) && (!v.Stale || id > have.ID) {
			n := notification{NamespaceName: have.NamespaceName, ID: id}
			n.Messages.Details = map[string]int64{in.AppID + "+" + in.Cluster + "+" + n.NamespaceName: id}
			news = append(news, n)
		} else if id == have.ID {
			// A client fetches only every five minutes, so its polls keep it listed.
			if running, err := v.InEffect(ctx, sight); err == nil {
				a.Reader.Runs(in.read(call, sight.Stack), running)
			}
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
