package reader

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader/instances"
	"github.com/sluice/sluice/services/reader/internal/counter"
	"github.com/sluice/sluice/services/reader/spring"
)

type springInput struct {
	Path                string `path:"path"`
	Accept              string `header:"Accept"`
	ResolvePlaceholders bool   `query:"resolvePlaceholders"`
}

// springRoute serves Spring Cloud Config. Spring defines that protocol, so the OpenAPI document leaves it out.
func (r routes) springRoute(api *httpapi.API) {
	op := huma.Operation{OperationID: "getSpringConfig", Method: http.MethodGet, Path: httpapi.SpringPrefix + "{path...}", Hidden: true}
	httpapi.Route(api, httpapi.TakesBasic(httpapi.SelfLimited(op)), r.getSpringConfig)
}

func (r routes) getSpringConfig(ctx context.Context, call *httpapi.Call, in *springInput) (*httpapi.Written, error) {
	request, err := spring.Parse(strings.Split(strings.TrimSuffix(in.Path, "/"), "/"), in.Accept)
	if errors.Is(err, spring.ErrUnknownLabel) {
		// On a 404, and nothing else, the client goes on to its next label.
		return nil, &model.Failure{Code: events.CodeNotFound, Message: model.MessageOf(err)}
	} else if err != nil {
		return nil, err
	}
	if in.ResolvePlaceholders {
		return nil, httpapi.Invalid("resolvePlaceholders", "no_placeholders", "cannot be true; values are served as they are stored")
	}
	q := Query{Principal: call.Principal, Layers: request.Layers(), anyEnv: request.Preliminary()}
	for _, app := range request.OwnApps() {
		q.App = app
		if err := q.checkApp(); err != nil {
			return nil, err
		}
	}
	v, err := r.Resolve(ctx, q)
	if err != nil {
		return nil, retryLater(call, err)
	}
	defer v.Close()
	// An environment with no sources is an answer, since an application may have all that it needs in its own files.
	if request.Form.IsFile() && !v.exists() {
		return nil, httpapi.Errorf(events.CodeNotFound, "no_namespace.layers",
			"nothing has been published in %s or the layers beneath it; "+
				"`sluice get` lists the namespaces", q.Layers[len(q.Layers)-1])
	}
	if request.Preliminary() {
		v.rememberIfEmpty()
	}
	tracked := r.track(call.Request, q, request.Envs(), nil)
	tracked.sighting.Client = instances.Spring
	// Anybody may fetch a file, but who asks for an environment is about to run it.
	tracked.givenCounts = tracked.givenCounts || !request.Form.IsFile()
	tracked.gave(v.Namespaces...)

	layers := springLayers{v}
	reply := Reply{ContentType: string(request.Form)}
	reply.Write = func(ctx context.Context, w io.Writer) error { return request.Write(ctx, w, layers) }
	if !request.Form.IsFile() {
		// A file takes working memory that the cache does not count, so it waits for a turn to be streamed.
		reply.Variant = fmt.Sprintf("spring %q", request)
	}
	return call.Sent(http.StatusOK, v.Send(call.Response, call.Request, reply))
}

// rememberIfEmpty lets a view of no layers be served stale, as others are. Without it, an app that has
// only a prod layer could not start during an outage, because its preliminary request would fail.
func (v *View) rememberIfEmpty() {
	if !v.exists() && !v.Stale && v.statement > 0 {
		v.service.served.ContainsOrAdd(v.name, counter.Reading{Namespaces: v.Namespaces, Statement: v.statement, Era: v.lease.Era})
	}
}

// springLayers shows the adapter a view.
type springLayers struct{ view *View }

func (l springLayers) Names() (names []model.Name) {
	for _, layer := range l.view.Layers {
		names = append(names, layer.Name)
	}
	return names
}

func (l springLayers) Items(ctx context.Context, layer int, visit func(key, value string) bool) error {
	return l.view.Layers[layer].Items(ctx, "", func(item *model.PublishedItem) bool { return visit(item.Key, item.Value) })
}

func (l springLayers) Merge(ctx context.Context, visit func(layer int, key, value string) bool) error {
	return l.view.Merge(ctx, func(layer *Snapshot, item *model.PublishedItem) bool {
		return visit(slices.Index(l.view.Layers, layer), item.Key, item.Value)
	})
}
