package report

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// summaryValues bounds the values of one filter in a summary, so that a long list cannot push the other filters out.
const summaryValues = 20

// Filters describes a plan's filters. It leaves out the values of those on masked fields.
func (p *Plan) Filters() events.Filters {
	filters := events.Filters{}
	for _, c := range p.where {
		switch {
		case c.filter == "":
		case p.Report.masks(c.field.Column):
			filters[c.filter] = model.Mask
		default:
			filters[c.filter] = c.shown
		}
	}
	return filters
}

// Summary describes a plan for the audit log.
func (p *Plan) Summary() string {
	text, _ := json.Marshal(p.Filters()) // strings
	return fmt.Sprintf("report=%s format=%s unmasked=%t filters=%s", p.Report.Code, p.Format, p.Reveal, text)
}

// masks reports whether any field masks a column. A filter may reach the same column through a hidden field.
func (r *Report) masks(column string) bool {
	return slices.ContainsFunc(r.Fields, func(f *Field) bool { return f.Column == column && f.Mask != "" })
}

func abridged(values []string) (short []string) {
	for _, value := range values[:min(len(values), summaryValues)] {
		short = append(short, fmt.Sprintf("%.255s", value))
	}
	if more := len(values) - summaryValues; more > 0 {
		short = append(short, fmt.Sprintf("(%d more)", more))
	}
	return short
}

// Unmasks reports whether a plan shows a masked field in full, or filters or sorts on one.
func (p *Plan) Unmasks() bool {
	if !p.Reveal {
		return false
	}
	return slices.ContainsFunc(p.Fields[:p.Shown], func(f *Field) bool { return f.Mask != "" }) ||
		slices.ContainsFunc(p.where, func(c condition) bool { return c.filter != "" && c.field.Mask != "" }) ||
		slices.ContainsFunc(p.order, func(o order) bool { return o.field.Mask != "" && !slices.Contains(p.Report.order, o) })
}

// Limits returns, by field, the values that the scope and the filters together limit the rows to.
func (p *Plan) Limits() map[string][]string {
	limits := map[string][]string{}
	for _, c := range p.where {
		if c.values == nil {
			continue
		}
		values := slices.Clone(c.values)
		if earlier, limited := limits[c.field.Name]; limited {
			values = slices.DeleteFunc(values, func(value string) bool { return !slices.Contains(earlier, value) })
		}
		limits[c.field.Name] = values
	}
	return limits
}

// Within reports whether a scope's values for a field admit every row of a plan that had these Limits.
// The report may no longer be defined.
func (g *Registry) Within(code string, limits map[string][]string, field string, scope []string) bool {
	admitted := slices.Clone(scope)
	if r := g.Report(code); r != nil && r.field(field) != nil {
		for i := range admitted {
			admitted[i], _ = r.canonical(r.field(field), admitted[i]) // one that does not fit the field admits no row
		}
	}
	values, limited := limits[field]
	return limited && !slices.ContainsFunc(values, func(value string) bool { return !slices.Contains(admitted, value) })
}
