package report

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/exporter/internal/table"
)

const (
	identifierRule = "must be up to 64 letters, digits and underscores, starting with a letter"
	maxFields      = 200
)

var (
	identifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,63}$`)
	types      = map[string]table.Type{
		"text": table.Text, "integer": table.Integer, "decimal": table.Decimal, "float": table.Float,
		"boolean": table.Boolean, "date": table.Date, "datetime": table.DateTime,
	}
	units = map[string]time.Duration{"unixSeconds": time.Second, "unixMillis": time.Millisecond}
)

// addReport checks a definition and fills in its defaults.
func (g *Registry) addReport(r *Report, at place) {
	at.key("code").check(identifier.MatchString(r.Code), "a report's code %s", identifierRule)
	if first := g.Report(r.Code); first != nil {
		at.key("code").fail("the code %s is taken (%s); choose another", r.Code, first.Location)
	}
	g.Reports = append(g.Reports, r)
	r.Location = at.key("query").String()
	r.Title = cmp.Or(r.Title, r.Code)
	r.TimeZone = cmp.Or(r.TimeZone, "UTC")
	checkTitles(at, r.Title, r.TitleZh)
	r.zone = loadZone(at.key("timeZone"), r.TimeZone, "timeZone must be a name such as Asia/Shanghai or UTC")
	if r.Build == nil {
		r.Query = g.checkQuery(at, r.Source, r.Query)
	}
	at.key("fields").check(len(r.Fields) <= maxFields, "a report may have at most %d fields", maxFields)
	defaultField := find(r.Fields, func(f *Field) bool { return !f.Hidden && !f.Optional })
	at.key("fields").check(defaultField != nil, "the report needs a field that is neither hidden nor optional")
	defineEach(at.key("fields"), r.Fields, func(f *Field) string { return f.Name }, r.defineField)
	defineEach(at.key("filters"), r.Filters, func(f *Filter) string { return f.Name }, r.defineFilter)
	defineEach(at.key("lookups"), r.Lookups, func(l *Lookup) string { return l.Name }, func(l *Lookup, at place) {
		l.Source = cmp.Or(l.Source, r.Source)
		l.by = r.field(l.By)
		l.Location = at.key("query").String()
		l.Query = g.checkQuery(at, l.Source, l.Query)
		at.key("key").check(l.Key != "", "the lookup needs key: the column of its query that holds the value of the field in by")
		at.key("by").check(l.by != nil && l.by.matchable(), "by must name %s", matchableRule)
		filled := find(r.Fields, func(f *Field) bool { return f.Lookup == l.Name })
		at.check(filled != nil, "no field has lookup: %s; add one, or remove the lookup", l.Name)
	})
	for i, term := range r.OrderBy {
		name, direction, _ := strings.Cut(term, ":")
		f := r.field(name)
		valid := f != nil && f.Lookup == "" && slices.Contains([]string{"", "asc", "desc"}, direction)
		at.key("orderBy").item(i).check(valid, "%q must be FIELD or FIELD:desc, for a field of the report's own query", term)
		if valid {
			r.order = append(r.order, order{f, direction == "desc"})
		}
	}
}

const matchableRule = "a text, integer, boolean or date field of the report's own query"

// defineEach checks the names in a list, and has define check the rest.
func defineEach[T any](list place, items []*T, name func(*T) string, define func(*T, place)) {
	seen := map[string]bool{}
	for i, item := range items {
		at := list.item(i)
		if item == nil {
			at.fail("the entry is empty")
			continue
		}
		at.key("name").check(identifier.MatchString(name(item)), "the name %s", identifierRule)
		at.key("name").check(!seen[name(item)], "the name %q is used twice", name(item))
		seen[name(item)] = true
		define(item, at)
	}
}

func (g *Registry) checkQuery(at place, source, query string) string {
	at.key("source").check(g.Sources[source] != nil,
		"source must name an entry under sources%s", choices(slices.Sorted(maps.Keys(g.Sources))))
	query = strings.TrimRight(query, "; \t\r\n")
	at.key("query").check(query != "", "query must be one SELECT statement")
	return query
}

func checkTitles(at place, title, titleZh string) {
	for key, text := range map[string]string{"title": title, "titleZh": titleZh} {
		at.key(key).check(utf8.RuneCountInString(text) <= 100 && !strings.ContainsFunc(text, unicode.IsControl),
			"%s must be one line of at most 100 characters", key)
	}
}

func loadZone(at place, name, rule string) *time.Location {
	zone, err := time.LoadLocation(name)
	// Local would differ from one process to the next.
	if err != nil || name == "Local" {
		at.fail("%s", rule)
		return time.UTC
	}
	return zone
}

func (r *Report) defineField(f *Field, at place) {
	f.Column = cmp.Or(f.Column, f.Name)
	f.Title = cmp.Or(f.Title, f.Name)
	f.Type = cmp.Or(f.Type, "text")
	checkTitles(at, f.Title, f.TitleZh)
	var known bool
	f.kind, known = types[f.Type]
	at.key("type").check(known, "type must be text, integer, decimal, float, boolean, date or datetime")
	at.key("scale").check(f.Scale == nil || f.kind == table.Decimal && *f.Scale >= 0 && *f.Scale <= 30,
		"scale is for a decimal field, and runs from 0 to 30")
	at.key("stored").check(f.Stored == "" || f.kind == table.DateTime, "stored is for a datetime field")
	f.zone = r.zone
	f.unit = units[f.Stored]
	if f.unit == 0 {
		f.stored = loadZone(at.key("stored"), f.Stored, "stored must be a time zone such as Asia/Shanghai, unixSeconds or unixMillis")
	}
	at.key("mask").check(f.Mask == "" || masks[f.Mask] != nil, "mask must be phone, email, idNumber, keepEnds or full")
	for key, keep := range map[string]*int{"keepStart": f.KeepStart, "keepEnd": f.KeepEnd} {
		at.key(key).check(keep == nil || f.Mask == "keepEnds" && *keep >= 0 && *keep <= 100,
			"%s is for mask: keepEnds, and runs from 0 to 100", key)
	}
	for _, value := range slices.Sorted(maps.Keys(f.Labels)) {
		stored, ok := f.Append(nil, value)
		at.key("labels").key(value).check(ok && string(stored) == value,
			"the label's key %q must be written as a %s field is exported", value, f.Type)
	}
	if f.Lookup != "" {
		at.key("lookup").check(r.lookup(f.Lookup) != nil, "lookup must name an entry under the report's lookups")
		at.key("sortable").check(!f.Sortable, "a field that a lookup fills cannot be sorted on; join its table in the report's query")
	}
	at.key("hidden").check(!f.Hidden || !f.Sortable && !f.Optional, "a hidden field can be neither sortable nor optional")
}

func (r *Report) defineFilter(f *Filter, at place) {
	f.Field = cmp.Or(f.Field, f.Name)
	f.field = r.field(f.Field)
	if f.field == nil {
		at.key("field").fail("the report has no field %q; set field to the one that this filter is on", f.Field)
		return
	}
	if f.Title == "" {
		f.Title = f.field.Title
		f.TitleZh = cmp.Or(f.TitleZh, f.field.TitleZh)
	}
	checkTitles(at, f.Title, f.TitleZh)
	switch f.Type {
	case events.FilterDateRange:
		at.key("field").check(f.field.Lookup == "" && (f.field.kind == table.Date || f.field.kind == table.DateTime),
			"a dateRange filter needs a date or datetime field of the report's own query")
	case events.FilterTimeRange:
		at.key("field").check(f.field.Lookup == "" && f.field.kind == table.DateTime,
			"a timeRange filter needs a datetime field of the report's own query")
	case events.FilterNumberRange:
		at.key("field").check(f.field.Lookup == "" && f.field.kind.Numeric(),
			"a numberRange filter needs an integer, decimal or float field of the report's own query")
	case events.FilterContains:
		at.key("field").check(f.field.Lookup == "" && f.field.kind == table.Text,
			"a contains filter needs a text field of the report's own query")
	case events.FilterEquals, events.FilterList, events.FilterEnum:
		at.key("field").check(f.field.matchable(), "the filter needs %s", matchableRule)
	default:
		at.key("type").fail("type must be equals, list, enum, contains, numberRange, dateRange or timeRange")
	}
	if f.Type == events.FilterEnum && f.Values == nil {
		f.Values = slices.Sorted(maps.Keys(f.field.Labels))
	}
	at.key("values").check((f.Type == events.FilterEnum) == (len(f.Values) > 0),
		"an enum filter needs values, or labels on its field; no other filter takes values")
	for i, value := range f.Values {
		canonical, ok := f.field.canonical(value)
		at.key("values").item(i).check(ok, "%q is not a value of a %s field", value, f.field.Type)
		f.Values[i] = canonical
	}
}
