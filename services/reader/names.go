package reader

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader/internal/counter"
)

// HasOwn reports whether the read's app has a layer of its own among some.
func (q Read) HasOwn(found []model.Namespace) bool {
	return slices.ContainsFunc(found, func(ns model.Namespace) bool { return ns.Exists() && slices.Contains(q.Apps, ns.App) })
}

// checkNames refuses a read whose app or env is likely to be misspelt, and would get only the layers beneath.
func (v *View) checkNames(ctx context.Context, q Read) error {
	if !q.HasOwn(v.Namespaces) {
		if q.Wait > 0 && q.UpToDate(v.Namespaces) {
			return nil // the caller has waited for a first layer, and is given nothing
		}
		return v.noOwnLayer(ctx, q)
	}
	for _, env := range q.Envs {
		known, err := v.knowsEnv(ctx, env)
		if err != nil {
			return err
		}
		if !known {
			return v.suggesting(ctx, env, func(name model.Name) string { return name.Env },
				model.Say("no_namespace.env", "no namespace has the env {env}", "env", model.Quote(env, 80)))
		}
	}
	return nil
}

func (v *View) noOwnLayer(ctx context.Context, q Read) error {
	name := q.Name()
	refusal := model.Say("no_namespace.own", "nothing has been published in {namespace} or its base, so the app has no layer of its own",
		"namespace", model.Cut(name.App+"/"+strings.Join(q.Envs, ","), 200))
	if !v.Stale {
		if hasApp, _ := v.service.Store.HasApp(ctx, name.App); hasApp { // a failure costs only the suggestion
			return v.suggesting(ctx, name.String(), model.Name.String, refusal)
		}
	}
	return v.suggesting(ctx, name.App, func(name model.Name) string { return name.App }, refusal)
}

func (v *View) knowsEnv(ctx context.Context, env string) (known bool, err error) {
	s := v.service
	inView := slices.ContainsFunc(v.Namespaces, func(ns model.Namespace) bool { return ns.Exists() && ns.Env == env })
	switch {
	case inView || env == model.BaseEnv || s.envs.Contains(env):
		return true, nil
	case v.Stale:
		return false, counter.ErrDown
	}
	if known, err = s.Store.HasEnv(ctx, env); known {
		s.envs.Add(env, true)
	}
	return known, err
}

// suggesting returns a refusal, with the name nearest to a typed one among those that the caller may read.
func (v *View) suggesting(ctx context.Context, typed string, spell func(model.Name) string, refusal model.Message) error {
	advice := model.Say("no_namespace.list", "`sluice get` lists the namespaces")
	if done, err := v.service.TakeTurn(ctx, v.caller.Principal); err == nil {
		defer done()
		if nearest := v.nearest(ctx, typed, spell); nearest != "" {
			advice = model.Say("no_namespace.near", "did you mean {nearest}?", "nearest", nearest)
		}
	}
	return model.Refuse(events.CodeNotFound, "no_namespace.advised", "{refusal}; {advice}", "refusal", refusal, "advice", advice)
}

func (v *View) nearest(ctx context.Context, typed string, spell func(model.Name) string) string {
	if v.Stale {
		return ""
	}
	return v.service.Store.Nearest(ctx, typed, func(name model.Name) string {
		if !v.caller.Principal.Can(auth.Read, name.App, name.Env) {
			return ""
		}
		return spell(name)
	})
}
