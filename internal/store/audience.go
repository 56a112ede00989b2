package store

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/model"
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

// statement is a query being put together, left to right.
type statement struct {
	text strings.Builder
	args []any
}

func (q *statement) add(text string, args ...any) *statement {
	q.text.WriteString(text)
	q.args = append(q.args, args...)
	return q
}

var likePattern = strings.NewReplacer("*", "%", "%", "!%", "_", "!_", "!", "!!")

// fits adds a test that the namespace n fits one of the patterns. Halving the list keeps the expression shallow.
func (q *statement) fits(patterns []model.Name) *statement {
	switch half := len(patterns) / 2; len(patterns) {
	case 0:
		return q.add("(1 = 0)")
	case 1:
		return q.add("(n.app LIKE ? ESCAPE '!' AND n.env LIKE ? ESCAPE '!')", likePattern.Replace(patterns[0].App),
			likePattern.Replace(patterns[0].Env))
	default:
		return q.add("(").fits(patterns[:half]).add(" OR ").fits(patterns[half:]).add(")")
	}
}

// chosen adds a test that the namespace n is one that the audience asked for and may read.
func (q *statement) chosen(a Audience) *statement {
	q.fits(a.Readable)
	for column, values := range map[string][]string{"n.app": a.Apps, "n.env": a.Envs} {
		if len(values) > 0 {
			q.add(" AND " + column + " IN (" + marks("?", len(values)) + ")")
		}
		for _, value := range values {
			q.args = append(q.args, value)
		}
	}
	return q
}

// importText selects a path in a JSON column of the import i.
func (s *Store) importText(column, path string) string {
	if s.mysql == nil {
		return "JSON_EXTRACT(i." + column + ", '$." + path + "')"
	}
	return "JSON_UNQUOTE(JSON_EXTRACT(i." + column + ", '$." + path + "'))"
}

// authorName selects the author of the import i.
func (s *Store) authorName() string {
	return "COALESCE(" + s.importText("spec", "authors[0].name") + ", i.operator)"
}

// openTo is Import.OpenTo for the import i. It takes the name once.
func (s *Store) openTo() string {
	return "(? IN (i.operator, " + s.authorName() + ") OR i.status IN ('SUCCESS', 'PARTIAL') OR " +
		s.importText("result", "scoped") + " IS NOT NULL)"
}

// OpenTo reports whether grants on an import's namespaces are enough for someone to see it. Until those are known, or
// if some rows lie outside them, it is its operator's and its author's alone. But a team must see what was published to it.
func (i *Import) OpenTo(name string) bool { return i.Scoped || i.Published() || i.IsOwn(name) }

// IsOwn reports whether someone is an import's operator or its author.
func (i *Import) IsOwn(name string) bool { return name == i.Actor.Name || name == i.AuthorName() }

// visibleImports adds a test that the audience may read everything, or else that the import i is open
// to them and they may read each of its namespaces. A proposal is also visible to its approvers.
func (s *Store) visibleImports(q *statement, a Audience) *statement {
	if slices.Contains(a.Readable, Everyone.Readable[0]) {
		return q.add("1 = 1")
	}
	q.add("(NOT EXISTS (SELECT 1 FROM import_namespaces m JOIN namespaces n ON n.id = m.ns WHERE m.import_seq = i.seq AND m.named AND NOT ")
	q.fits(a.Readable).add(") AND "+s.openTo(), a.Operator)
	if len(a.Approvable) > 0 {
		q.add(" OR (SELECT MIN(").fits(a.Approvable)
		q.add(") FROM proposal_namespaces p JOIN namespaces n ON n.id = p.ns WHERE p.import_seq = i.seq) = 1")
	}
	return q.add(")")
}
