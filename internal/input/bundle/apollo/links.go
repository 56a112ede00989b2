package apollo

import (
	"maps"
	"slices"

	"github.com/sluice/sluice/internal/input/bundle/reading"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
)

// links finds the namespaces that override a public one, which lies under them only if they include it.
type links struct {
	// filled has the apps that have been given keys, and overrides those of them that are linked.
	filled    map[string]bool
	overrides map[string]override
}

type override struct{ public, file string }

// isLinked reports whether a namespace is an app's override of another's public one.
func (o owners) isLinked(n namespace) bool {
	_, owns := o.public[namespace{app: n.app, name: n.name}]
	return o.publicNames[n.name] && !owns
}

// emit yields each include, or warns of one that is not this import's to write.
func (l links) emit(r *reading.Reading) error {
	for _, app := range slices.Sorted(maps.Keys(l.overrides)) {
		o, base := l.overrides[app], layers.BaseOf(app)
		origin := model.Origin{Sheet: o.file, Line: 1}
		include := &model.Change{Origin: origin, Name: base, Key: layers.IncludeKey, Value: model.Some(o.public)}
		if !r.Wants(base) || !l.filled[o.public] {
			r.List(reading.ApolloLinked, "%s = %s", base, o.public)
		} else if err := r.Emit(include); err != nil {
			return err
		}
	}
	return nil
}
