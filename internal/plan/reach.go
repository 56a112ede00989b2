package plan

import (
	"slices"

	"github.com/sluice/sluice/internal/model"
)

// maxReachWarnings is how many shared layers a preview speaks of.
const maxReachWarnings = 10

// ChangedSharedLayers returns the namespaces of the shared app in which the table writes. Call it after Compare.
func (t *Table) ChangedSharedLayers() (layers []model.Name) {
	for _, g := range t.sortedGroups() {
		if g.Namespace.App == model.SharedApp && slices.ContainsFunc(g.Rows, func(r Row) bool { return r.Outcome.Writes() }) {
			layers = append(layers, g.Namespace.Name)
		}
	}
	return layers
}

// WarnOfReach says how many apps each of some shared layers reaches, among the published namespaces and the table's own.
func (t *Table) WarnOfReach(layers, published []model.Name) {
	names := slices.Clone(published)
	for name := range t.groups {
		names = append(names, name)
	}
	for _, layer := range layers[:min(len(layers), maxReachWarnings)] {
		apps := map[string]bool{}
		for _, name := range names {
			// An app that has a base can run in any env.
			if name.App != model.SharedApp && (layer.Env == model.BaseEnv || name.Env == model.BaseEnv || name.Env == layer.Env) {
				apps[name.App] = true
			}
		}
		if len(apps) == 1 {
			t.Warn("shared_layer.one", "{layer} is a shared layer, which reaches 1 app", "layer", layer)
		} else {
			t.Warn("shared_layer", "{layer} is a shared layer, which reaches {count} apps", "layer", layer, "count", len(apps))
		}
	}
}
