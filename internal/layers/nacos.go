package layers

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/model"
)

// NacosTypeKey says, in a namespace of keys, that it stands for a data id with no ending, and is yaml or properties.
// It is never delivered.
const NacosTypeKey = "sluice.nacos-type"

// DefaultGroup is the group of a client of Nacos's that names none.
const DefaultGroup = "default_group"

// maxProfileParts bounds the hyphens at which a data id may end in a profile, as billing-blue-green.yaml does.
const maxProfileParts = 3

// DataID is what Nacos calls one document. Both the import and the reader name its namespace through it.
type DataID struct {
	// Env is that of its Nacos namespace.
	Env, Group string
	// Stem is the data id, less any ending that gives its Type: yaml or properties.
	Stem, Type string
}

var typesByEnding = map[string]string{".yaml": "yaml", ".yml": "yaml", ".properties": "properties"}

// DataIDOf takes Nacos's names as they are written.
func DataIDOf(namespaceID, group, dataID string) DataID {
	d := DataID{Env: model.Canonical(namespaceID), Group: cmp.Or(model.Canonical(group), DefaultGroup), Stem: model.Canonical(dataID)}
	if d.Env == "" || d.Env == "public" {
		d.Env = model.BaseEnv
	}
	if ending := path.Ext(d.Stem); typesByEnding[ending] != "" && ending != d.Stem {
		d.Stem, d.Type = strings.TrimSuffix(d.Stem, ending), typesByEnding[ending]
	}
	return d
}

// Name returns the data id's namespace if its stem is an app and a profile, which may be empty. byGroup keeps it apart
// from another group's data id of that name.
func (d DataID) Name(app, profile string, byGroup bool) model.Name {
	name := model.Name{App: app, Env: d.Env}
	if byGroup && d.Group != DefaultGroup {
		name.App += "." + d.Group
	}
	switch {
	case profile == "" || profile == d.Env:
	case d.Env == model.BaseEnv:
		name.Env = profile
	default:
		name.Env += "." + profile
	}
	return name
}

// Stack returns what a read of the data id sees: one namespace by itself, since Nacos's clients do their own layering.
// The group's own comes before any other, and then the longest name of an app.
func (d DataID) Stack() Stack {
	s := Of(d.Stem, d.Env)
	for _, byGroup := range slices.Compact([]bool{d.Group != DefaultGroup, false}) {
		s.Choices = append(s.Choices, d.Name(d.Stem, "", byGroup))
		for app, parts := d.Stem, 0; parts < maxProfileParts && strings.LastIndex(app, "-") > 0; parts++ {
			app = app[:strings.LastIndex(app, "-")]
			if profile := d.Stem[len(app)+1:]; profile != "" && profile != model.BaseEnv {
				s.Choices = append(s.Choices, d.Name(app, profile, byGroup))
			}
		}
	}
	slices.Reverse(s.Choices)
	return s
}

// shadowed returns the namespaces that a data id would mean if one of its choices did not exist: billing/prod, for billing-prod/base.
func shadowed(name model.Name) []model.Name {
	choices := DataID{Env: name.Env, Group: DefaultGroup, Stem: name.App}.Stack().Choices
	// What lies in an env of its own is all but never there, and would tie order-service/prod to order/prod.
	return slices.DeleteFunc(choices[:len(choices)-1], func(choice model.Name) bool { return strings.HasPrefix(choice.Env, name.Env+".") })
}
