package cli

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

// addFilters reads each --filter as its type asks. The server judges the values.
func (a *app) addFilters(ctx context.Context, c *client.Client, f *exportFlags) error {
	if len(f.filters) == 0 {
		return nil
	}
	reports, err := c.Reports(ctx)
	if err != nil {
		return err
	}
	var report events.Report
	if i := slices.IndexFunc(reports, func(r events.Report) bool { return r.Code == f.request.ReportCode }); i >= 0 {
		report = reports[i]
	}
	types := map[string]string{}
	for _, filter := range report.Filters {
		types[filter.Name] = filter.Type
	}
	filters, isTimed := map[string]any{}, false
	for _, filter := range f.filters {
		name, value, _ := strings.Cut(filter, "=")
		values, _ := filters[name].([]string)
		switch kind := types[name]; kind {
		case events.FilterDateRange, events.FilterTimeRange, events.FilterNumberRange:
			if filters[name] != nil {
				return usagef("--filter %s is given twice; write %s=START..END", name, name)
			}
			if filters[name], err = parseRange(name, kind, value); err != nil {
				return err
			}
			isTimed = isTimed || kind != events.FilterNumberRange
		case events.FilterList, events.FilterEnum:
			// CSV's quotes let a value hold a comma.
			records, err := csv.NewReader(strings.NewReader(value)).ReadAll()
			if err != nil || len(records) != 1 {
				records = [][]string{{value}}
			}
			filters[name] = append(values, records[0]...)
		default:
			filters[name] = append(values, value)
		}
	}
	if isTimed && !isLocalZone(report.TimeZone) {
		fmt.Fprintln(a.err, a.language.Sayf("export.other_zone",
			"The file's times, and the days of a dateRange, are in the report's time zone, {zone}.", "zone", report.TimeZone))
	}
	f.request.Filters = filters
	return nil
}

// parseRange reads START..END. The ends of a time range are TIMEs, which the server would read in the report's zone.
func parseRange(name, kind, value string) (events.Range, error) {
	start, end, isRange := strings.Cut(value, "..")
	switch {
	case kind != events.FilterTimeRange && isRange:
		return events.Range{Start: start, End: end}, nil
	case kind != events.FilterTimeRange:
		return events.Range{Start: start, End: start}, nil
	case !isRange:
		return events.Range{}, usagef("--filter %s needs two dots; write %s=START..END, of which either may be left out", name, name)
	}
	var from, until time.Time
	exact := func(text string, flag timeFlag) (string, error) {
		if isBlank(text) {
			return "", nil
		}
		if err := flag.Set(text); err != nil {
			return "", usagef("--filter %s: %s %v", name, shellWord(text), err)
		}
		return flag.at.Format(time.RFC3339Nano), nil
	}
	start, startErr := exact(start, timeFlag{at: &from, past: true})
	end, endErr := exact(end, timeFlag{at: &until})
	return events.Range{Start: start, End: end}, cmp.Or(startErr, endErr)
}

// isLocalZone reports whether a zone's clocks now show what this machine's do.
func isLocalZone(name string) bool {
	zone, err := time.LoadLocation(name)
	if err != nil {
		return false
	}
	_, here := time.Now().Zone()
	_, there := time.Now().In(zone).Zone()
	return here == there
}
