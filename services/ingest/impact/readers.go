package impact

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
)

// reader is an app in an env, with the layers that it has once a plan is published.
type reader struct {
	model.Name
	layers []model.Name
}

// readers returns, in name order, the apps and envs that may read what the survey's plan changes.
func (s *survey) readers(ctx context.Context, includes layers.Includes) ([]reader, error) {
	if err := s.listPublished(ctx, includes); err != nil {
		return nil, err
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(s.changed)), maps.Keys(s.published))
	viaDefault := slices.ContainsFunc(names[:len(s.changed)], func(name model.Name) bool { return name.Env == layers.DefaultEnv })
	envsOf := map[string][]string{}
	for _, name := range names {
		envsOf[name.App] = append(envsOf[name.App], name.Env)
	}
	var readers []reader
	for _, app := range slices.Sorted(maps.Keys(envsOf)) {
		if app == model.SharedApp {
			continue
		}
		for _, env := range envsRunIn(app, envsOf, includes) {
			stack := stackOf(app, env, viaDefault)
			exists := func(name model.Name) bool { return slices.Contains(envsOf[name.App], name.Env) }
			readers = append(readers, reader{model.Name{App: app, Env: env}, stack.Layers(includes, exists)})
		}
	}
	return readers, nil
}

// maxAppsListed is how many apps' namespaces are listed one app at a time. For more, all are listed.
const maxAppsListed = 20

// listPublished lists the namespaces of the apps that the plan reaches, and of those that they include.
// Most changes reach only the namespaces that they name, and need no list.
func (s *survey) listPublished(ctx context.Context, includes layers.Includes) error {
	apps, wide, all := map[string]bool{}, false, false
	for _, reach := range includes.ReachOfEach(slices.Collect(maps.Keys(s.changed))) {
		wide, all = wide || reach.Shared || reach.EveryEnv() || len(reach.Apps) > 1, all || reach.Shared
		for _, app := range reach.Apps {
			for _, base := range layers.Of(app, model.BaseEnv).Candidates(includes) {
				apps[base.App] = true
			}
		}
	}
	if !wide {
		return nil
	}
	if all || len(apps) > maxAppsListed {
		apps = map[string]bool{"": true}
	}
	s.published = map[model.Name]model.Namespace{}
	for app := range apps {
		if err := s.Store.EachNamespace(ctx, app, func(ns model.Namespace) error { s.published[ns.Name] = ns; return nil }); err != nil {
			return err
		}
	}
	return nil
}

// envsRunIn returns an app's envs, in order. One that has a base can also run in those of the apps that it includes.
func envsRunIn(app string, envsOf map[string][]string, includes layers.Includes) []string {
	own := envsOf[app]
	envs := slices.Clone(own)
	if slices.Contains(own, model.BaseEnv) {
		for _, beneath := range layers.Of(app, model.BaseEnv).Candidates(includes) {
			envs = append(envs, envsOf[beneath.App]...)
		}
	}
	envs = slices.DeleteFunc(envs, func(env string) bool { return env == model.BaseEnv || env == layers.DefaultEnv })
	if len(envs) == 0 {
		envs = slices.Clone(own)
	}
	slices.Sort(envs)
	return slices.Compact(envs)
}

// stackOf reads an env with a dot as Apollo's cluster. viaDefault adds the env that Spring's client reads first.
func stackOf(app, env string, viaDefault bool) layers.Stack {
	stack := layers.Of(app, env)
	if parent, _, isCluster := strings.Cut(env, "."); isCluster {
		stack.Envs, stack.Clusters = []string{parent}, stack.Envs
	}
	if viaDefault {
		stack.Envs = slices.Insert(stack.Envs, 0, layers.DefaultEnv)
	}
	return stack
}
