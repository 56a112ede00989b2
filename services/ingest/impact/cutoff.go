package impact

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/followers"
	"github.com/sluice/sluice/internal/store/instances"
)

// mostNamed is how many principals an objection names.
const mostNamed = 10

// cutOff finds the followers that a plan would cut off.
type cutOff struct {
	Judge
	footprint     *Footprint
	before, after layers.Includes
	states        map[model.Name]state
	// err is the first failure to read a state, which makes all later answers worthless.
	err error
}

// byRetiring objects to the retirement of a namespace that is followed, as a layer or by itself.
func (c *cutOff) byRetiring(ctx context.Context, all []followers.Follower) (model.Message, error) {
	followed, principals := map[model.Name]bool{}, map[string]bool{}
	for _, f := range all {
		if !slices.ContainsFunc(f.Stack.Candidates(c.before), c.footprint.retires) {
			continue
		}
		for _, name := range c.layersOf(ctx, f.Stack, false) {
			if c.footprint.retires(name) && c.Principals.ByActor(f.Actor).Can(auth.Read, name.App, name.Env) {
				followed[name], principals[f.Actor.Name] = true, true
			}
		}
	}
	for name := range c.footprint.namespaces {
		if !c.footprint.retires(name) {
			continue
		}
		watching, err := instances.Principals(ctx, c.Store, name)
		c.err = cmp.Or(c.err, err)
		for _, principal := range watching {
			followed[name], principals[principal] = true, true
		}
	}
	if len(followed) == 0 {
		return model.Message{}, c.err
	}
	return model.Say("cuts_off.retirement", "{namespaces} would be retired while followed: {principals} read it within the last 30 days; "+
		"stop those applications first", "namespaces", sampleOf(slices.SortedFunc(maps.Keys(followed), model.Name.Compare)),
		"principals", sampleOf(slices.Sorted(maps.Keys(principals)))), c.err
}

func sampleOf[T any](all []T) model.Sample {
	sample := model.Sample{Most: mostNamed}
	for _, one := range all {
		sample.Add("%v", one)
	}
	return sample
}

// byGrants objects to a plan after which a follower that is served today would be refused.
func (c *cutOff) byGrants(ctx context.Context, all []followers.Follower) (model.Message, error) {
	var needs []model.Message
	refused := map[string]bool{}
	for _, f := range all {
		if refused[f.Actor.Name] || !slices.ContainsFunc(f.Stack.Candidates(c.after), c.footprint.touches) {
			continue
		}
		if grant, layer := c.newNeed(ctx, f); grant != "" {
			refused[f.Actor.Name] = true
			needs = append(needs, model.Say("cuts_off.need", "{who} needs {grant} on {layer}",
				"who", f.Actor.Name, "grant", grant, "layer", layer))
		}
	}
	if len(needs) == 0 {
		return model.Message{}, c.err
	}
	list := model.Join(", ", needs[:min(len(needs), mostNamed)]...)
	if len(needs) > mostNamed {
		list = model.Say("and_more", "{first} and {count} more", "first", list, "count", len(needs)-mostNamed)
	}
	return model.Say("cuts_off", "applications would be refused their configuration, since {needs}; have those grants given first",
		"needs", list), c.err
}

// newNeed returns a grant that a follower lacks, and needs only because of the plan.
func (c *cutOff) newNeed(ctx context.Context, f followers.Follower) (auth.Action, model.Name) {
	p := c.Principals.ByActor(f.Actor)
	if p.CanEverywhere(auth.Reveal) || !p.CanSomewhere(auth.Read) {
		return "", model.Name{}
	}
	before := c.layersOf(ctx, f.Stack, false)
	for _, name := range c.layersOf(ctx, f.Stack, true) {
		if !c.footprint.touches(name) && slices.Contains(before, name) {
			continue
		}
		if grant := c.lacks(ctx, p, name, true); grant != "" {
			if slices.ContainsFunc(before, func(name model.Name) bool { return c.lacks(ctx, p, name, false) != "" }) {
				break // it is refused already
			}
			return grant, name
		}
	}
	return "", model.Name{}
}

// lacks returns the grant that a principal needs to be served a layer, before or after the plan, or "" if it has it.
func (c *cutOff) lacks(ctx context.Context, p *auth.Principal, name model.Name, after bool) auth.Action {
	if p.Can(auth.Reveal, name.App, name.Env) {
		return ""
	}
	switch s := c.stateOf(ctx, name, after); {
	case s.hasSecret:
		return auth.Reveal
	case s.exists && !p.Can(auth.Read, name.App, name.Env):
		return auth.Read
	}
	return ""
}

func (c *cutOff) layersOf(ctx context.Context, stack layers.Stack, after bool) []model.Name {
	includes := c.before
	if after {
		includes = c.after
	}
	return stack.Layers(includes, func(name model.Name) bool { return c.stateOf(ctx, name, after).hasKeys })
}

// state is what decides whether a layer is served, and with which grant.
type state struct{ exists, hasKeys, hasSecret bool }

func (c *cutOff) stateOf(ctx context.Context, name model.Name, after bool) state {
	s, known := c.states[name]
	if !known && c.err == nil {
		s, c.err = c.readState(ctx, name)
		c.states[name] = s
	}
	switch m := c.footprint.namespaces[name]; {
	case after && m.retires:
		return state{exists: true}
	case after && (m.creates || m.addsSecret):
		return state{exists: true, hasKeys: true, hasSecret: s.hasSecret || m.addsSecret}
	}
	return s
}

func (j Judge) readState(ctx context.Context, name model.Name) (s state, err error) {
	ns, err := j.Store.Latest(ctx, name)
	if err != nil || ns.Revision == 0 {
		return s, err
	}
	s.exists = true
	if s.hasSecret, err = j.Store.HasSecret(ctx, ns); err != nil {
		return s, err
	}
	s.hasKeys, err = j.Store.HasKeys(ctx, ns)
	return s, err
}
