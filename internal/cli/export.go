package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

type exportFlags struct {
	request      events.ExportRequest
	output, sort string
	filters      []string
}

func (a *app) exportCommand() *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use: "export REPORT", Short: "Export a report to an xlsx, CSV or PDF file", Args: takes(1),
		Example: `  sluice export CONFIG_ITEMS -o billing.xlsx --filter app=billing --filter env=prod,staging
  sluice export CONFIG_CHANGES -o january.pdf --filter dateRange=2025-01-01..2025-01-31 --sort key
  sluice export CONFIG_CHANGES -o incident.csv --filter timeRange=14:05..14:20 --filter 'app=svc*'`,
		PreRunE: func(cmd *cobra.Command, args []string) error { return f.parse(cmd, args[0]) },
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			if err := a.addFilters(ctx, c, &f); err != nil {
				return err
			}
			return a.saveTask(ctx, c, f.output, func() (*events.Task, error) { return a.runTask(ctx, c, f.request) })
		}),
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "the `file` to write; its extension gives the format")
	flags.StringVar(&f.request.Format, "format", "", "xlsx, csv or pdf, whatever the file is called")
	flags.StringSliceVar(&f.request.Fields, "fields", nil, "the columns, as `a,b`; \"sluice reports REPORT\" lists them")
	flags.StringArrayVar(&f.filters, "filter", nil, "`NAME=VALUE`, NAME=A,B for a list, or NAME=START..END for a range; may be repeated")
	flags.StringVar(&f.sort, "sort", "", "`FIELD` or FIELD:desc")
	flags.IntVar(&f.request.MaxRows, "max-rows", 0,
		"cut the file at this many rows, at most 1000000; without it, more than 100000 is an error")
	flags.IntVar(&f.request.PageSize, "page-size", 0, "rows to read and look up at a time (default 5000)")
	flags.BoolVar(&f.request.Reveal, "reveal", false, "leave secrets and masked fields unmasked")
	flags.StringVar(&f.request.Language, "language", "", "the language of the column titles: en or zh")
	_ = cmd.MarkFlagRequired("output") // it was defined just above
	return cmd
}

func (f *exportFlags) parse(cmd *cobra.Command, code string) error {
	r := &f.request
	r.ReportCode = code
	r.Format = strings.ToLower(cmp.Or(r.Format, strings.TrimPrefix(filepath.Ext(f.output), ".")))
	if !slices.Contains([]string{events.FormatXLSX, events.FormatCSV, events.FormatPDF}, r.Format) {
		return usagef("end the file's name in .xlsx, .csv or .pdf, or give one of those with --format")
	}
	for flag, value := range map[string]int{"max-rows": r.MaxRows, "page-size": r.PageSize} {
		if cmd.Flags().Changed(flag) && value == 0 {
			return usagef("--%s must be at least 1", flag)
		}
	}
	for i, name := range r.Fields {
		r.Fields[i] = strings.TrimSpace(name)
	}
	if f.sort != "" {
		field, order, _ := strings.Cut(f.sort, ":")
		r.Sort = &events.Sort{Field: field, Order: order}
	}
	for _, filter := range f.filters {
		if !strings.Contains(filter, "=") {
			return usagef("--filter %s needs a value; write NAME=VALUE", shellWord(filter))
		}
	}
	return nil
}

// runTask starts a task and waits for it. An interrupt cancels it, as nobody is left to take the file.
func (a *app) runTask(ctx context.Context, c *client.Client, request events.ExportRequest) (*events.Task, error) {
	started, err := c.StartExport(ctx, request)
	if err != nil {
		return nil, err
	}
	task, err := a.awaitTask(ctx, c, started.TaskID)
	if err != nil && ctx.Err() != nil {
		cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		task, err = c.CancelTask(cleanup, started.TaskID)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; the task may go on, so look with: %s", err, commandLine("exports", started.TaskID))
	}
	return task, nil
}

func (a *app) awaitTask(ctx context.Context, c *client.Client, id string) (*events.Task, error) {
	update, clear := a.progress()
	defer clear()
	if update == nil {
		return c.AwaitTask(ctx, id, nil)
	}
	return c.AwaitTask(ctx, id, func(t *events.Task) { update(plural(t.Rows, "row"), t.Progress) })
}

// saveTask writes the file of the task that settle returns, and exits as its outcome
// says. A path that cannot be written is found before any work is done.
func (a *app) saveTask(ctx context.Context, c *client.Client, path string, settle func() (*events.Task, error)) error {
	var task *events.Task
	err := writeFile(path, func(w io.Writer) (err error) {
		if task, err = settle(); err != nil {
			return err
		}
		if task.Status != events.Success {
			return exit(exitFailed)
		}
		if _, err := c.Download(ctx, task, w); err != nil {
			return fmt.Errorf("%w; to try again, run: %s", err, commandLine("exports", task.TaskID, "-o", path))
		}
		return nil
	})
	switch {
	case task == nil || err != nil && task.Status == events.Success:
		return err
	case task.Status != events.Success:
		fmt.Fprintln(a.err, printable(fmt.Sprintf("sluice: the export is %s, and wrote no file: %s", task.Status, task.ErrorMessage), "\n"))
		return cmp.Or(a.show(task, func() {}), err)
	case task.Truncated:
		fmt.Fprintf(a.err, "The file was cut at %s, and more match. Raise --max-rows or narrow the filters.\n", plural(task.Rows, "row"))
		err = exit(exitPartial)
	}
	if task.Warning != "" {
		fmt.Fprintln(a.err, printable(a.language.Sayf("outcome.warning", "Warning: {warning}", "warning", task.Warning), "\n"))
	}
	return cmp.Or(a.show(task, func() { a.say("Wrote %s to %s.", plural(task.Rows, "row"), path) }), err)
}
