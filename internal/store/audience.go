package store

import (
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
)

// Audience limits a query to what one caller may see.
type Audience struct {
	Operator string
	// Readable are namespace patterns, in which * stands for any text.
	Readable []model.Name
	// Approvable are the patterns of the namespaces whose proposals the caller may review.
	Approvable []model.Name
	// Apps and Envs, unless they are nil, keep the query from reading other namespaces.
	Apps, Envs []string
}

// Everyone is the audience that may read every namespace.
var Everyone = Audience{Readable: []model.Name{{App: "*", Env: "*"}}}

// fits tests that the namespace n fits one of the patterns. Halving the list keeps the expression shallow.
func fits(patterns []model.Name) *db.Statement {
	switch half := len(patterns) / 2; len(patterns) {
	case 0:
		return db.SQL("(1 = 0)")
	case 1:
		app, env := db.LikePattern(patterns[0].App), db.LikePattern(patterns[0].Env)
		return db.SQL("(n.app LIKE ? ESCAPE '!' AND n.env LIKE ? ESCAPE '!')", app, env)
	default:
		return db.SQL("(").Then(fits(patterns[:half])).Add(" OR ").Then(fits(patterns[half:])).Add(")")
	}
}

// ReadsAll reports whether the audience may read every namespace.
func (a Audience) ReadsAll() bool { return slices.Contains(a.Readable, Everyone.Readable[0]) }

// Namespaces tests that the namespace n is one that the audience asked for and may read.
func (a Audience) Namespaces() *db.Statement {
	q := fits(a.Readable)
	for column, values := range map[string][]string{"n.app": a.Apps, "n.env": a.Envs} {
		if len(values) > 0 {
			q.Add(" AND "+column+" IN ("+db.Marks("?", len(values))+")", db.Args(values)...)
		}
	}
	return q
}

const (
	// ImportAuthor selects the author of the import i.
	ImportAuthor = "COALESCE({unquote}(JSON_EXTRACT(i.spec, '$.authors[0].name')), i.operator)"
	// ImportOpenTo is model.Import.OpenTo for the import i. It takes the name once.
	ImportOpenTo = "(? IN (i.operator, " + ImportAuthor + ") OR i.status IN ('SUCCESS', 'PARTIAL')" +
		" OR JSON_EXTRACT(i.result, '$.scoped') IS NOT NULL)"
)

// Imports tests that the audience may read everything, or else that the import i is open
// to them and they may read each of its namespaces. A proposal is also visible to its approvers.
func (a Audience) Imports() *db.Statement {
	if a.ReadsAll() {
		return db.SQL("1 = 1")
	}
	q := db.SQL("(NOT EXISTS (SELECT 1 FROM import_namespaces m JOIN namespaces n ON n.id = m.ns")
	q.Add(" WHERE m.import_seq = i.seq AND m.named AND NOT ").Then(fits(a.Readable)).Add(") AND "+ImportOpenTo, a.Operator)
	if len(a.Approvable) > 0 {
		q.Add(" OR (SELECT MIN(").Then(fits(a.Approvable))
		q.Add(") FROM proposal_namespaces p JOIN namespaces n ON n.id = p.ns WHERE p.import_seq = i.seq) = 1")
	}
	return q.Add(")")
}
