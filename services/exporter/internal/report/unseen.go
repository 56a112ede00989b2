package report

import (
	"maps"
	"slices"

	"github.com/sluice/sluice/services/exporter/internal/table"
)

// Unseen has the values of a plan's lists that no row has shown so far. One that matches nothing is more often misspelt than meant.
type Unseen struct {
	plan *Plan
	// values are by the index of their condition.
	values map[int]map[string]bool
}

// Unseen starts with every value of each list that has several. If a single one matches nothing, the file has no rows.
func (p *Plan) Unseen() *Unseen {
	u := &Unseen{p, map[int]map[string]bool{}}
	for i, c := range p.where {
		if c.typed && len(c.values) > 1 {
			u.values[i] = map[string]bool{}
			for _, value := range c.values {
				u.values[i][value] = true
			}
		}
	}
	return u
}

// Note crosses out the values that a page shows.
func (u *Unseen) Note(page *table.Page) {
	for i, values := range u.values {
		field := u.plan.where[i].field
		column := u.plan.Column(field.Name)
		for row := 0; column >= 0 && field.Labels == nil && len(values) > 0 && row < page.Rows(); row++ {
			if cell := page.Cell(row, column); values[string(cell)] {
				delete(values, string(cell))
			}
		}
	}
}

// Doubt is a value that may match nothing. A row may also have it in another case, or in a column that is not exported.
type Doubt struct {
	Filter, Value string
	// Plan has the rows that match it.
	Plan *Plan
}

// Doubts returns what is left.
func (u *Unseen) Doubts() (doubts []Doubt) {
	for i, c := range u.plan.where {
		for _, value := range slices.Sorted(maps.Keys(u.values[i])) {
			narrowed := *u.plan
			narrowed.where = slices.Clone(u.plan.where)
			narrowed.where[i].values = []string{value}
			doubts = append(doubts, Doubt{c.filter, value, &narrowed})
		}
	}
	return doubts
}
