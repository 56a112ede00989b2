package spring

import (
	"cmp"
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
	listed     map[string]bool
	useFolders bool
}

func newNaming(files []File, documents []document, useFolders bool, opts reading.Options) *naming {
	n := &naming{
		apps: map[string]bool{model.SharedApp: true, opts.App: true}, stems: map[string]bool{},
		listed: map[string]bool{opts.Env: true}, useFolders: useFolders,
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
	n.learn()
	return n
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
		if _, profile := n.split(stem); profile != "" {
			n.profiles[profile] = true
		} else {
			n.apps[stem] = true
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
	if !n.useFolders || f.Place == "" {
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

// sharedFolders are the usual names of folders that belong to no app.
var sharedFolders = []string{"config", "configs", "common", "shared", "global", "src", "main", "resources"}
