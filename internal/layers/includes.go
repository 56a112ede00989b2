package layers

import (
	"strings"

	"github.com/sluice/sluice/internal/model"
)

// IncludeKey, in an app's base, lists the apps whose layers lie under the app's own. It is never delivered.
const IncludeKey = "sluice.include"

// MaxIncludes is how many apps one list may name.
const MaxIncludes = 16

// Includes has the list of each app that states one. A later app in a list wins.
type Includes map[string][]string

// BaseOf returns the namespace that holds an app's IncludeKey.
func BaseOf(app string) model.Name { return model.Name{App: app, Env: model.BaseEnv} }

// ParseIncludes returns the apps that a value of IncludeKey names. If they are too many, it returns one more than MaxIncludes.
func ParseIncludes(value string) (apps []string) {
	for name := range strings.SplitSeq(value, ",") {
		if app := model.Canonical(name); app != "" && len(apps) <= MaxIncludes {
			apps = append(apps, app)
		}
	}
	return apps
}

// Set records what an app states, given the newest version of its IncludeKey, which may be nil.
func (in Includes) Set(app string, item *model.Item) {
	if item == nil || item.Deleted || item.Secret || app == model.SharedApp {
		delete(in, app)
		return
	}
	in[app] = ParseIncludes(item.Value)
}
