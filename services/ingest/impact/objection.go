package impact

import (
	"context"
	"maps"
	"slices"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/followers"
)

// Judge looks at plans in the light of what is published.
type Judge struct {
	Store      *store.Store
	Principals *auth.Directory
}

// Objection says why a plan should not be published unless it is forced. It is empty if there is no reason.
func (j Judge) Objection(ctx context.Context, f *Footprint) (objection model.Message, err error) {
	if f.Empty() {
		return objection, nil
	}
	if objection, err = j.unknownInclude(ctx, f); objection.Text != "" || err != nil {
		return objection, err
	}
	all, err := followers.Recent(ctx, j.Store)
	if err != nil || (len(all) == 0 && !f.retiresAny()) {
		return objection, err
	}
	c := &cutOff{Judge: j, footprint: f, states: map[model.Name]state{}}
	if c.before, err = j.Store.Includes(ctx); err != nil {
		return objection, err
	}
	c.after = f.includesAfter(c.before)
	if f.retiresAny() {
		if objection, err = c.byRetiring(ctx, all); objection.Text != "" || err != nil {
			return objection, err
		}
	}
	return c.byGrants(ctx, all)
}

// unknownInclude objects to an include of an app that does not exist, which is most likely misspelt.
func (j Judge) unknownInclude(ctx context.Context, f *Footprint) (model.Message, error) {
	known := map[string]bool{model.SharedApp: true}
	for name := range f.namespaces {
		known[name.App] = true
	}
	for _, includer := range slices.Sorted(maps.Keys(f.includes)) {
		for _, app := range layers.ParseIncludes(f.includes[includer].Value) {
			if known[app] {
				continue
			}
			exists, err := j.Store.HasApp(ctx, app)
			if !exists {
				return model.Say("unknown_include",
					"{includer} would include {app}, which has no namespace; check its spelling, or import it first",
					"includer", includer, "app", model.Quote(app, 80)), err
			}
			known[app] = true
		}
	}
	return model.Message{}, nil
}
