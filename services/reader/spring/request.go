package spring

import (
	"path"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
)

const (
	// maxLayers bounds the layers of one request, before its apps' includes. It leaves one app room for 31 profiles.
	maxLayers = 64
	// maxListBytes bounds a list of names, which the reply repeats.
	maxListBytes = 1024
)

// ErrUnknownLabel is for a request that means a branch or a tag, of which Sluice has none.
var ErrUnknownLabel error = new(model.Say("no_label", "there is no such label; only the published configuration is served, "+
	"so remove spring.cloud.config.label or set it to main"))

// Form is a way to write the reply. Its value is the Content-Type.
type Form string

// The first three list the layers apart, and the rest merge them into one file.
const (
	Environment   Form = "application/json"
	EnvironmentV1 Form = "application/vnd.spring-cloud.config-server.v1+json"
	EnvironmentV2 Form = "application/vnd.spring-cloud.config-server.v2+json"
	Properties    Form = "text/plain; charset=utf-8"
	YAML          Form = "application/yaml"
	JSON          Form = "application/json; charset=utf-8"
	// PlainFile is one of the whole files.
	PlainFile Form = "text/plain"
)

var formsByExtension = map[string]Form{".properties": Properties, ".yml": YAML, ".yaml": YAML, ".json": JSON}

// IsFile reports whether the form merges the layers.
func (f Form) IsFile() bool { return f == Properties || f == YAML || f == JSON || f == PlainFile }

// Request is what a client asked for. Its names are spelt as the client spelt them.
type Request struct {
	Apps, Profiles []string
	Label          string
	// File is the path of a PlainFile.
	File string
	Form Form
}

// Parse reads the segments of a path below the protocol's root, and the Accept header.
func Parse(segments []string, accept string) (Request, error) {
	var r Request
	var apps, profiles string
	last := segments[len(segments)-1]
	extension := path.Ext(last)
	// An app's name is likelier to hold a hyphen than a profile's, and Spring's server also cuts at the last.
	hyphen := strings.LastIndex(last, "-")
	switch form := formsByExtension[extension]; {
	case form != "" && hyphen >= 0 && len(segments) <= 2:
		apps, profiles = last[:hyphen], strings.TrimSuffix(last[hyphen+1:], extension)
		r.Label = strings.Join(segments[:len(segments)-1], "")
		r.Form = form
	case len(segments) > 3:
		apps, profiles, r.Label = segments[0], segments[1], segments[2]
		r.File, r.Form = strings.Join(segments[3:], "/"), PlainFile
	case len(segments) >= 2:
		apps, profiles = segments[0], segments[1]
		r.Label = strings.Join(segments[2:], "/")
		r.Form = negotiate(accept)
	default:
		return r, model.RefuseField("path", "bad_spring_path",
			"must be APP/PROFILES, or APP-PROFILES with .yml, .yaml, .properties or .json")
	}
	// A client that names the default branch wants what is current.
	if r.Label != "" && r.Label != "main" && r.Label != "master" {
		return r, ErrUnknownLabel
	}
	var err error
	if r.Apps, err = splitNames("app", apps); err != nil {
		return r, err
	}
	if r.Profiles, err = splitNames("profiles", profiles); err != nil {
		return r, err
	}
	if count := (len(r.Apps) + 1) * (len(r.Profiles) + 1); count > maxLayers {
		return r, model.RefuseField("profiles",
			"too_many_layers", "with these apps make {count} layers, and the limit is {limit}; name fewer",
			"count", count, "limit", maxLayers)
	}
	return r, nil
}

func negotiate(accept string) Form {
	for _, form := range []Form{EnvironmentV2, EnvironmentV1} {
		if strings.Contains(accept, string(form)) {
			return form
		}
	}
	return Environment
}

func splitNames(field, list string) ([]string, error) {
	if len(list) > maxListBytes {
		return nil, model.RefuseField(field, "too_many_bytes", "must be at most {limit} bytes", "limit", maxListBytes)
	}
	names := strings.Split(list, ",")
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	if slices.Contains(names, "") {
		return nil, model.RefuseField(field, "bad_names", "must be names separated by commas, with none empty")
	}
	return names, nil
}

// OwnApps returns the canonical apps whose configuration it is. The shared app counts only if it is alone.
func (r Request) OwnApps() []string {
	var apps []string
	for _, app := range r.Apps {
		app = model.Canonical(app)
		if app != model.SharedApp && !slices.Contains(apps, app) {
			apps = append(apps, app)
		}
	}
	if len(apps) == 0 {
		return []string{model.SharedApp}
	}
	return apps
}

// Envs returns the profiles as envs.
func (r Request) Envs() []string {
	envs := make([]string, len(r.Profiles))
	for i, profile := range r.Profiles {
		envs[i] = model.Canonical(profile)
	}
	return envs
}

// Preliminary reports whether this may be the request that Spring's client makes before it knows its profiles.
// If that one is refused, the application does not start.
func (r Request) Preliminary() bool {
	return !r.Form.IsFile() && slices.Equal(r.Profiles, []string{layers.DefaultEnv})
}

// Stack returns what the request asks for.
func (r Request) Stack() layers.Stack { return layers.Stack{Apps: r.OwnApps(), Envs: r.Envs()} }

// Spellings returns the names that the application may have on the Bus, or nil if that is just its one app's.
func (r Request) Spellings() []string {
	names := slices.DeleteFunc(slices.Clone(r.Apps), func(app string) bool {
		return model.Canonical(app) == model.SharedApp || len(app) > model.MaxAppBytes
	})
	if len(names) == 0 || (len(names) == 1 && names[0] == model.Canonical(names[0])) {
		return nil
	}
	return names
}
