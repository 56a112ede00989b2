package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/ingest"
	"github.com/sluice/sluice/services/ingest/source"
)

// previewInput asks for a preview whose rows come from the store.
type previewInput[T any] struct {
	ReasonQuery
	ForceQuery
	Body T
}

func (in *previewInput[T]) newPreview(call *httpapi.Call, kind events.Kind, options events.ImportOptions) *model.Import {
	options.DryRun, options.Reason, options.Force = true, in.Reason, in.Force
	return ingest.NewImport(kind, call.Actor(), call.TraceParent, options)
}

func (r routes) promote(ctx context.Context, call *httpapi.Call, in *previewInput[events.KeyPromotion]) (*importReply, error) {
	p := in.Body
	p.App, p.From, p.To = model.Canonical(p.App), model.Canonical(p.From), model.Canonical(p.To)
	imp := in.newPreview(call, events.KindPromotion, events.ImportOptions{OnExisting: p.OnExisting})
	faults := slices.Concat(ingest.NameFaults("app", model.FieldApp, p.App),
		ingest.NameFaults("from", model.FieldEnv, p.From), ingest.NameFaults("to", model.FieldEnv, p.To), r.CheckOptions(imp.Options))
	if p.From == p.To {
		faults = append(faults, model.Say("same_env", "must differ from the env that is copied").In("to"))
	}
	for i := range p.Keys {
		p.Keys[i] = strings.TrimSpace(p.Keys[i])
	}
	if slices.ContainsFunc(p.Keys, func(key string) bool { return key == "" || len(key) > 4*plan.MaxKey }) {
		faults = append(faults, model.Say("bad_keys", "has an empty key, or one that is longer than any key can be").In("keys"))
	}
	p.Keys = slices.Compact(slices.Sorted(slices.Values(p.Keys)))
	from, to := model.Name{App: p.App, Env: p.From}, model.Name{App: p.App, Env: p.To}
	if err := errors.Join(model.InvalidRequest(faults...), needPropose(call, to), need(call, auth.Read, from)); err != nil {
		return nil, err
	}
	if _, err := r.existing(ctx, from); err != nil {
		return nil, err
	}
	return r.start(ctx, call, imp, source.Promotion(p))
}

func (r routes) existing(ctx context.Context, name model.Name) (model.Namespace, error) {
	ns, err := r.Store.Latest(ctx, name)
	if err == nil && ns.Revision == 0 {
		err = model.NoSuchNamespace(name)
	}
	return ns, err
}

func (r routes) restoreTo(ctx context.Context, call *httpapi.Call, in *previewInput[events.Restoration]) (*importReply, error) {
	asked := in.Body
	badNames := model.InvalidRequest(ingest.OptionalNameFaults(asked.App, asked.Env)...)
	if err := errors.Join(badNames, ingest.NeedSomeWrite(call.Principal)); err != nil {
		return nil, err
	}
	asked.App, asked.Env = model.Canonical(asked.App), model.Canonical(asked.Env)
	var err error
	switch {
	case (asked.To == "") == (asked.Revision == 0):
		err = model.RefuseField("to", "time_or_revision", "is needed, or else a revision, and not both")
	case asked.To != "":
		asked.To, err = pastMoment(asked.To)
	default:
		err = r.checkRevision(ctx, call, model.Name{App: asked.App, Env: asked.Env}, asked.Revision)
	}
	if err != nil {
		return nil, err
	}
	imp := in.newPreview(call, events.KindRestoration, events.ImportOptions{Partial: asked.Partial})
	return r.start(ctx, call, imp, source.Restoration(asked))
}

// pastMoment turns an age into a time, so that it means the same when a proposal is planned again.
func pastMoment(text string) (string, error) {
	now := time.Now()
	at, err := model.ParseTime(text, now)
	switch {
	case err != nil:
		return "", model.InvalidRequest(model.MessageOf(err).In("to"))
	case at.After(now.Add(time.Minute)):
		return "", model.RefuseField("to", "future_time", "is in the future; check its time zone")
	}
	return at.UTC().Format(time.RFC3339Nano), nil
}

func (r routes) checkRevision(ctx context.Context, call *httpapi.Call, name model.Name, revision int64) error {
	if name.App == "" || name.Env == "" {
		return model.RefuseField("revision", "revision_needs_namespace", "belongs to one namespace; give its app and env")
	}
	if err := needPropose(call, name); err != nil {
		return err
	}
	ns, err := r.existing(ctx, name)
	if err == nil && revision > ns.Revision {
		return model.NoSuchRevision(ns, revision)
	}
	return err
}

func (r routes) replace(ctx context.Context, call *httpapi.Call, in *previewInput[events.Replacement]) (*importReply, error) {
	asked := in.Body
	faults := ingest.OptionalNameFaults(asked.App, asked.Env)
	if asked.Old == asked.New {
		faults = append(faults, model.Say("same_text", "must differ from the old text").In("new"))
	}
	err := errors.Join(model.InvalidRequest(faults...), ingest.NeedSomeWrite(call.Principal), call.NeedToReveal(asked.Reveal))
	if err != nil {
		return nil, err
	}
	imp := in.newPreview(call, events.KindReplacement, events.ImportOptions{Partial: asked.Partial})
	return r.startSealed(ctx, call, imp, asked, func(blob string) source.Source { return source.Replacement(blob) })
}

// startSealed is start for a request that may hold secrets, and so is kept in a blob.
func (r routes) startSealed(
	ctx context.Context, call *httpapi.Call, imp *model.Import, asked any, rowsOf func(blob string) source.Source,
) (*importReply, error) {
	if err := r.CheckRoom(ctx, call.Principal); err != nil {
		return nil, err
	}
	request, _ := json.Marshal(asked) // it was decoded from JSON
	key, _, err := r.StoreInput(ctx, imp, bytes.NewReader(request))
	if err != nil {
		return nil, err
	}
	imp.Input = source.Input(rowsOf(key))
	imp, err = r.Accept(ctx, imp)
	return r.reply(ctx, call, imp, err)
}

func (r routes) editList(ctx context.Context, call *httpapi.Call, in *previewInput[events.ListEdit]) (*importReply, error) {
	asked := in.Body
	asked.App, asked.Env, asked.Key = model.Canonical(asked.App), model.Canonical(asked.Env), strings.TrimSpace(asked.Key)
	faults := slices.Concat(ingest.NameFaults("app", model.FieldApp, asked.App), ingest.NameFaults("env", model.FieldEnv, asked.Env))
	if asked.Key == "" || model.ListOf(asked.Key) != asked.Key {
		faults = append(faults, model.Say("not_a_list_name", "must be the name of a list, with no index: hosts, for hosts[0]").In("key"))
	}
	for i, element := range asked.Elements {
		if !isElement(element) {
			faults = append(faults, model.Say("bad_element", "needs from, or values whose names are empty or start with . or [, "+
				"and are not ******; leave a value out to keep it").In(fmt.Sprintf("elements[%d]", i)))
		}
	}
	if err := model.InvalidRequest(faults...); err != nil {
		return nil, err
	}
	if err := r.checkRevision(ctx, call, model.Name{App: asked.App, Env: asked.Env}, asked.Revision); err != nil {
		return nil, err
	}
	imp := in.newPreview(call, events.KindEdit, events.ImportOptions{})
	imp.Key = asked.Key
	return r.startSealed(ctx, call, imp, asked, func(blob string) source.Source { return source.ListEdit(blob) })
}

func isElement(e events.ListElement) bool {
	for part, value := range e.Values {
		if (part != "" && !model.IsSeparator(part[0])) || value == model.Mask {
			return false
		}
	}
	return e.From != nil || len(e.Values) > 0
}

func (r routes) retire(ctx context.Context, call *httpapi.Call, in *previewInput[events.Retirement]) (*importReply, error) {
	faults := slices.Concat(ingest.NameFaults("app", model.FieldApp, in.Body.App), ingest.OptionalNameFaults("", in.Body.Env))
	if err := errors.Join(model.InvalidRequest(faults...), ingest.NeedSomeWrite(call.Principal)); err != nil {
		return nil, err
	}
	asked := source.Retirement{App: model.Canonical(in.Body.App), Env: model.Canonical(in.Body.Env)}
	namespaces, err := asked.Namespaces(ctx, r.Store, call.Principal)
	if err != nil {
		return nil, err
	}
	if len(namespaces) == 0 {
		return nil, model.Refuse(events.CodeNotFound, "no_namespace.readable",
			"there is no {namespace} that {who} may read; `sluice get` lists the namespaces",
			"namespace", strings.TrimSuffix(asked.App+"/"+asked.Env, "/"), "who", call.Name)
	}
	return r.start(ctx, call, in.newPreview(call, events.KindRetirement, events.ImportOptions{}), asked)
}
