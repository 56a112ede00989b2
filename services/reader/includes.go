package reader

import (
	"context"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
)

// Which layers a read has depends on its apps' includes, and those are in one of the layers. So a read takes the includes
// that this process last saw, and reads the counters of the layers that they give. If an app's base turns out to be at
// another revision, and that states other includes, it looks again. Either way, one statement has read all of its layers.

// inclusion is what one revision of an app's base includes.
type inclusion struct {
	revision int64
	era      uint64
	// item is its layers.IncludeKey, or nil.
	item *model.PublishedItem
}

// Sight is one stack's part of a view.
type Sight struct {
	layers.Stack
	// Namespaces are its candidates.
	Namespaces []model.Namespace
	// IncludedAt is when its includes were last set, or zero if it states none.
	IncludedAt time.Time
}

// FromChosen returns, of a sight of choices, the one that is read and those that could still replace it. Only the first may exist.
func (s Sight) FromChosen() []model.Namespace {
	exists := func(name model.Name) bool { return s.Namespaces[slices.Index(s.Choices, name)].Exists() }
	return s.Namespaces[len(s.Choices)-len(s.Stack.FromChosen(exists)):]
}

// survey is the layers of some stacks, by the includes that their apps are thought to have.
type survey struct {
	stacks   []layers.Stack
	known    map[string]inclusion
	includes layers.Includes
	// names are the candidates of one stack after another, and ends says where those of each stop.
	names []model.Name
	ends  []int
}

func (s *Service) newSurvey(stacks []layers.Stack) *survey {
	u := &survey{stacks: stacks, known: map[string]inclusion{}, includes: layers.Includes{}}
	for _, stack := range stacks {
		for _, app := range stack.Includers() {
			last, _ := s.inclusions.Get(app)
			u.set(app, last)
		}
	}
	u.layOut()
	return u
}

func (u *survey) set(app string, in inclusion) {
	u.known[app] = in
	if in.item == nil {
		u.includes.Set(app, nil)
	} else {
		u.includes.Set(app, &in.item.Item)
	}
}

func (u *survey) layOut() {
	u.names, u.ends = nil, nil
	for _, stack := range u.stacks {
		u.names = append(u.names, stack.Candidates(u.includes)...)
		u.ends = append(u.ends, len(u.names))
	}
}

// sights cuts a reading of the survey's names by stack.
func (u *survey) sights(found []model.Namespace) []Sight {
	sights, first := make([]Sight, len(u.stacks)), 0
	for i, stack := range u.stacks {
		sights[i], first = Sight{Stack: stack, Namespaces: found[first:u.ends[i]]}, u.ends[i]
		for _, app := range stack.Includers() {
			if item := u.known[app].item; item != nil && item.CreatedAt.After(sights[i].IncludedAt) {
				sights[i].IncludedAt = item.CreatedAt
			}
		}
	}
	return sights
}

// outdates reports whether a namespace is the base of one of the survey's apps, at another revision than is known.
func (u *survey) outdates(ns model.Namespace) bool {
	known, matters := u.known[ns.App]
	return matters && ns.Env == model.BaseEnv && ns.Revision != known.revision
}

// lookThrough is look for the layers of some stacks. looking, unless it is nil, is told their names before each wait.
func (s *Service) lookThrough(
	ctx context.Context, c Caller, stacks []layers.Stack, wait time.Duration, looking func([]model.Name), moved func([]Sight) bool,
) (*View, error) {
	u, deadline := s.newSurvey(stacks), time.Now().Add(wait)
	for ; ; wait = time.Until(deadline) {
		if looking != nil {
			looking(u.names)
		}
		v, err := s.glance(ctx, c, u.names, wait, func(found []model.Namespace) bool {
			return slices.ContainsFunc(found, u.outdates) || moved(u.sights(found))
		})
		if err != nil {
			return nil, err
		}
		v.survey = u
		right, err := v.confirm(ctx, wait > 0, moved)
		if right {
			v.rememberIfAny()
			return v, nil
		}
		v.Close()
		if err != nil {
			return nil, err
		}
	}
}

// confirm brings the view's survey up to date. It returns false if the view is not of the right layers, or if only a
// base has moved, of which a caller that waits need not hear. A stale view was confirmed when it was first served.
func (v *View) confirm(ctx context.Context, waits bool, moved func([]Sight) bool) (right bool, err error) {
	u := v.survey
	if v.Stale {
		return true, nil
	}
	learnt := map[string]inclusion{}
	for _, ns := range v.Namespaces {
		known := u.known[ns.App]
		ofAnotherEra := ns.Env == model.BaseEnv && known.revision > 0 && known.era != v.lease.Era
		if !u.outdates(ns) && !ofAnotherEra {
			continue
		}
		if learnt[ns.App], err = v.inclusionAt(ctx, ns); err != nil {
			err = v.fallBack(err)
			return err == nil, err
		}
	}
	if len(learnt) == 0 {
		return true, nil
	}
	for app, in := range learnt {
		u.set(app, in)
	}
	before := u.names
	u.layOut()
	return slices.Equal(before, u.names) && (!waits || moved(u.sights(v.Namespaces))), nil
}

func (v *View) inclusionAt(ctx context.Context, base model.Namespace) (in inclusion, err error) {
	last, _ := v.service.inclusions.Get(base.App)
	if last.revision == base.Revision && last.era == v.lease.Era {
		return last, nil
	}
	in = inclusion{revision: base.Revision, era: v.lease.Era}
	if base.Revision > 0 {
		layer, err := v.lease.Load(ctx, base)
		if err != nil {
			return in, err
		}
		if in.item, err = layer.Lookup(ctx, layers.IncludeKey); err != nil {
			return in, err
		}
	}
	if in.era > last.era || in.revision > last.revision {
		v.service.inclusions.Add(base.App, in)
	}
	return in, nil
}

// Sights returns the view's namespaces by stack.
func (v *View) Sights() []Sight { return v.survey.sights(v.Namespaces) }

// Includes returns the apps that an app of the view includes, if it states any.
func (v *View) Includes(app string) []string { return v.survey.includes[app] }

// InEffect returns a sight's namespaces without those that have been replaced, as Apollo's clusters replace the default.
func (v *View) InEffect(ctx context.Context, sight Sight) (inEffect []model.Namespace, err error) {
	if sight.Choices != nil {
		return sight.FromChosen(), nil
	}
	if sight.Clusters == nil && sight.Public == "" {
		return sight.Namespaces, nil
	}
	names := sight.Layers(v.survey.includes, func(name model.Name) (hasKeys bool) {
		at := slices.IndexFunc(sight.Namespaces, func(ns model.Namespace) bool { return ns.Name == name && ns.Exists() })
		if at < 0 || err != nil {
			return false
		}
		var layer *Snapshot
		if layer, err = v.loadOne(ctx, sight.Namespaces[at]); err == nil {
			err = layer.Items(ctx, "", func(*model.PublishedItem) bool { hasKeys = true; return false })
		}
		return hasKeys
	})
	replaced := func(ns model.Namespace) bool { return !slices.Contains(names, ns.Name) }
	return slices.DeleteFunc(slices.Clone(sight.Namespaces), replaced), err
}
