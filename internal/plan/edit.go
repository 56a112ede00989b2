package plan

import (
	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/policy"
)

// Edit is the plan of a single change, whose stored item the caller looks up itself.
type Edit struct {
	// Row has been validated, but not compared.
	Row   Row
	name  model.Name
	table Table
}

// NewEdit runs one change through the same checks as a file's.
func NewEdit(rules policy.Policy, operator *auth.Principal, c *model.Change) (*Edit, error) {
	e := &Edit{table: Table{Policy: rules, Operator: operator}}
	if err := e.table.Add(c); err != nil {
		return nil, err
	}
	e.table.each(func(g *Group, r *Row) { e.name, e.Row = g.Namespace.Name, *r })
	return e, nil
}

// SetValue replaces the row's value with one that is known to be valid.
func (e *Edit) SetValue(value model.Optional[string]) {
	e.Row.Value = value.Value
	e.Row.Given &^= 1 << model.FieldValue
	e.Row.Given.AddIf(value.Given, model.FieldValue)
}

// Decide returns the row with its outcome against a stored item. It may be called again with another.
func (e *Edit) Decide(stored model.Item) Row {
	row := e.Row
	e.table.decide(e.table.targetOf(e.name), &row, stored)
	return row
}
