package impact

import (
	"maps"
	"slices"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
)

// Footprint is the part of a plan that could cut an application off. The zero value is empty.
type Footprint struct {
	// Retiring says which namespaces the plan retires. It must be set before Add, unless that is none.
	Retiring func(model.Namespace) bool

	namespaces map[model.Name]mark
	// includes has the new version of each app's layers.IncludeKey.
	includes map[string]model.Item
}

// mark is what a plan does to a namespace.
type mark struct{ creates, addsSecret, retires bool }

// Add takes in rows that have been compared. A namespace's may come in several groups.
func (f *Footprint) Add(g *plan.Group) {
	if f.namespaces == nil {
		f.namespaces, f.includes = map[model.Name]mark{}, map[string]model.Item{}
	}
	name := g.Namespace.Name
	m, setsIncludes := f.namespaces[name], false
	if g.Writes() {
		m.creates, m.retires = g.Namespace.Revision == 0, f.Retiring != nil && f.Retiring(g.Namespace)
	}
	for i := range g.Rows {
		row := &g.Rows[i]
		if !row.Outcome.Writes() {
			continue
		}
		m.addsSecret = m.addsSecret || (row.Secret && !row.Delete && (row.Outcome == plan.Added || row.Marks.Has(plan.NewlySecret)))
		if row.Key == layers.IncludeKey && name.Env == model.BaseEnv {
			f.includes[name.App], setsIncludes = row.Item(0), true
		}
	}
	if m != (mark{}) || setsIncludes {
		f.namespaces[name] = m
	}
}

// FootprintOf returns the footprint of a table that has been compared.
func FootprintOf(table *plan.Table, retiring func(model.Namespace) bool) *Footprint {
	f := &Footprint{Retiring: retiring}
	for _, g := range table.Groups() {
		f.Add(g)
	}
	return f
}

// Empty reports whether the plan can cut nobody off, as is true of most.
func (f *Footprint) Empty() bool { return len(f.namespaces) == 0 }

func (f *Footprint) touches(name model.Name) bool {
	_, touched := f.namespaces[name]
	return touched
}

func (f *Footprint) retires(name model.Name) bool { return f.namespaces[name].retires }

func (f *Footprint) retiresAny() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(f.namespaces)), f.retires)
}

// includesAfter returns what apps include once the plan is published.
func (f *Footprint) includesAfter(before layers.Includes) layers.Includes {
	after := maps.Clone(before)
	for app, item := range f.includes {
		after.Set(app, &item)
	}
	return after
}
