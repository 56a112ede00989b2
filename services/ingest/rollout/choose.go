package rollout

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/instances"
)

// fleet is the instances that follow a rollout's namespaces. One that reads several apps is there once for each.
type fleet []instances.Follower

// reachable returns those that can be told apart.
func (f fleet) reachable() fleet {
	return slices.DeleteFunc(slices.Clone(f), func(i instances.Follower) bool { return !i.Identified })
}

// byApp returns the names of each app's instances.
func (f fleet) byApp() map[string][]string {
	names := map[string][]string{}
	for _, i := range f {
		names[i.App] = append(names[i.App], i.Name)
	}
	for app, some := range names {
		names[app] = slices.Compact(slices.Sorted(slices.Values(some)))
	}
	return names
}

func (f fleet) names() map[string]bool {
	names := map[string]bool{}
	for _, i := range f {
		names[i.Name] = true
	}
	return names
}

// checkFirst refuses a first step that would reach nobody, or names an instance that it cannot reach.
func (f fleet) checkFirst(step model.Step) error {
	listed, reachable := f.names(), f.reachable().names()
	for _, name := range step.Instances {
		switch {
		case !listed[name]:
			return model.Say("unknown_instance",
				"no instance named {name} follows what this changes, so nothing was published; `sluice instances` lists those that do",
				"name", model.Quote(name, 128))
		case !reachable[name]:
			return model.Say("unnamed_instance", "the instance {name} takes no part in rollouts, so nothing was published; "+
				"have it send the header Sluice-Instance, and follow its layers", "name", model.Quote(name, 128))
		}
	}
	switch {
	case len(listed) == 0:
		return model.Say("nobody_to_reach", "no running instance follows what this changes, so there is nobody to roll it out to, "+
			"and nothing was published; start some, or publish it without steps")
	case len(reachable) == 0:
		return model.Say("nobody_to_reach.unnamed", "none of the instances that follow what this changes takes part in rollouts, "+
			"so nothing was published; have each send the header Sluice-Instance, and follow its layers")
	}
	return nil
}

// choose returns the step that comes after a cohort. It includes all whom that did, listed or not.
//
// A share is taken of each app by itself, in the order of rank and rounded up. Instances that appear later fall in by their rank alone.
func choose(before *model.Cohort, step model.Step, all fleet) store.NextStep {
	listed := all.reachable()
	chosen := listed.names()
	for name := range chosen {
		chosen[name] = before.Includes(name)
	}
	for _, name := range slices.Concat(before.In, step.Instances) {
		chosen[name] = true
	}
	apps := listed.byApp()
	// Small apps go first, since their instances may also read a shared one, and fill its share.
	bySize := func(a, b string) int { return cmp.Or(len(apps[a])-len(apps[b]), strings.Compare(a, b)) }
	for _, app := range slices.SortedFunc(maps.Keys(apps), bySize) {
		fillShare(chosen, apps[app], step.Percent, before.Rank)
	}
	next := &model.Cohort{ImportID: before.ImportID, Percent: step.Percent, Readers: all.readers(before.Readers)}
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		switch byRank := next.Rank(name) < next.Percent; {
		case chosen[name] && !byRank:
			next.In = append(next.In, name)
		case byRank && !chosen[name]:
			next.Out = append(next.Out, name)
		}
	}
	seen := listed.census(next)
	next.Counts = seen.byApp
	next.Spring = before.Spring || slices.ContainsFunc(listed, func(i instances.Follower) bool { return i.Client == model.ClientSpring })
	return store.NextStep{Cohort: next, Listed: seen.listed, Chosen: seen.chosen}
}

// fillShare adds to the chosen until they are a share of names.
func fillShare(chosen map[string]bool, names []string, percent float64, rank func(string) float64) {
	// A percent has two decimals, so this is exact.
	wanted := (len(names)*int(math.Round(100*percent)) + 9999) / 10_000
	ranks := map[string]float64{}
	for _, name := range names {
		if chosen[name] {
			wanted--
		} else {
			ranks[name] = rank(name)
		}
	}
	others := slices.SortedFunc(maps.Keys(ranks), func(a, b string) int { return cmp.Compare(ranks[a], ranks[b]) })
	for _, name := range others[:max(wanted, 0)] {
		chosen[name] = true
	}
}

// readers returns, in order, some apps and envs and those of the fleet.
func (f fleet) readers(earlier []model.Name) []model.Name {
	all := slices.Clone(earlier)
	for _, i := range f {
		for _, env := range model.SplitList(i.Envs) {
			all = append(all, model.Name{App: i.App, Env: env})
		}
	}
	slices.SortFunc(all, model.Name.Compare)
	return slices.Compact(all)
}

// census is what a list of instances shows of a step.
type census struct {
	listed, chosen int
	// byApp counts the chosen of each app that has any.
	byApp map[string]int
	// behind are the chosen that do not run the change, in order.
	behind []string
}

func (f fleet) census(cohort *model.Cohort) census {
	type reading struct{ name, app string }
	runs := map[reading]bool{}
	for _, i := range f {
		if cohort.Includes(i.Name) {
			runs[reading{i.Name, i.App}] = runs[reading{i.Name, i.App}] || i.Runs
		}
	}
	c, chosen := census{listed: len(f.names()), byApp: map[string]int{}}, map[string]bool{}
	for r, has := range runs {
		chosen[r.name] = true
		c.byApp[r.app]++
		if !has {
			c.behind = append(c.behind, r.name)
		}
	}
	c.chosen, c.behind = len(chosen), slices.Compact(slices.Sorted(slices.Values(c.behind)))
	return c
}
