package spring

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sluice/sluice/internal/input/bundle/reading"
	"github.com/sluice/sluice/internal/input/flat"
	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

// source is a document as it applies under one profile, or under all.
type source struct {
	document
	// app and profile are Spring's. The profile is empty if the source always applies.
	app, profile string
	// named is true if the profile is in the file's name.
	named bool
	// number is the document's place in the input, which all of its sources share.
	number int
	layer  model.Name
	// fault fails every key of the source.
	fault *model.Fault
	// overridden are the properties that Spring never takes from this source.
	overridden map[string]bool
}

func (s *source) at(entry flat.Entry) string { return fmt.Sprintf("%s:%d", s.file.Path, entry.Line) }

// defaultProfile is the one that Spring's client asks for first, whichever it then asks for.
const defaultProfile = "default"

// needsProfile is true of a source that applies only once a profile is active. The client
// puts all of those above the others, wherever the server's answer has them.
func (s *source) needsProfile() bool { return s.profile != "" && s.profile != defaultProfile }

// compare orders two sources that apply together as Spring's client does. The later one wins.
func (s *source) compare(other *source) int {
	return cmp.Or(
		falseFirst(s.needsProfile(), other.needsProfile()),
		falseFirst(s.file.Place != "", other.file.Place != ""),
		falseFirst(s.named, other.named),
		falseFirst(s.app != model.SharedApp, other.app != model.SharedApp),
		cmp.Compare(slices.Index(endings, s.file.Ending), slices.Index(endings, other.file.Ending)),
		cmp.Compare(s.number, other.number),
	)
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// stack returns the sources that the import wants, in Spring's order. split gives a file's app and profile, and place a source's layer.
func stack(
	documents []document, split func(*File) (app, profile string), place func(*source) (layer model.Name, wanted bool), r *reading.Reading,
) (sources []*source, err error) {
	layers := map[*File][]string{}
	keys := 0
	for number, d := range documents {
		app, profile := split(d.file)
		for _, s := range sourcesOf(d, app, profile) {
			// A long list of profiles multiplies a document.
			keys += len(d.entries)
			if keys > model.MaxRows {
				return nil, sheet.Limits{Rows: model.MaxRows}.TooManyRows()
			}
			if err := r.Hold(len(d.entries) * settingCost); err != nil {
				return nil, err
			}
			layer, wanted := place(s)
			s.number, s.layer = number, layer
			if !wanted {
				r.List(reading.SkippedElsewhere, "%s (%s)", d.file.Path, s.layer)
				continue
			}
			sources = append(sources, s)
			if s.fault == nil {
				layers[d.file] = append(layers[d.file], s.layer.String())
			}
		}
	}
	for _, d := range documents {
		if to := layers[d.file]; to != nil {
			slices.Sort(to)
			r.Map(d.file.Path, slices.Compact(to)...)
			delete(layers, d.file)
		}
	}
	slices.SortStableFunc(sources, (*source).compare)
	return sources, nil
}

// layerOf returns the namespace of Spring's app and profile. The import's app takes in the shared files, and its env the documents
// for all profiles. It renames the app of a file that came alone.
func layerOf(app, profile string, alone bool, opts reading.Options) model.Name {
	layer := model.Name{App: app, Env: cmp.Or(profile, opts.Env, model.BaseEnv)}
	if opts.App != "" && (alone || app == model.SharedApp) {
		layer.App = opts.App
	}
	return layer
}

// sourcesOf returns a document once for each profile under which it applies.
func sourcesOf(d document, app, fileProfile string) (sources []*source) {
	profiles, condition := d.profiles, d.condition
	if fileProfile != "" && len(profiles) > 0 && !slices.Contains(profiles, fileProfile) {
		condition = model.Say("condition.both", "when the profiles {first} and {second} are both active",
			"first", model.Quote(fileProfile, 64), "second", model.Quote(profiles[0], 64))
	}
	if fileProfile != "" || len(profiles) == 0 || condition.Text != "" {
		profiles = []string{fileProfile}
	}
	for _, profile := range profiles {
		s := &source{document: d, app: app, profile: profile, named: fileProfile != ""}
		switch {
		case condition.Text != "":
			s.fault = new(model.Say("profile_expression", "the key applies only {condition}, which layers cannot express; "+
				"list the profiles that it is for, or move it to their files", "condition", condition).In(""))
		case profile == model.BaseEnv:
			s.fault = &model.Fault{Code: "profile_base", Message: "the key is for the profile base, but the env base applies " +
				"to every env; rename the profile, or move the key to the file for all profiles"}
		}
		sources = append(sources, s)
	}
	return sources
}
