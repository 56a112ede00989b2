package layers

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/sluice/sluice/internal/model"
)

// Reach is the apps and envs that can see a namespace. It is the inverse of Stack.
//
// It leaves out what only a deployer knows: the other apps, envs or data center that a read names beside its own.
type Reach struct {
	// Apps are the namespace's own, and those that include it by name, in order.
	Apps []string
	// Shared is true of the shared app, which every app that states no includes sees too.
	Shared bool

	env      string
	includes Includes
	// shadowed are the namespaces whose clients of Nacos would read this one instead.
	shadowed []model.Name
}

// Reach returns who can see a namespace.
func (in Includes) Reach(name model.Name) Reach { return in.ReachOfEach([]model.Name{name})[0] }

// ReachOfEach is Reach for many namespaces, in one pass over the includes.
func (in Includes) ReachOfEach(names []model.Name) []Reach {
	seenBy := map[string][]string{}
	for _, name := range names {
		seenBy[name.App] = []string{name.App}
	}
	for app, included := range in {
		for _, other := range included {
			if seenBy[other] != nil {
				seenBy[other] = append(seenBy[other], app)
			}
		}
	}
	for app, apps := range seenBy {
		slices.Sort(apps)
		seenBy[app] = slices.Clip(slices.Compact(apps))
	}
	reaches := make([]Reach, len(names))
	for i, name := range names {
		reaches[i] = Reach{Apps: seenBy[name.App], Shared: name.App == model.SharedApp, env: name.Env, includes: in, shadowed: shadowed(name)}
	}
	return reaches
}

// Fingerprint changes whenever the includes change who can see any of some namespaces. It is never empty.
func (in Includes) Fingerprint(namespaces []model.Namespace) string {
	apps := map[string]bool{}
	for _, ns := range namespaces {
		apps[ns.App] = true
	}
	hash := sha256.New()
	for _, app := range slices.Sorted(maps.Keys(in)) {
		// By stating its includes an app also stops seeing the shared app, and a public namespace that it is named after.
		if apps[model.SharedApp] || slices.ContainsFunc(slices.Concat(in[app], Publics(app)), func(seen string) bool { return apps[seen] }) {
			fmt.Fprintf(hash, "%q %q\n", app, in[app])
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}

// EveryEnv reports whether the namespace is seen in all envs.
func (r Reach) EveryEnv() bool { return r.env == model.BaseEnv || r.env == DefaultEnv }

// Meets reports whether any app and env that a pattern Covers can see the namespace.
func (r Reach) Meets(pattern model.Name) bool {
	return (r.meetsEnv(pattern.Env) && r.meetsApp(pattern.App)) ||
		slices.ContainsFunc(r.shadowed, func(name model.Name) bool { return Covers(pattern, name) })
}

// Covers reports whether a pattern fits a name, or the name is one of Apollo's for it: a namespace of the app, a cluster of the env.
func Covers(pattern, name model.Name) bool {
	return covers(pattern.App, name.App) && covers(pattern.Env, name.Env)
}

func covers(pattern, name string) bool {
	return model.Match(pattern, name) || model.Match(pattern+".*", name)
}

func (r Reach) meetsEnv(pattern string) bool {
	if r.EveryEnv() || covers(pattern, r.env) {
		return true
	}
	// The cluster prod.eu falls back on prod.
	for at, c := range pattern {
		if c == '.' && model.Match(pattern[:at], r.env) {
			return true
		}
	}
	return false
}

func (r Reach) meetsApp(pattern string) bool {
	_, stated := r.includes[pattern]
	if (r.Shared && !stated) || slices.ContainsFunc(r.Apps, func(app string) bool { return covers(pattern, app) }) {
		return true
	}
	// The namespace pay.db falls back on the public db, unless it has keys, as it does if it states its includes.
	// Which public namespaces pay.* reads, only its deployer knows.
	return !stated && slices.ContainsFunc(Publics(pattern), func(public string) bool {
		return public != "*" && slices.ContainsFunc(r.Apps, func(app string) bool { return model.Match(public, app) })
	})
}

// Publics returns the public namespaces of Apollo's that an app may be an override of: what follows each dot of its name.
func Publics(app string) (publics []string) {
	for at, c := range app {
		if c == '.' {
			publics = append(publics, app[at+1:])
		}
	}
	return publics
}
