package report

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/exporter/internal/table"
)

// access is what one caller may do with one report.
type access struct {
	caller *auth.Principal
	report *Report
	reveal bool
	scope  []condition
}

// accessFor fails closed: a scope that cannot be applied to a report denies the report.
func (r *Report) accessFor(p *auth.Principal) (*access, error) {
	grant, granted := p.Export(r.Code)
	a := &access{caller: p, report: r, reveal: grant.Reveal}
	switch {
	case r.Build == nil && !granted:
		return nil, model.Say("no_grant.export", "{who} has no export grant for {report}; ask an administrator for one",
			"who", p.Name, "report", r.Code)
	case r.Build != nil && !p.CanSomewhere(r.Grant):
		return nil, model.Say("no_grant.anywhere", "{who} has no {grant} grant on any namespace; ask an administrator for one",
			"who", p.Name, "grant", r.Grant)
	case r.Build != nil:
		a.reveal = p.CanSomewhere(auth.Reveal)
	}
	for _, name := range slices.Sorted(maps.Keys(grant.Scope)) {
		limit := condition{field: r.field(name)}
		ok := limit.field != nil && limit.field.matchable() && len(grant.Scope[name]) > 0
		for i := 0; ok && i < len(grant.Scope[name]); i++ {
			var value string
			value, ok = r.canonical(limit.field, grant.Scope[name][i])
			limit.values = append(limit.values, value)
		}
		if !ok {
			return nil, model.Say("no_grant.scope", "{who}'s export grant has a scope on {scope}, which cannot be applied to {report}; "+
				"ask an administrator for a grant that names this report", "who", p.Name, "scope", strconv.Quote(name), "report", r.Code)
		}
		a.scope = append(a.scope, limit)
	}
	return a, nil
}

// namesNamespace is true of the app and env of a built-in report.
func (r *Report) namesNamespace(f *Field) bool {
	return r.Build != nil && (f.Name == "app" || f.Name == "env")
}

func (r *Report) canonical(f *Field, value string) (string, bool) {
	if r.namesNamespace(f) {
		value = strings.ToLower(strings.TrimSpace(value))
	}
	return f.canonical(value)
}

// covers reports whether the caller may see any row in which a field has a value. It only turns what would be
// an empty file into a refusal: access does not depend on it, because the SQL applies the scope anyway.
func (a *access) covers(f *Field, value string) bool {
	if slices.ContainsFunc(a.scope, func(c condition) bool { return c.field == f && !slices.Contains(c.values, value) }) {
		return false
	}
	return !a.report.namesNamespace(f) || slices.ContainsFunc(a.caller.Patterns(a.report.Grant), func(p model.Name) bool {
		return model.Match(map[string]string{"app": p.App, "env": p.Env}[f.Name], value)
	})
}

// Describe lists the reports that a caller may export.
func (g *Registry) Describe(p *auth.Principal) []events.Report {
	all := []events.Report{}
	for _, r := range g.Reports {
		if a, err := r.accessFor(p); err == nil {
			all = append(all, a.describe())
		}
	}
	return all
}

func (a *access) describe() events.Report {
	r := a.report
	out := events.Report{
		Code: r.Code, Title: r.Title, TitleZh: r.TitleZh, Description: r.Description, TimeZone: r.TimeZone,
		Filters: []events.ReportFilter{}, CanReveal: a.reveal && r.Secrets, MaxPDFRows: table.MaxPDFRows, BuiltIn: r.Build != nil,
	}
	for _, f := range r.Fields {
		masked := f.Mask != ""
		if masked && a.reveal {
			out.CanReveal = true
		}
		if !f.Hidden {
			out.Fields = append(out.Fields, events.ReportField{
				Name: f.Name, Title: f.Title, TitleZh: f.TitleZh, Type: f.Type,
				Sortable: f.Sortable && (a.reveal || !masked), Masked: masked, Optional: f.Optional,
			})
		}
	}
	for _, f := range r.Filters {
		shown := events.ReportFilter{
			Name: f.Name, Title: f.Title, TitleZh: f.TitleZh, Type: f.Type,
			Field: f.Field, Required: f.Required, Masked: f.field.Mask != "",
		}
		for _, value := range a.choices(f) {
			shown.Values = append(shown.Values, events.FilterValue{Value: value, Label: f.field.Labels[value]})
		}
		if a.reveal || !shown.Masked {
			out.Filters = append(out.Filters, shown)
		}
	}
	return out
}

func (a *access) choices(f *Filter) []string {
	return slices.DeleteFunc(slices.Clone(f.Values), func(value string) bool { return !a.covers(f.field, value) })
}
