package layers

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/model"
)

// DefaultEnv is the profile that Spring's client asks for before its own, so every env of a Spring application sees it.
const DefaultEnv = "default"

// Stack is what a read asks for. Each protocol says how its request maps to one. Followers are stored with theirs, as JSON.
type Stack struct {
	// Apps are whose configuration it is, and a later one wins. Only Spring names more than one.
	Apps []string `json:"apps"`
	// Envs lie above the base, and a later one wins. There is at least one.
	Envs []string `json:"envs"`
	// Clusters are envs that replace the last of Envs, as Apollo's do. Each app is read in the last of them in which it has keys.
	Clusters []string `json:"clusters,omitempty"`
	// Public is set for one of Apollo's further namespaces, to the app that is read if Apps have no keys. The shared app
	// is then left out: a client stacks its namespaces, so a shared value in this one could beat the app's own in another.
	Public string `json:"public,omitempty"`
	// Choices are set for a data id of Nacos's. The last of them that exists is read, and nothing else.
	Choices []model.Name `json:"choices,omitempty"`
}

// Of returns the usual stack of an app in some envs.
func Of(app string, envs ...string) Stack { return Stack{Apps: []string{app}, Envs: envs} }

// Name returns the namespace that a message calls the stack by.
func (s Stack) Name() model.Name {
	return model.Name{App: s.Apps[len(s.Apps)-1], Env: s.Envs[len(s.Envs)-1]}
}

// Includers returns the apps whose includes the stack depends on.
func (s Stack) Includers() []string {
	switch {
	case s.Choices != nil:
		return nil
	case s.Public == "":
		return s.Apps
	}
	return slices.Concat([]string{s.Public}, s.Apps)
}

// Layers returns the namespaces that the read sees, whether they exist or not. A later one wins, and one that would come
// twice comes at its last place. hasKeys is asked only about a layer that could replace another.
func (s Stack) Layers(in Includes, hasKeys func(model.Name) bool) []model.Name {
	if s.Choices != nil {
		return s.FromChosen(hasKeys)
	}
	var names []model.Name
	if s.Public != "" && !slices.ContainsFunc(s.LayersOf(s.Apps...), hasKeys) {
		names = s.inEachEnv(s.withIncluded(in, s.Public), hasKeys)
	}
	names = append(names, s.inEachEnv(s.withIncluded(in, s.Apps...), hasKeys)...)
	kept := names[:0]
	for i, name := range names {
		if !slices.Contains(names[i+1:], name) {
			kept = append(kept, name)
		}
	}
	return kept
}

// FromChosen returns the choice that is read and those that could still replace it, or all of them if none exists.
func (s Stack) FromChosen(exists func(model.Name) bool) []model.Name {
	at := len(s.Choices) - 1
	for at > 0 && !exists(s.Choices[at]) {
		at--
	}
	return s.Choices[at:]
}

// Candidates is Layers with those that may have been replaced. They are the namespaces to watch.
func (s Stack) Candidates(in Includes) []model.Name { return s.Layers(in, never) }

// LayersOf returns the candidates that belong to some apps. All choices are the one app's.
func (s Stack) LayersOf(apps ...string) []model.Name {
	if s.Choices != nil {
		return s.Choices
	}
	return s.inEachEnv(apps, never)
}

func never(model.Name) bool { return false }

// withIncluded returns apps, after those that they include. It goes one level deep.
func (s Stack) withIncluded(in Includes, apps ...string) (all []string) {
	for _, app := range apps {
		included, stated := in[app]
		if !stated && s.Public == "" {
			included = []string{model.SharedApp}
		}
		all = append(all, included...)
	}
	return append(all, apps...)
}

func (s Stack) inEachEnv(apps []string, hasKeys func(model.Name) bool) []model.Name {
	names := make([]model.Name, 0, len(apps)*(1+len(s.Envs)+len(s.Clusters)))
	last := len(s.Envs) - 1
	for _, env := range slices.Concat([]string{model.BaseEnv}, s.Envs[:last]) {
		for _, app := range apps {
			names = append(names, model.Name{App: app, Env: env})
		}
	}
	top := len(names)
	for _, app := range apps {
		first := len(names)
		names = append(names, model.Name{App: app, Env: s.Envs[last]})
		for _, env := range s.Clusters {
			cluster := model.Name{App: app, Env: env}
			if hasKeys(cluster) {
				names = names[:first]
			}
			names = append(names, cluster)
		}
	}
	// A shared cluster is above an app's default, as a shared env is above its base. But in Apollo an override always wins.
	if s.Public == "" {
		byCluster := func(a, b model.Name) int { return slices.Index(s.Clusters, a.Env) - slices.Index(s.Clusters, b.Env) }
		slices.SortStableFunc(names[top:], byCluster)
	}
	return names
}

// Beneath returns the layers that a namespace overrides for its own app, by any protocol.
func (in Includes) Beneath(name model.Name) []model.Name {
	envs := []string{name.Env}
	if name.Env != model.BaseEnv {
		parent, _, _ := strings.Cut(name.Env, ".") // of a cluster
		envs = []string{DefaultEnv, parent, name.Env}
	}
	candidates := Of(name.App, envs...).Candidates(in)
	return candidates[:len(candidates)-1]
}
