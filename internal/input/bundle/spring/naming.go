package spring

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/input/bundle/reading"
	"github.com/sluice/sluice/internal/model"
)

// naming splits the names of files into apps and profiles. Spring never has to, since a request gives it both.
type naming struct {
	apps, profiles map[string]bool
	stems          map[string]bool
	// listed are the profiles that the person named. Only they make a folder an env.
	listed map[string]bool
	// stored is what reading.Options.Known gives. storedApps and storedEnvs are those that are not retired.
	stored                 map[model.Name]bool
	storedApps, storedEnvs map[string]bool
}

// usualEnvs end a file's name as a profile, even if nothing else says that they are one.
var usualEnvs = []string{"dev", "test", "sit", "uat", "qa", "staging", "pre", "prod", "pro", "local"}

func newNaming(ctx context.Context, files []File, documents []document, opts reading.Options) (n *naming, err error) {
	n = &naming{
		apps: map[string]bool{model.SharedApp: true, opts.App: true}, stems: map[string]bool{},
		listed: map[string]bool{opts.Env: true}, storedApps: map[string]bool{}, storedEnvs: map[string]bool{},
	}
	for _, profile := range opts.Profiles {
		n.listed[model.Canonical(profile)] = true
	}
	n.profiles = maps.Clone(n.listed)
	for _, d := range documents {
		for _, profile := range d.profiles {
			n.profiles[profile] = true
		}
	}
	for _, f := range files {
		n.stems[f.Stem] = true
		if profile, ok := strings.CutPrefix(f.Stem, model.SharedApp+"-"); ok {
			n.profiles[profile] = true
		}
	}
	if opts.Known != nil {
		n.stored, err = opts.Known(ctx)
	}
	for name, isLive := range n.stored {
		if isLive {
			n.storedApps[name.App], n.storedEnvs[name.Env] = true, true
		}
	}
	n.learn()
	return n, err
}

// learn finds the apps, and the profiles that only an app's own file shows to be one.
func (n *naming) learn() {
	stems := slices.SortedFunc(maps.Keys(n.stems), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	})
	// With order-service-prod.yml there, order-service.yml is an app's file even beside order.yml.
	for _, stem := range stems {
		if app, _, ok := n.cutKnownProfile(stem); ok {
			n.apps[app] = true
		}
	}
	for _, stem := range stems {
		if _, profile := n.splitByFiles(stem); profile != "" {
			n.profiles[profile] = true
		} else {
			app, _ := n.splitByEnding(stem)
			n.apps[app] = true
		}
	}
}

// cutKnownProfile cuts off the longest ending that is known to be a profile.
func (n *naming) cutKnownProfile(stem string) (app, profile string, ok bool) {
	for i := 1; i < len(stem)-1; i++ {
		if stem[i] == '-' && n.profiles[stem[i+1:]] {
			return stem[:i], stem[i+1:], true
		}
	}
	return "", "", false
}

func (n *naming) split(stem string) (app, profile string) {
	if app, profile = n.splitByFiles(stem); profile != "" {
		return app, profile
	}
	return n.splitByEnding(stem)
}

// splitByEnding cuts off a usual env or one that Sluice has, unless the whole name is known to be an app's.
func (n *naming) splitByEnding(stem string) (app, profile string) {
	for i := 1; i < len(stem)-1 && !n.apps[stem] && !n.storedApps[stem]; i++ {
		if env := stem[i+1:]; stem[i] == '-' && env != model.BaseEnv && (n.storedEnvs[env] || slices.Contains(usualEnvs, env)) {
			return stem[:i], env
		}
	}
	return stem, ""
}

// splitByFiles goes by the options and the other files.
func (n *naming) splitByFiles(stem string) (app, profile string) {
	if app, profile, ok := n.cutKnownProfile(stem); ok {
		return app, profile
	}
	if n.apps[stem] {
		return stem, ""
	}
	for i := len(stem) - 2; i > 0; i-- {
		if stem[i] == '-' && n.apps[stem[:i]] {
			return stem[:i], stem[i+1:]
		}
	}
	return stem, ""
}

// of returns a file's app and profile. Folders count as they do under the search paths {application} and {profile}.
func (n *naming) of(f *File) (app, profile string) {
	app, profile = n.split(f.Stem)
	if f.Place == "" {
		return app, profile
	}
	for folder := range strings.SplitSeq(path.Clean(model.Canonical(f.Place)), "/") {
		switch {
		case n.listed[folder]:
			profile = cmp.Or(profile, folder)
		case app == model.SharedApp && !slices.Contains(sharedFolders, folder):
			app = folder
		}
	}
	return app, profile
}

// ofWhole returns the app and the profile of a file that is kept whole, and what is left of its path.
func (n *naming) ofWhole(file string) (app, profile, key string) {
	for app, key = model.SharedApp, file; ; {
		folder, rest, inFolder := strings.Cut(key, "/")
		switch folder = model.Canonical(folder); {
		case !inFolder:
			return app, profile, key
		case n.listed[folder] && profile == "":
			profile = folder
		case slices.Contains(sharedFolders, folder):
		case app == model.SharedApp:
			app = folder
		default:
			return app, profile, key
		}
		key = rest
	}
}

// sharedFolders are the usual names of folders that belong to no app.
var sharedFolders = []string{"config", "configs", "common", "shared", "global", "src", "main", "resources"}
