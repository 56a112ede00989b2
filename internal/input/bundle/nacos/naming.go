package nacos

import (
	"path"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/input/bundle/archive"
	"github.com/sluice/sluice/internal/input/bundle/reading"
	"github.com/sluice/sluice/internal/input/bundle/spring"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
)

// naming puts each data id of an export where its clients will look for it.
type naming struct {
	configs spring.Apart
	r       *reading.Reading
	// groups has the groups whose data ids would go to each namespace, if groups did not count.
	groups map[model.Name]map[string]bool
	// alone is true if the export has one data id of keys.
	alone bool
}

func newNaming(e export, configs spring.Apart, r *reading.Reading) naming {
	n := naming{configs: configs, r: r, groups: map[model.Name]map[string]bool{}, alone: len(e.configs) == 1}
	note := func(id layers.DataID, app, profile string) {
		name := id.Name(app, profile, false)
		if n.groups[name] == nil {
			n.groups[name] = map[string]bool{}
		}
		n.groups[name][id.Group] = true
	}
	for _, f := range e.configs {
		app, profile := configs.Split(f.Stem)
		note(n.idOf(f.Path), app, profile)
	}
	for _, f := range e.whole {
		id := n.idOf(f.Path)
		note(id, id.Stem, "")
	}
	return n
}

func (n naming) idOf(file string) layers.DataID {
	return layers.DataIDOf(n.r.Env, path.Base(path.Dir(file)), path.Base(file))
}

// choose returns the namespace of a data id that is an app and a profile, unless its clients would find another first.
func (n naming) choose(id layers.DataID, app, profile string) model.Name {
	name := id.Name(app, profile, len(n.groups[id.Name(app, profile, false)]) > 1)
	read := id.Stack()
	if !slices.Contains(read.Choices, name) { // its profile has too many hyphens
		name = id.Name(id.Stem, "", name.App != app)
	}
	return read.FromChosen(func(choice model.Name) bool { return choice == name || n.configs.Exists(choice) })[0]
}

// ofConfig places the keys of a data id or, given a profile, of its document for that profile.
func (n naming) ofConfig(f *spring.File, documentProfile string) (name model.Name, wanted bool) {
	id := n.idOf(f.Path)
	app, profile := n.configs.Split(f.Stem)
	name = n.choose(id, app, profile)
	if documentProfile != "" && documentProfile != id.Env {
		name = id.Name(name.App, documentProfile, false)
		n.r.List(reading.NacosProfiles, "%s-%s%s", f.Stem, documentProfile, f.Ending)
	}
	if n.r.App != "" && (n.alone || app == model.SharedApp) {
		name.App = n.r.App
	}
	return name, n.wants(name)
}

func (n naming) ofWhole(f archive.File) (name model.Name, wanted bool) {
	id := n.idOf(f.Path)
	name = n.choose(id, id.Stem, "")
	return name, n.wants(name)
}

// wants takes a profile's env within the import's for that env.
func (n naming) wants(name model.Name) bool {
	if strings.HasPrefix(name.Env, n.r.Env+".") {
		name.Env = n.r.Env
	}
	return n.r.Wants(name)
}
