package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

const maxFilterValues = 1000

func (c *checker) fieldNames(fits func(*Field) bool) (names []string) {
	for _, f := range c.report.Fields {
		if !f.Hidden && fits(f) {
			names = append(names, f.Name)
		}
	}
	return names
}

func (c *checker) fields(value any) {
	names, ok := value.([]any)
	if !ok && value != nil {
		c.fail("fields", "must_be.fields", "must be a list of field names")
	}
	var shown []*Field
	for i, item := range names {
		name, _ := item.(string)
		switch f := c.report.field(name); {
		case f == nil || f.Hidden:
			known := c.fieldNames(func(*Field) bool { return true })
			c.fail(fmt.Sprintf("fields[%d]", i), "no_field", "{report} has no field {name}{choices}",
				"report", c.report.Code, "name", model.Quote(fmt.Sprint(item), 64), "choices", choices(known))
		case slices.Contains(shown, f):
			c.fail(fmt.Sprintf("fields[%d]", i), "repeated_field", "{name} is listed twice; remove one", "name", strconv.Quote(name))
		default:
			shown = append(shown, f)
		}
	}
	if len(names) == 0 {
		shown = slices.DeleteFunc(slices.Clone(c.report.Fields), func(f *Field) bool { return f.Hidden || f.Optional })
	}
	c.plan.show(shown)
}

// needUnmasked keeps a filter or a sort from giving away what a mask hides.
func (c *checker) needUnmasked(path string, f *Field) bool {
	switch {
	case f.Mask == "":
	case !c.reveal:
		c.forbid(path, "no_grant.masked_field",
			"{name} is masked, so this needs a reveal grant; leave it out, or ask an administrator for one", "name", f.Name)
		return false
	case !c.plan.Reveal:
		c.fail(path, "masked_field", `{name} is masked, so this needs "reveal": true (--reveal)`, "name", f.Name)
	}
	return true
}

func (c *checker) sort(value any) {
	c.plan.order = c.report.order
	if value == nil {
		return
	}
	sort := c.object("sort", value, `{"field": "name", "order": "desc"}`, "field", "order")
	if sort == nil {
		return
	}
	descending := c.word("sort.order", sort["order"], false, "asc", "desc") == "desc"
	name, _ := sort["field"].(string)
	if f := c.report.field(name); f == nil || !f.Sortable {
		sortable := c.fieldNames(func(f *Field) bool { return f.Sortable })
		c.fail("sort.field", "not_sortable", "{report} cannot be sorted by {name}{choices}",
			"report", c.report.Code, "name", model.Quote(name, 64), "choices", choices(sortable))
	} else if c.needUnmasked("sort.field", f) {
		tieBreakers := slices.DeleteFunc(slices.Clone(c.report.order), func(o order) bool { return o.field == f })
		c.plan.order = append([]order{{f, descending}}, tieBreakers...)
	}
}

func (c *checker) filters(value any) {
	var given map[string]any
	if value != nil {
		var names []string
		for _, f := range c.report.Filters {
			names = append(names, f.Name)
		}
		given = c.object("filters", value, `{"name": "value"}`, names...)
	}
	for _, f := range c.report.Filters {
		path, value := "filters."+f.Name, given[f.Name]
		switch {
		case value == nil && f.Required:
			c.fail(path, "filter_needed", "is required by {report}; add it", "report", c.report.Code)
		case value == nil || !c.needUnmasked(path, f.field):
		case f.Type == events.FilterDateRange:
			c.dateRange(path, f, value)
		case f.Type == events.FilterTimeRange:
			c.timeRange(path, f, value)
		case f.Type == events.FilterNumberRange:
			c.numberRange(path, f, value)
		case f.Type == events.FilterContains:
			c.contains(path, f, value)
		default:
			c.match(path, f, value)
		}
	}
}

// expected says what a value of each type of field looks like.
var expected = map[string]model.Message{
	"text":    model.Say("expected.text", "text"),
	"integer": model.Say("expected.integer", "a whole number"),
	"boolean": model.Say("expected.boolean", "true or false"),
	"date":    aDay,
}

// maxPatterns keeps the test of a list that has patterns shallow.
const maxPatterns = 100

func (c *checker) match(path string, f *Filter, value any) {
	list, isList := value.([]any)
	switch {
	case !isList:
		list = []any{value}
	case f.Type == events.FilterEquals && len(list) != 1:
		c.fail(path, "one_value", "takes one value, not a list")
		return
	case len(list) == 0 || len(list) > maxFilterValues:
		c.fail(path, "value_count", "must list 1 to {limit} values; leave the filter out to match every row", "limit", maxFilterValues)
		return
	}
	limit := condition{filter: f.Name, field: f.field}
	for _, item := range list {
		text, isScalar := scalar(item)
		text, fits := c.report.canonical(f.field, text)
		switch {
		case f.Type == events.FilterEnum && (!isScalar || !fits || !slices.Contains(f.Values, text)):
			c.fail(path, "not_a_choice", "{value} is not one of the filter's values{choices}",
				"value", model.Quote(fmt.Sprint(item), 64), "choices", choices(c.choices(f)))
		case !isScalar || !fits:
			c.fail(path, "wrong_type", "{value} is not {want}", "value", model.Quote(fmt.Sprint(item), 64), "want", expected[f.field.Type])
		case !c.covers(f.field, text):
			c.forbid(path, "no_grant.value",
				"{value} is outside what {who} may see; leave it out, or ask an administrator for a wider grant",
				"value", model.Quote(text, 64), "who", c.caller.Name)
		}
		limit.values = append(limit.values, text)
	}
	limit.patterns = f.Patterns && slices.ContainsFunc(limit.values, func(value string) bool { return strings.Contains(value, "*") })
	if limit.patterns && len(limit.values) > maxPatterns {
		c.fail(path, "pattern_count", "may list at most {limit} values if one has a *; use a wider pattern", "limit", maxPatterns)
	}
	limit.shown, limit.typed = abridged(limit.values), f.Type == events.FilterList && f.field.Mask == ""
	c.plan.where = append(c.plan.where, limit)
}

func scalar(value any) (string, bool) {
	switch v := value.(type) {
	case string:
		return v, true
	case json.Number:
		return string(v), true
	case bool:
		return strconv.FormatBool(v), true
	}
	return "", false
}

const maxContained = 1000

func (c *checker) contains(path string, f *Filter, value any) {
	if list, isList := value.([]any); isList && len(list) == 1 {
		value = list[0]
	}
	text, _ := scalar(value)
	if text == "" || len(text) > maxContained {
		c.fail(path, "text_length", "takes one text of 1 to {limit} bytes; leave the filter out to match every row", "limit", maxContained)
	}
	c.plan.where = append(c.plan.where, condition{filter: f.Name, field: f.field, contained: text, shown: abridged([]string{text})})
}
