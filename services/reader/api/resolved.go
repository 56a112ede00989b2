package api

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/render"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader"
	"github.com/sluice/sluice/services/reader/internal/httpreply"
)

// maxEnvs bounds the envs of one resolved read.
const maxEnvs = 8

// StackQuery is what every read of an app's layers takes.
type StackQuery struct {
	App         string `path:"app"`
	Envs        string `path:"envs" doc:"Up to 8 envs, separated by commas. A later one wins"`
	IfNoneMatch string `header:"If-None-Match" doc:"Answer 304 while this is the ETag. With wait, \"none\" waits for the app's first layer"`
	Wait        string `query:"wait" doc:"How long to wait for another ETag, such as 30s; at most a minute"`
}

type resolvedInput struct {
	StackQuery
	Changes bool   `query:"changes" doc:"Answer with only what has changed since If-None-Match, if that can be told"`
	Files   bool   `query:"files" doc:"Include the whole files"`
	Format  string `query:"format" enum:"properties,yaml,json,env" doc:"Answer with a whole file of keys and values instead"`
}

// parseEnvs returns the canonical envs of a comma-separated list.
func parseEnvs(list string) ([]string, error) {
	envs := strings.SplitN(model.Canonical(list), ",", maxEnvs+1)
	for i := range envs {
		envs[i] = strings.TrimSpace(envs[i])
	}
	tooLong := func(env string) bool { return !(model.Name{Env: env}).Storable() }
	if len(envs) > maxEnvs || slices.Contains(envs, "") || slices.ContainsFunc(envs, tooLong) {
		return nil, model.RefuseField("envs", "bad_envs", "must be 1 to {limit} envs separated by commas, such as prod,eu",
			"limit", maxEnvs)
	}
	return envs, nil
}

// answerStack resolves an app's layers and, unless the caller has them already, sends the reply that answer makes of them.
func (a Adapter) answerStack(
	ctx context.Context, call *httpapi.Call, in StackQuery, answer func(reader.Read, *reader.View) (reader.Reply, error),
) (*httpapi.Written, error) {
	app := model.Canonical(in.App)
	envs, err := parseEnvs(in.Envs)
	if err != nil {
		return nil, err
	}
	if !(model.Name{App: app}).Storable() {
		return nil, model.RefuseField("app", "long_app_name", "is longer than an app's name can be")
	}
	wait, err := httpapi.ParseWait(in.Wait)
	if err != nil {
		return nil, err
	}
	q := reader.Read{Caller: httpreply.CallerOf(call, model.ClientAPI), Stack: layers.Of(app, envs...), Wait: wait, Strict: true}
	// have is what the caller runs, or nil if it does not say.
	have := parseLayersTag(in.IfNoneMatch)
	q.Looking = func(names []model.Name) { a.track(q, names, have) }
	if have != nil && have.none() {
		q.Unchanged = func(found []model.Namespace) bool { return !q.HasOwn(found) }
	} else if have != nil {
		q.Unchanged = have.equal
	}
	v, err := a.Reader.Resolve(ctx, q)
	if err != nil {
		return nil, httpreply.RetryLater(call, err)
	}
	defer v.Close()
	// A stale answer must not take a caller back from what another reader gave it.
	if q.UpToDate(v.Namespaces) || (v.Stale && have.ahead(v.Namespaces)) {
		return httpreply.NotModified(call, v, have.tag())
	}
	if isStarting(call, have) {
		a.Reader.Runs(q, v.Namespaces)
	}
	reply, err := answer(q, v)
	if err != nil {
		return nil, err
	}
	return httpreply.Send(call, v, reply, versionOf(v.Namespaces).tag())
}

func (a Adapter) getResolved(ctx context.Context, call *httpapi.Call, in *resolvedInput) (*httpapi.Written, error) {
	return a.answerStack(ctx, call, in.StackQuery, func(q reader.Read, v *reader.View) (reply reader.Reply, err error) {
		if in.Format != "" {
			return v.AsFile(render.Format(in.Format)), nil
		}
		app := q.Name().App
		answer := resolved{Resolved: events.Resolved{App: app, Envs: q.Envs, Includes: v.Includes(app)}, view: v, withFiles: in.Files}
		have := cmp.Or(parseLayersTag(in.IfNoneMatch), &version{})
		answer.rollouts = events.RolloutLayers(v.Rollouts(), have.rollouts)
		reply.Variant = "resolved " + strconv.FormatBool(in.Files) + " " + strconv.Quote(app) + strconv.Quote(strings.Join(q.Envs, ","))
		if answer.rollouts != nil {
			reply.Variant += fmt.Sprint(answer.rollouts)
		}
		if in.Changes && len(have.revisions) == len(v.Namespaces) && have.sameRollouts(v.Namespaces) {
			answer.changes, err = v.ChangesSince(ctx, have.revisions)
		}
		if answer.changes != nil {
			answer.Since, reply.Since = in.IfNoneMatch, in.IfNoneMatch
		}
		reply.Write = answer.write
		return reply, err
	})
}

func (a Adapter) getFile(ctx context.Context, call *httpapi.Call, in *struct {
	StackQuery
	Name string `path:"name"`
}) (*httpapi.Written, error) {
	return a.answerStack(ctx, call, in.StackQuery, func(q reader.Read, v *reader.View) (reader.Reply, error) {
		file, err := v.File(ctx, in.Name)
		if file == nil {
			return reader.Reply{}, cmp.Or(err, q.ErrNoFile(in.Name))
		}
		return reader.AsText(file.Value), nil
	})
}

// resolved writes the answer to a resolved read: all of a view, or else only some changes.
type resolved struct {
	events.Resolved
	view      *reader.View
	changes   *reader.Changes
	rollouts  []events.NamespaceRef
	withFiles bool
}

func (answer resolved) leavesOut(item *model.PublishedItem) bool {
	return item.Form == model.FormFile && !answer.withFiles
}

func (answer resolved) write(ctx context.Context, w io.Writer) (err error) {
	for _, layer := range answer.view.Layers {
		answer.Layers = append(answer.Layers, view.Namespace(layer.Namespace))
	}
	out := newJSONWriter(w)
	out.value(`{"app":`, answer.App)
	out.value(`,"envs":`, answer.Envs)
	if answer.Includes != nil {
		out.value(`,"includes":`, answer.Includes)
	}
	out.value(`,"layers":`, append(answer.Layers, answer.rollouts...))
	out.text(`,"items":[`)
	add := func(layer *reader.Snapshot, item *model.PublishedItem) bool {
		return answer.leavesOut(item) || out.element(reader.ResolvedItem(layer, item))
	}
	if answer.changes == nil {
		err = reader.InOrder(ctx, answer.view.Layers, add)
	} else {
		err = answer.changes.Each(ctx, func(key string, layer *reader.Snapshot, item *model.PublishedItem) {
			if item == nil || answer.leavesOut(item) {
				answer.Deleted = append(answer.Deleted, key)
			} else {
				add(layer, item)
			}
		})
	}
	if err != nil {
		return err
	}
	out.text("]")
	if answer.Since != "" {
		out.value(`,"since":`, answer.Since)
	}
	if len(answer.Deleted) > 0 {
		out.value(`,"deleted":`, answer.Deleted)
	}
	return out.end()
}
