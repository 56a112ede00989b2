package report

import (
	"math/big"
	"regexp"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

var (
	aDay     = model.Say("expected.day", "a day such as 2025-01-31")
	aLateDay = model.Say("expected.late_day", "{day}, after the year 1000", "day", aDay)
	aTime    = model.Say("expected.time", "a time such as 2025-01-31 09:00 or 2025-01-31T09:00:00Z, or an age such as 2h")
	aNumber  = model.Say("expected.number", "a number such as 10 or -99.5, with no separators")
)

// ends reads a range. parse says whether an end is valid, and after whether its start is later than its end.
func ends[T any](
	c *checker, path string, value any, example string, expected model.Message, parse func(string) (T, bool), after func(a, b T) bool,
) (start, end *T, typed events.Range) {
	object := c.object(path, value, example, "start", "end")
	faults := len(c.details)
	read := func(name string) (*T, string) {
		if object[name] == nil || object[name] == "" {
			return nil, ""
		}
		text, _ := scalar(object[name])
		parsed, ok := parse(text)
		if !ok {
			c.fail(path+"."+name, "must_be", "must be {want}", "want", expected)
			return nil, ""
		}
		return &parsed, text
	}
	start, typed.Start = read("start")
	end, typed.End = read("end")
	switch {
	case object != nil && len(c.details) == faults && start == nil && end == nil:
		c.fail(path, "empty_range", "needs a start, an end or both")
	case start != nil && end != nil && after(*start, *end):
		c.fail(path+".start", "reversed_range", "may not be later than the end")
	}
	return start, end, typed
}

func (c *checker) dateRange(path string, f *Filter, value any) {
	parse := func(text string) (time.Time, bool) {
		day, err := time.Parse(time.DateOnly, text)
		return day, err == nil && day.Year() > 1000
	}
	example := `{"start": "2025-01-01", "end": "2025-01-31"}`
	first, last, typed := ends(c, path, value, example, aLateDay, parse, time.Time.After)
	limit := condition{filter: f.Name, field: f.field, shown: typed}
	if first != nil {
		limit.bounds = append(limit.bounds, bound{">=", f.field.startOf(*first)})
	}
	// The last day ends where the next begins. None comes after 9999-12-31.
	if last != nil && last.AddDate(0, 0, 1).Year() <= 9999 {
		limit.bounds = append(limit.bounds, bound{"<", f.field.startOf(last.AddDate(0, 0, 1))})
	}
	c.plan.where = append(c.plan.where, limit)
}

var localTimes = []string{"2006-01-02 15:04", time.DateTime, "2006-01-02T15:04", "2006-01-02T15:04:05"}

func (c *checker) timeRange(path string, f *Filter, value any) {
	now := time.Now()
	parse := func(text string) (time.Time, bool) {
		at, err := model.ParseTime(text, now)
		for i := 0; err != nil && i < len(localTimes); i++ {
			at, err = time.ParseInLocation(localTimes[i], text, c.report.zone)
		}
		return at, err == nil && at.Year() > 1000 && at.Year() < 9999
	}
	start, end, _ := ends(c, path, value, `{"start": "2025-01-31 09:00", "end": "2025-01-31 10:00"}`, aTime, parse, time.Time.After)
	limit := condition{filter: f.Name, field: f.field}
	var shown events.Range
	if start != nil {
		limit.bounds, shown.Start = append(limit.bounds, bound{">=", f.field.instant(*start)}), start.Format(time.RFC3339)
	}
	if end != nil {
		limit.bounds, shown.End = append(limit.bounds, bound{"<", f.field.instant(*end)}), end.Format(time.RFC3339)
	}
	limit.shown = shown
	c.plan.where = append(c.plan.where, limit)
}

// decimal fits MySQL's DECIMAL(65, 30).
var decimal = regexp.MustCompile(`^-?[0-9]{1,35}(\.[0-9]{1,30})?$`)

func (c *checker) numberRange(path string, f *Filter, value any) {
	parse := func(text string) (*big.Rat, bool) {
		if !decimal.MatchString(text) {
			return nil, false
		}
		return new(big.Rat).SetString(text)
	}
	after := func(a, b *big.Rat) bool { return a.Cmp(b) > 0 }
	_, _, typed := ends(c, path, value, `{"start": 10, "end": 99.5}`, aNumber, parse, after)
	limit := condition{filter: f.Name, field: f.field, shown: typed}
	if typed.Start != "" {
		limit.bounds = append(limit.bounds, bound{">=", number(typed.Start)})
	}
	if typed.End != "" {
		limit.bounds = append(limit.bounds, bound{"<=", number(typed.End)})
	}
	c.plan.where = append(c.plan.where, limit)
}
