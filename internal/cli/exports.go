package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

func (a *app) exportsCommand() *cobra.Command {
	var paging client.Paging
	var output string
	var cancel bool
	cmd := &cobra.Command{
		Use: "exports [ID]", Short: "List export tasks, or show, download or cancel one", Args: takes(0, 1),
		PreRunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 && (cancel || output != "") {
				return usagef("ID is missing")
			}
			return nil
		},
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			switch {
			case len(args) == 0:
				return a.listTasks(ctx, c, paging)
			case output != "":
				return a.saveTask(ctx, c, output, func() (*events.Task, error) { return a.awaitTask(ctx, c, args[0]) })
			case cancel:
				return a.printTask(c.CancelTask(ctx, args[0]))
			}
			return a.printTask(c.Task(ctx, args[0], 0))
		}),
	}
	flags := cmd.Flags()
	flags.IntVar(&paging.Limit, "limit", 20, "how many tasks to list, at most 1000")
	flags.StringVar(&paging.Cursor, "cursor", "", "list the page after the one that printed this")
	flags.StringVarP(&output, "output", "o", "", "wait for the task, and write its `file` here")
	flags.BoolVar(&cancel, "cancel", false, "stop the task")
	cmd.MarkFlagsMutuallyExclusive("output", "cancel")
	return cmd
}

func taskRows(tasks ...events.Task) [][]string {
	rows := [][]string{{"ID", "STATUS", "REPORT", "FORMAT", "OPERATOR", "CREATED", "ROWS", "FILTERS"}}
	for _, t := range tasks {
		count := strconv.Itoa(t.Rows)
		if t.Truncated {
			count += " (cut)"
		} else if t.Status == events.Running {
			count += fmt.Sprintf(" (%d%%)", t.Progress)
		}
		if t.Unmasked {
			count += " (unmasked)"
		}
		rows = append(rows, []string{
			t.TaskID, string(t.Status), t.ReportCode, t.Format, t.Operator, timeText(t.CreatedAt), count, filtersText(t.Filters),
		})
	}
	return rows
}

// filtersText writes a task's filters as --filter takes them.
func filtersText(filters *events.Filters) string {
	if filters == nil {
		return ""
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(*filters)) {
		text := fmt.Sprint((*filters)[name])
		switch value := (*filters)[name].(type) {
		case map[string]any:
			start, _ := value["start"].(string)
			end, _ := value["end"].(string)
			text = start + ".." + end
		case []any:
			text = strings.TrimSuffix(fmt.Sprintf(strings.Repeat("%v,", len(value)), value...), ",")
		}
		parts = append(parts, name+"="+text)
	}
	return strings.Join(parts, " ")
}

func (a *app) listTasks(ctx context.Context, c *client.Client, paging client.Paging) error {
	page, err := c.Tasks(ctx, paging)
	if err != nil {
		return err
	}
	return a.show(page, func() {
		a.table("", taskRows(page.Items...))
		if page.NextCursor != "" {
			a.say("For older ones, add: --cursor %s", page.NextCursor)
		}
	})
}

func (a *app) printTask(task *events.Task, err error) error {
	if err != nil {
		return err
	}
	return a.show(task, func() {
		a.table("", taskRows(*task))
		if task.ErrorMessage != "" {
			a.say("%s", task.ErrorMessage)
		} else if task.Status == events.Success {
			a.say("To save the file, run: %s", commandLine("exports", task.TaskID, "-o", task.FileName))
		}
	})
}

func (a *app) reportsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "reports [REPORT]", Short: "List the reports that you may export, or one's fields and filters", Args: takes(0, 1),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			reports, err := c.Reports(ctx)
			if err != nil {
				return err
			}
			if len(args) == 0 {
				return a.show(events.Page[events.Report]{Items: append([]events.Report{}, reports...)}, func() { a.printReports(reports) })
			}
			i := slices.IndexFunc(reports, func(r events.Report) bool { return r.Code == args[0] })
			if i < 0 {
				return &events.Error{Code: events.CodeNotFound, Details: []events.Detail{},
					Message: fmt.Sprintf("there is no report %q that you may export; `sluice reports` lists them", args[0])}
			}
			return a.show(reports[i], func() { a.printReport(reports[i]) })
		}),
	}
}

func bilingual(english, chinese string) string {
	return strings.TrimSuffix(english+" / "+chinese, " / ")
}

func (a *app) printReports(reports []events.Report) {
	rows := [][]string{{"REPORT", "TITLE", "FILTERS"}}
	for _, r := range reports {
		var filters []string
		for _, f := range r.Filters {
			filters = append(filters, f.Name)
		}
		rows = append(rows, []string{r.Code, bilingual(r.Title, r.TitleZh), strings.Join(filters, ", ")})
	}
	a.table("", rows)
	a.say("For a report's fields, run: %s", commandLine("reports", "REPORT"))
}

func (a *app) printReport(r events.Report) {
	notes := func(flags map[string]bool) (set []string) {
		for note, holds := range flags {
			if holds {
				set = append(set, note)
			}
		}
		slices.Sort(set)
		return set
	}
	a.say("%s: %s\n%s\n", r.Code, bilingual(r.Title, r.TitleZh), strings.TrimSpace(r.Description+" Times are in "+r.TimeZone+"."))
	rows := [][]string{{"FIELD", "TYPE", "TITLE", "NOTES"}}
	for _, f := range r.Fields {
		rows = append(rows, []string{f.Name, f.Type, bilingual(f.Title, f.TitleZh),
			strings.Join(notes(map[string]bool{"sortable": f.Sortable, "masked": f.Masked, "only with --fields": f.Optional}), ", ")})
	}
	a.table("", rows)
	rows = [][]string{{}, {"FILTER", "TAKES", "NOTES"}}
	for _, f := range r.Filters {
		takes := map[string]string{
			events.FilterEquals:      "one value",
			events.FilterList:        "A,B,...",
			events.FilterDateRange:   "2025-01-01..2025-01-31",
			events.FilterTimeRange:   "2025-01-31T09:00..2025-01-31T10:00, or 2h..",
			events.FilterNumberRange: "10..99.5",
			events.FilterContains:    "a part of the text",
		}[f.Type]
		for _, v := range f.Values {
			takes += ", " + v.Value
			if v.Label != "" {
				takes += " (" + v.Label + ")"
			}
		}
		filterNotes := notes(map[string]bool{"required": f.Required, "only with --reveal": f.Masked})
		rows = append(rows, []string{f.Name, strings.TrimPrefix(takes, ", "), strings.Join(filterNotes, ", ")})
	}
	if len(r.Filters) > 0 {
		a.table("", rows)
	}
}
