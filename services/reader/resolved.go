package reader

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/render"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

// MaxEnvs bounds the envs of one resolved read.
const MaxEnvs = 8

type resolvedInput struct {
	App         string `path:"app"`
	Envs        string `path:"envs" doc:"Up to 8 envs, separated by commas. A later one wins"`
	IfNoneMatch string `header:"If-None-Match" doc:"Answer 304 while this is the ETag. With wait, \"none\" waits for the first layer"`
	Wait        string `query:"wait" doc:"How long to wait for another ETag, such as 30s; at most a minute"`
	Changes     bool   `query:"changes" doc:"Answer with only what has changed since If-None-Match, if that can be told"`
	Format      string `query:"format" enum:"properties,yaml,json,env" doc:"Answer with a whole file of keys and values instead"`
}

// ParseEnvs returns the canonical envs of a comma-separated list.
func ParseEnvs(list string) ([]string, error) {
	envs := strings.SplitN(model.Canonical(list), ",", MaxEnvs+1)
	for i := range envs {
		envs[i] = strings.TrimSpace(envs[i])
	}
	tooLong := func(env string) bool { return !store.Storable(model.Name{Env: env}) }
	if len(envs) > MaxEnvs || slices.Contains(envs, "") || slices.ContainsFunc(envs, tooLong) {
		return nil, httpapi.Invalid("envs", "bad_envs", "must be 1 to %d envs separated by commas, such as prod,eu", MaxEnvs)
	}
	return envs, nil
}

func (r routes) getResolved(ctx context.Context, call *httpapi.Call, in *resolvedInput) (*httpapi.Written, error) {
	app := model.Canonical(in.App)
	envs, err := ParseEnvs(in.Envs)
	if err != nil {
		return nil, err
	}
	if !store.Storable(model.Name{App: app}) {
		return nil, httpapi.Invalid("app", "long_app_name", "is longer than an app's name can be")
	}
	wait, err := httpapi.ParseWait(in.Wait)
	if err != nil {
		return nil, err
	}
	q := Query{Principal: call.Principal, App: app, Layers: model.Layers(app, envs), Wait: wait}
	// have is what the caller runs: a revision for each of q.Layers, or nil if it does not say.
	have := parseLayersTag(in.IfNoneMatch, len(q.Layers))
	if have != nil {
		q.Unchanged = have.equal
	}
	if err := q.checkApp(); err != nil {
		return nil, err
	}
	tracked := r.track(call.Request, q, envs, have)
	v, err := r.Resolve(ctx, q)
	if err != nil {
		return nil, retryLater(call, err)
	}
	defer v.Close()
	switch {
	case !v.exists() && (wait == 0 || !q.unchanged(v.Namespaces)):
		return nil, httpapi.Errorf(events.CodeNotFound, "no_namespace.layers",
			"nothing has been published in %s or the layers beneath it; "+
				"`sluice get` lists the namespaces", q.Layers[len(q.Layers)-1])
	case q.unchanged(v.Namespaces), v.Stale && have.ahead(v.Namespaces):
		// A stale answer must not take a caller back from what another reader gave it.
		return call.Sent(v.NotModified(call.Response, have.tag()), nil)
	}
	tracked.gave(v.Namespaces...)
	if in.Format != "" {
		reply := v.AsFile(render.Format(in.Format))
		reply.ETag = revisionsOf(v.Namespaces).tag()
		return call.Sent(http.StatusOK, v.Send(call.Response, call.Request, reply))
	}
	head := events.Resolved{App: app, Envs: envs}
	for _, layer := range v.Layers {
		head.Layers = append(head.Layers, view.Namespace(layer.Namespace))
	}
	reply := Reply{ETag: revisionsOf(v.Namespaces).tag(), Variant: fmt.Sprintf("resolved %q %q", app, envs)}
	reply.Write = func(ctx context.Context, w io.Writer) error { return writeResolved(ctx, w, head, v.Merge) }
	if in.Changes && have != nil {
		changes, err := v.changesSince(ctx, have)
		if err != nil {
			return nil, err
		}
		if changes != nil {
			head.Since = in.IfNoneMatch
			reply.Since = in.IfNoneMatch
			reply.Write = func(ctx context.Context, w io.Writer) error { return changes.write(ctx, w, head) }
		}
	}
	return call.Sent(http.StatusOK, v.Send(call.Response, call.Request, reply))
}

func writeResolved(
	ctx context.Context, w io.Writer, head events.Resolved, each func(context.Context, func(*Snapshot, *model.PublishedItem) bool) error,
) error {
	out := newJSONWriter(w)
	out.beginResolved(head)
	if err := each(ctx, out.resolvedItem); err != nil {
		return err
	}
	return out.endResolved(head)
}

func (j *jsonWriter) beginResolved(head events.Resolved) {
	j.value(`{"app":`, head.App)
	j.value(`,"envs":`, head.Envs)
	j.value(`,"layers":`, head.Layers)
	j.text(`,"items":[`)
}

func (j *jsonWriter) resolvedItem(layer *Snapshot, item *model.PublishedItem) bool {
	return j.element(resolvedItem(layer, item))
}

func (j *jsonWriter) endResolved(head events.Resolved) error {
	j.text("]")
	if head.Since != "" {
		j.value(`,"since":`, head.Since)
	}
	if len(head.Deleted) > 0 {
		j.value(`,"deleted":`, head.Deleted)
	}
	return j.end()
}
