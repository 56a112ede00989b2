package spring

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/input/bundle/reading"
	"github.com/sluice/sluice/internal/input/flat"
	"github.com/sluice/sluice/internal/model"
)

// settingCost is about what it takes to index one key of one source.
const settingCost = 200

// setting is where a source first sets a property.
type setting struct {
	*source
	entry *flat.Entry
}

func (s setting) where() string { return s.at(*s.entry) }

// onlyByDefault is true of a document that Spring drops once a profile is active. The layer default is read even then.
func (s setting) onlyByDefault() bool { return s.profile == defaultProfile && !s.named }

// settle marks what Spring would never use, and warns where the layers would choose otherwise than Spring.
// Unless they are layered, each namespace is read by itself, so only its own sources override one another.
func settle(ctx context.Context, sources []*source, layered bool, r *reading.Reading) error {
	var properties []string
	settings := map[string][]setting{}
	for _, s := range sources {
		if s.fault != nil {
			continue
		}
		for i := range s.entries {
			property := propertyOf(s.entries[i].Key)
			earlier := settings[property]
			if len(earlier) == 0 {
				properties = append(properties, property)
			}
			if len(earlier) == 0 || earlier[len(earlier)-1].source != s {
				settings[property] = append(earlier, setting{s, &s.entries[i]})
			}
		}
	}
	spellings := map[spelling]setting{}
	for _, property := range properties {
		if err := ctx.Err(); err != nil {
			return err
		}
		kept, err := dropOverridden(property, settings[property], layered, r)
		if err != nil {
			return err
		}
		warnOfSpellings(property, kept, spellings, r)
		if !layered {
			continue
		}
		if slices.ContainsFunc(settings[property], setting.onlyByDefault) {
			r.List(reading.OnlyByDefault, "%s", property)
		}
		warnOfPrecedence(property, kept, r)
		warnOfProfileOrder(property, kept, r)
	}
	return nil
}

// dropOverridden leaves out a setting if a later one applies wherever it does, and the layers would not see to that.
// It returns the others, of which each layer has at most one, latest first.
func dropOverridden(property string, settings []setting, layered bool, r *reading.Reading) (kept []setting, err error) {
	if len(settings) == 1 {
		return settings, nil
	}
	later := map[model.Name]setting{}
	for i := len(settings) - 1; i >= 0; i-- {
		s := settings[i]
		winner, overridden := later[s.layer]
		if layered {
			winner, overridden = findIn(later, s.layer)
		}
		if !overridden {
			later[s.layer] = s
			kept = append(kept, s)
			continue
		}
		if s.file.Place != "" && s.file.Place != winner.file.Place && s.layer == winner.layer {
			return nil, model.RefuseInput("places_collide",
				"the key {key} of {layer} is also set at {place}, and nothing says which folder or group wins; keep one of them, "+
					"import them apart, or list the folders in --profiles if they are envs",
				"key", model.Quote(property, 255), "layer",
				model.Cut(s.layer, 100), "place", model.Cut(winner.where(), 300)).At(s.file.Path, s.entry.Line)
		}
		if s.overridden == nil {
			s.overridden = map[string]bool{}
		}
		s.overridden[property] = true
		r.List(reading.Overridden, "%s (%s < %s)", property, s.where(), winner.where())
	}
	return kept, nil
}

// findIn returns a setting in a layer, or in one beneath it that is read whenever it is.
func findIn(settings map[model.Name]setting, layer model.Name) (found setting, ok bool) {
	for _, env := range []string{layer.Env, model.BaseEnv} {
		for _, app := range []string{layer.App, model.SharedApp} {
			if found, ok := settings[model.Name{App: app, Env: env}]; ok {
				return found, true
			}
		}
	}
	return setting{}, false
}

// warnOfPrecedence finds the one pair that Spring and the layers can order differently under a single profile:
// an app's own default, and a shared document for the profile default.
func warnOfPrecedence(property string, kept []setting, r *reading.Reading) {
	if len(kept) < 2 {
		return
	}
	isSet := map[model.Name]bool{}
	var defaults []setting
	for _, s := range kept {
		isSet[s.layer] = true
		if s.layer.App != model.SharedApp && s.layer.Env == model.BaseEnv {
			defaults = append(defaults, s)
		}
		if s.layer.App != model.SharedApp || s.layer.Env == model.BaseEnv {
			continue
		}
		for _, own := range defaults {
			if !isSet[model.Name{App: own.layer.App, Env: s.layer.Env}] {
				r.List(reading.Precedence, "%s (%s > %s)", property, own.where(), s.where())
				return
			}
		}
	}
}

// warnOfProfileOrder finds two profiles that set a property, where the order in which an application lists them
// does not decide between them in Spring. It does only for two files that are named after their profiles.
func warnOfProfileOrder(property string, kept []setting, r *reading.Reading) {
	if len(kept) < 2 {
		return
	}
	// Two later settings with different envs stand for all of an app's, which keeps this linear.
	const anyApp = ""
	later := map[string][]setting{}
	for _, s := range kept {
		if s.layer.Env == model.BaseEnv {
			continue
		}
		rivals := slices.Concat(later[s.layer.App], later[model.SharedApp])
		if s.layer.App == model.SharedApp {
			rivals = later[anyApp]
		}
		for _, rival := range rivals {
			byRequest := s.named && s.file.Place == rival.file.Place
			if rival.layer.Env != s.layer.Env && rival.number != s.number && !byRequest {
				r.List(reading.ProfileOrder, "%s", property)
				return
			}
		}
		for _, app := range []string{s.layer.App, anyApp} {
			if known := later[app]; len(known) == 0 || (len(known) == 1 && known[0].layer.Env != s.layer.Env) {
				later[app] = append(known, s)
			}
		}
	}
}

// spelling is a property of a layer as Spring binds it, whatever its case, hyphens and underscores.
type spelling struct {
	layer    model.Name
	property string
}

var relax = strings.NewReplacer("-", "", "_", "")

// warnOfSpellings finds pool-size and poolSize from two documents. Spring ordered them, but one layer cannot.
func warnOfSpellings(property string, kept []setting, seen map[spelling]setting, r *reading.Reading) {
	relaxed := relax.Replace(strings.ToLower(property))
	for _, s := range kept {
		key := spelling{s.layer, relaxed}
		if other, ok := seen[key]; ok && other.source != s.source {
			r.List(reading.Spellings, "%s (%s) = %s (%s)", property, s.where(), propertyOf(other.entry.Key), other.where())
		}
		seen[key] = s
	}
}
