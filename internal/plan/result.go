package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// PlacedRow is a row with its namespace. Rows of one group share the pointer.
type PlacedRow struct {
	Namespace *model.Namespace
	*Row
}

// Writes yields the rows that write a version, in order of namespace and key. An error ends it.
func (t *Table) Writes(yield func(PlacedRow, error) bool) {
	for _, g := range t.Groups() {
		rows, err := t.Load(g)
		if err != nil {
			yield(PlacedRow{}, err)
			return
		}
		for i := range rows {
			if rows[i].Outcome.Writes() && !yield(PlacedRow{&g.Namespace, &rows[i]}, nil) {
				return
			}
		}
	}
}

// Versions returns what a table that has no shelf writes.
func (t *Table) Versions() (versions []model.Staged) {
	for _, g := range t.Groups() {
		versions = g.AppendVersions(versions)
	}
	return versions
}

// Dropped returns the ids of the namespaces that were given to Drop, and of those of them that pruning leaves empty.
func (t *Table) Dropped() (dropped, emptied []int64) {
	for _, g := range t.Groups() {
		if g.dropped {
			dropped = append(dropped, g.Namespace.ID)
		}
		if g.dropped && g.emptied {
			emptied = append(emptied, g.Namespace.ID)
		}
	}
	return dropped, emptied
}

// Keys returns the keys that rows name in each namespace of a table that has no shelf.
func (t *Table) Keys() map[model.Name][]string {
	keys := map[model.Name][]string{}
	t.each(func(g *Group, r *Row) { keys[g.Namespace.Name] = append(keys[g.Namespace.Name], r.Key) })
	return keys
}

// Failures returns the rows that failed, in the order of the input.
func (t *Table) Failures() (rows []PlacedRow) {
	t.each(func(g *Group, r *Row) {
		if r.Outcome == Failed {
			rows = append(rows, PlacedRow{&g.Namespace, r})
		}
	})
	slices.SortFunc(rows, func(a, b PlacedRow) int { return cmp.Compare(a.Order, b.Order) })
	return rows
}

// Fields returns the fields that any row had.
func (t *Table) Fields() model.Fields { return t.fields }

// Scoped reports whether the table has namespaces, and every row lies in one.
func (t *Table) Scoped() bool { return len(t.groups) > 0 && len(t.strays) == 0 }

// Counts returns the outcomes so far. Undecided rows count as not applied.
func (t *Table) Counts() (counts events.Counts) {
	t.each(func(_ *Group, r *Row) { r.Outcome.Count(&counts) })
	for _, g := range t.groups {
		if g.Whole() {
			continue
		}
		for outcome, count := range g.shelved.counts {
			Outcome(outcome).add(count, &counts)
		}
	}
	return counts
}

// Groups returns the rows of each namespace, in name order.
func (t *Table) Groups() []*Group {
	return slices.SortedFunc(maps.Values(t.groups), func(a, b *Group) int { return a.Namespace.Compare(b.Namespace.Name) })
}

// WritingGroups returns those of the Groups in which a row writes.
func (t *Table) WritingGroups() []*Group {
	return slices.DeleteFunc(t.Groups(), func(g *Group) bool { return !g.Writes() })
}

// each visits the rows that are not on the shelf, in order of namespace and key, and then the strays.
func (t *Table) each(visit func(*Group, *Row)) {
	groups := t.Groups()
	for i := range t.strays {
		groups = append(groups, &t.strays[i])
	}
	eachOf(groups, visit)
}

func eachOf(groups []*Group, visit func(*Group, *Row)) {
	for _, g := range groups {
		for i := range g.Rows {
			visit(g, &g.Rows[i])
		}
	}
}

// Only returns the row of a table that has one.
func (t *Table) Only() (row *Row) {
	t.each(func(_ *Group, r *Row) { row = r })
	return row
}
