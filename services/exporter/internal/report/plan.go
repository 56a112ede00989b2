package report

import (
	"cmp"
	"slices"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/reports"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/exporter/internal/table"
)

// Plan is a request that has been checked.
type Plan struct {
	Report *Report
	Caller *auth.Principal

	Format, Language, CallbackURL string
	Async                         *bool
	Reveal                        bool
	PageSize                      int
	// MaxRows is zero unless the request stated it.
	MaxRows int

	// Fields are the columns of a page. The first Shown are exported, and the rest are keys for lookups, or Evidence.
	Fields []*Field
	Shown  int
	Joins  []Join

	where []condition
	order []order
	// part, unless it is nil, stands in for the report's query.
	part reports.Part
}

// Join is a lookup that a plan needs. It names columns of a page.
type Join struct {
	*Lookup
	By    int
	Fills []int
}

// condition asks for one of values, for a value within bounds, or for one that holds a text.
type condition struct {
	filter string // its name, or empty for a scope
	field  *Field
	values []string
	// patterns is true if * in a value stands for any text, and typed if a person may have misspelt one.
	patterns, typed bool
	bounds          []bound
	contained       string
	// shown is the filter as a task and the audit log have it.
	shown any
}

// bound is one end of a range, as an SQL operator and what it compares with.
type bound struct {
	operator string
	value    any
}

// number is a decimal's text.
type number string

// show sets the plan's columns, and the lookups that they need.
func (p *Plan) show(fields []*Field) {
	p.Fields = fields
	p.Shown = len(fields)
	for _, l := range p.Report.Lookups {
		join := Join{Lookup: l, By: slices.Index(p.Fields, l.by)}
		for i, f := range fields {
			if f.Lookup == l.Name {
				join.Fills = append(join.Fills, i)
			}
		}
		if join.Fills == nil {
			continue
		}
		if join.By < 0 {
			join.By = len(p.Fields)
			p.Fields = append(p.Fields, l.by)
		}
		p.Joins = append(p.Joins, join)
	}
	for _, name := range p.Report.Evidence {
		if p.Column(name) < 0 {
			p.Fields = append(p.Fields, p.Report.field(name))
		}
	}
}

// Column returns the column of a page that holds a field, or -1.
func (p *Plan) Column(field string) int {
	return slices.IndexFunc(p.Fields, func(f *Field) bool { return f.Name == field })
}

// FullPlan returns a plan that uses every field and lookup of a report, to try its SQL with.
func FullPlan(r *Report) *Plan {
	p := &Plan{Report: r, Caller: &auth.Principal{}, order: r.order}
	p.show(slices.Clone(r.Fields))
	return p
}

// Values returns values that a field is limited to, or nil if it is not limited.
func (p *Plan) Values(field string) []string {
	for _, c := range p.where {
		if c.field.Name == field && c.values != nil && !c.patterns {
			return c.values
		}
	}
	return nil
}

// Divisible reports whether the plan is best read in its report's parts: it wants whole namespaces, in the usual order.
func (p *Plan) Divisible() bool {
	picksRows := func(c condition) bool { return c.field.Name != "app" && c.field.Name != "env" }
	return p.Report.Divide != nil && slices.Equal(p.order, p.Report.order) && !slices.ContainsFunc(p.where, picksRows)
}

// Over returns the plan for one part of its rows.
func (p *Plan) Over(part reports.Part) *Plan {
	narrowed := *p
	narrowed.part = part
	return &narrowed
}

// IsPart reports whether the plan came from Over.
func (p *Plan) IsPart() bool { return p.part != nil }

// Limit is the most rows that the file may hold. If more match, the file is cut
// when tooMany is nil, and otherwise the export fails with it.
func (p *Plan) Limit() (rows int, tooMany error) {
	switch {
	case p.Format == events.FormatPDF && (p.MaxRows == 0 || p.MaxRows > table.MaxPDFRows):
		return table.MaxPDFRows, TooMany("format", "too_many_matches.pdf", "more than 10,000 rows match, which is the limit of a PDF; "+
			"export as xlsx or CSV, narrow the filters, or set maxRows (--max-rows) to 10000 or less to cut the file")
	case p.MaxRows == 0:
		return events.DefaultMaxRows, TooMany("maxRows", "too_many_matches", "more than 100,000 rows match; "+
			"set maxRows (--max-rows), to at most 1000000, or narrow the filters")
	}
	return p.MaxRows, nil
}

// TooMany returns the error for an export that has more rows than some part of its request allows.
func TooMany(field, code, advice string) error {
	return &model.Refusal{
		Code: events.CodeInvalid, Message: model.Say("export_too_large", "the export has too many rows"),
		Faults: []model.Fault{model.Worded(code, advice).In(field)},
	}
}

// Layout returns the titles and types of the file.
func (p *Plan) Layout() table.Layout {
	title := func(english, chinese string) string {
		if p.Language == "zh" {
			return cmp.Or(chinese, english)
		}
		return english
	}
	layout := table.Layout{Title: title(p.Report.Title, p.Report.TitleZh), Importable: p.Report.Importable}
	layout.Language = catalog.Accepted(p.Language)
	for _, f := range p.Fields[:p.Shown] {
		column := table.Column{Title: title(f.Title, f.TitleZh), Type: f.kind}
		if f.Labels != nil || f.Mask != "" && !p.Reveal {
			column.Type = table.Text
		}
		layout.Columns = append(layout.Columns, column)
	}
	return layout
}
