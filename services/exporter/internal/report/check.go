package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// MaxRequestBytes bounds a request's JSON.
const MaxRequestBytes = 256 << 10

const maxDetails = 200

// checker gathers a request's faults. It reads the JSON itself, so that a value of
// the wrong type is one fault among the others, not the only one reported.
type checker struct {
	*access
	plan      *Plan
	details   []model.Fault
	forbidden bool
}

// Check turns the JSON of an events.ExportRequest into a plan, or returns a
// *model.Refusal that lists every fault: a 403 if any is about permission. Even
// then, the plan holds the report, format and callback URL, where they were valid.
func (g *Registry) Check(body []byte, caller *auth.Principal, checkCallback func(string) error) (*Plan, error) {
	c := &checker{plan: &Plan{Caller: caller}}
	body = bytes.TrimPrefix(body, []byte("\ufeff"))
	var value any
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber() // a long id must keep its digits
	if len(body) > MaxRequestBytes {
		return c.plan, &model.Refusal{Code: events.CodeTooLarge,
			Message: model.Say("request_too_large", "the request is over the limit of 256 KiB; use fewer filter values")}
	}
	if !utf8.Valid(body) {
		c.fail("body", "not_utf8", "is not UTF-8; set the sender's character set")
	} else if !json.Valid(body) || decoder.Decode(&value) != nil || value == nil {
		c.fail("body", "not_json", "is not valid JSON; send an object such as {example}", "example", example)
	} else if request := c.object("", value, example, requestKeys...); request != nil {
		c.options(request, checkCallback)
		if c.chooseReport(g, request["reportCode"]) {
			c.fields(request["fields"])
			c.filters(request["filters"])
			c.sort(request["sort"])
		}
	}
	switch {
	case c.forbidden:
		heading := model.Say("not_permitted", "the request is not permitted")
		return c.plan, &model.Refusal{Code: events.CodeForbidden, Message: heading, Faults: c.details}
	case c.details != nil:
		return c.plan, &model.Refusal{Code: events.CodeInvalid, Message: model.NotValid, Faults: c.details}
	}
	return c.plan, nil
}

const example = `{"reportCode": "CONFIG_ITEMS", "format": "xlsx"}`

// requestKeys are the JSON keys of an events.ExportRequest.
var requestKeys = []string{
	"reportCode", "format", "fields", "filters", "sort", "pageSize", "maxRows", "async", "reveal", "language", "callbackUrl",
}

func (c *checker) add(fault model.Fault) {
	if len(c.details) < maxDetails {
		c.details = append(c.details, fault)
	} else if len(c.details) == maxDetails {
		c.details = append(c.details, model.Say("more_faults", "has more faults than these").In("body"))
	}
}

func (c *checker) fail(field, code, text string, params ...any) {
	c.add(model.Say(code, text, params...).In(field))
}

func (c *checker) forbid(field, code, text string, params ...any) {
	c.forbidden = true
	c.fail(field, code, text, params...)
}

// object returns the JSON object at path, and reports its keys that are not known.
func (c *checker) object(path string, value any, example string, known ...string) map[string]any {
	object, ok := value.(map[string]any)
	if !ok {
		c.fail(cmp.Or(path, "body"), "not_an_object", "must be an object such as {example}", "example", example)
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if !slices.Contains(known, key) {
			c.fail(strings.TrimPrefix(fmt.Sprintf("%s.%.64s", path, key), "."), "unknown_name", "is not known; remove it{choices}",
				"choices", choices(known))
		}
	}
	return object
}

// choices ends a message with what could have been written.
func choices(names []string) model.Message {
	switch {
	case len(names) == 0:
		return model.Say("choices.none", " (there are none to choose from)")
	case len(names) > 30:
		names = append(names[:30:30], "...")
	}
	return model.Say("choices", " (choose from {names})", "names", strings.Join(names, ", "))
}

func (c *checker) word(path string, value any, required bool, words ...string) string {
	text, _ := value.(string)
	text = strings.ToLower(text)
	if slices.Contains(words, text) {
		return text
	}
	if required || value != nil && value != "" {
		c.fail(path, "must_be.either", "must be {others} or {last}",
			"others", strings.Join(words[:len(words)-1], ", "), "last", words[len(words)-1])
	}
	return ""
}

func (c *checker) count(path string, value any, otherwise, limit int) int {
	if value == nil {
		return otherwise
	}
	number, _ := value.(json.Number)
	n, err := strconv.Atoi(string(number))
	if err != nil || n < 1 || n > limit {
		c.fail(path, "must_be.count", "must be a whole number from 1 to {limit}", "limit", limit)
	}
	return n
}

func (c *checker) flag(path string, value any) *bool {
	if b, ok := value.(bool); ok {
		return &b
	}
	if value != nil {
		c.fail(path, "must_be.flag", "must be true or false")
	}
	return nil
}

func (c *checker) options(request map[string]any, checkCallback func(string) error) {
	p := c.plan
	p.Format = c.word("format", request["format"], true, events.FormatXLSX, events.FormatCSV, events.FormatPDF)
	p.Language = c.word("language", request["language"], false, "en", "zh")
	p.PageSize = c.count("pageSize", request["pageSize"], events.DefaultPageSize, events.MaxPageSize)
	p.MaxRows = c.count("maxRows", request["maxRows"], 0, events.MaxMaxRows)
	p.Async = c.flag("async", request["async"])
	reveal := c.flag("reveal", request["reveal"])
	p.Reveal = reveal != nil && *reveal
	if value := request["callbackUrl"]; value != nil && value != "" {
		url, _ := value.(string)
		if err := checkCallback(url); err != nil {
			c.add(model.MessageOf(err).In("callbackUrl"))
			return
		}
		p.CallbackURL = url
		if p.Async != nil && !*p.Async {
			c.fail("callbackUrl", "callback_needs_task", "needs a task; remove it, or remove \"async\": false")
		}
	}
}

// chooseReport says whether the rest can be checked. A caller without the report learns nothing of its fields.
func (c *checker) chooseReport(g *Registry, value any) bool {
	code, _ := value.(string)
	c.plan.Report = g.Report(code)
	if c.plan.Report == nil {
		var codes []string
		for _, r := range g.Describe(c.plan.Caller) {
			codes = append(codes, r.Code)
		}
		if code == "" {
			c.fail("reportCode", "report_needed", "must name a report{choices}", "choices", choices(codes))
		} else {
			c.fail("reportCode", "no_report", "there is no report {report}{choices}",
				"report", model.Quote(code, 64), "choices", choices(codes))
		}
		return false
	}
	var err error
	if c.access, err = c.plan.Report.accessFor(c.plan.Caller); err != nil {
		c.forbidden = true
		c.add(model.MessageOf(err).In("reportCode"))
		return false
	}
	c.plan.where = c.scope
	if c.plan.Reveal && !c.reveal {
		c.forbid("reveal",
			"no_grant.unmask", "{who} has no reveal grant for {report}; leave reveal out, or ask an administrator for one",
			"who", c.caller.Name, "report", code)
	}
	return true
}
