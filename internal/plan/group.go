package plan

import (
	"slices"
	"sort"

	"github.com/sluice/sluice/internal/model"
)

// Group is rows of one namespace, at the revision that they are compared with.
type Group struct {
	Namespace model.Namespace
	// Rows are all of them, unless the ordinary ones are on a Shelf.
	Rows    []Row
	shelved *shelved
	// dropped is true of a namespace that the import's set no longer holds, and emptied if nothing is left in it.
	dropped, emptied bool
	// linked is true if one of its rows depends on another group, or the other way round.
	linked bool
}

// Whole reports whether Rows has all the rows.
func (g *Group) Whole() bool { return g.shelved == nil }

// Len is the number of rows that Table.Load returns.
func (g *Group) Len() int {
	if g.Whole() {
		return len(g.Rows)
	}
	return len(g.Rows) + g.shelved.stored
}

// Writes reports whether any row of a compared group writes.
func (g *Group) Writes() bool {
	return g.Len() > len(g.Rows) || slices.ContainsFunc(g.Rows, func(r Row) bool { return r.Outcome.Writes() })
}

// AppendVersions appends what the group's rows write.
func (g *Group) AppendVersions(versions []model.Staged) []model.Staged {
	versions = slices.Grow(versions, len(g.Rows))
	for i := range g.Rows {
		if row := &g.Rows[i]; row.Outcome.Writes() && !row.Marks.Has(Same) {
			versions = append(versions, model.Staged{
				NamespaceID: g.Namespace.ID, Item: row.Item(g.Namespace.Revision + 1),
				Replaces: row.Replaces, NewlySecret: row.Marks.Has(NewlySecret),
			})
		}
	}
	return versions
}

// RowsOf returns the rows of a key, of which all fail if there are several. The table must have been closed.
func (g *Group) RowsOf(key string) []Row {
	first := sort.Search(len(g.Rows), func(i int) bool { return g.Rows[i].Key >= key })
	end := first
	for end < len(g.Rows) && g.Rows[end].Key == key {
		end++
	}
	return g.Rows[first:end]
}

// MarkSecretBeneath marks the rows of some keys, in a table that has been closed.
func (g *Group) MarkSecretBeneath(keys []string) {
	if !g.Whole() {
		g.shelved.secretBeneath = append(g.shelved.secretBeneath, keys)
		return
	}
	for _, key := range keys {
		rows := g.RowsOf(key)
		for i := range rows {
			rows[i].Marks |= SecretBeneath
		}
	}
}
