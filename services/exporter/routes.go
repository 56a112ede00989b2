package exporter

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/exporter/internal/table"
)

const tasksPath = "/reports/export/tasks"

// routes are the service's HTTP handlers.
type routes struct {
	*Service
	api *httpapi.API
}

// Routes registers everything under /reports.
func (s *Service) Routes(api *httpapi.API) {
	r, op := routes{s, api}, httpapi.Op
	orFile := func(content map[string]*huma.MediaType) map[string]*huma.MediaType {
		for _, mediaType := range table.MediaTypes {
			content[mediaType] = &huma.MediaType{Schema: &huma.Schema{Type: "string", Format: "binary"}}
		}
		return content
	}
	export := op("export", "POST /reports/export", "Export a report: the file, or a task if it is large")
	export.Responses = map[string]*huma.Response{
		"200": {Description: "The file, with the headers X-Export-Rows and X-Export-Truncated; JSON with encoding=base64",
			Content: orFile(api.JSON(events.ExportedFile{}))},
		"202":     {Description: "A task", Content: api.JSON(events.Task{})},
		"default": {Description: "Error", Content: api.JSON(events.Error{})},
	}
	async := op("createTask", "POST /reports/export/async", "Export a report as a task")
	async.DefaultStatus = http.StatusAccepted
	download := op("downloadTask", "GET "+tasksPath+"/{taskId}/file", "Download a task's file through its downloadUrl")
	download.Responses = map[string]*huma.Response{"200": {Description: "The file", Content: orFile(map[string]*huma.MediaType{})}}

	httpapi.Route(api, op("listReports", "GET /reports", "List the reports, fields and filters that the caller may use"), r.listReports)
	httpapi.Route(api, export, r.exportNow)
	httpapi.Route(api, async, r.exportLater)
	// These two read their own body, so that one answer can list every fault.
	api.DescribeJSON(export, events.ExportRequest{})
	api.DescribeJSON(async, events.ExportRequest{})
	httpapi.Route(api, op("listTasks", "GET "+tasksPath, "List the caller's export tasks, newest first"), r.listTasks)
	httpapi.Route(api, op("getTask", "GET "+tasksPath+"/{taskId}", "Get a task with a fresh download URL, or wait for it to settle"),
		r.getTask)
	httpapi.Route(api, op("cancelTask", "DELETE "+tasksPath+"/{taskId}", "Cancel a task"), r.cancelTask)
	httpapi.Open(api, download, r.download)
}

func (r routes) listReports(_ context.Context, call *httpapi.Call, in *httpapi.Paging) (*httpapi.Body[events.Page[events.Report]], error) {
	from := 0
	if err := httpapi.ReadCursor(in.Cursor, &from); err != nil || from < 0 {
		return nil, httpapi.ErrCursor
	}
	all := r.catalog.Load().Describe(call.Principal)
	for i := range all {
		translate(&all[i], call.Language())
	}
	page := events.Page[events.Report]{Items: all[min(from, len(all)):]}
	if len(page.Items) > in.Limit {
		page.Items, page.NextCursor = page.Items[:in.Limit], httpapi.Cursor(from+in.Limit)
	}
	return httpapi.Reply(page, nil)
}

// translate gives a built-in report's description and choices in a language. Other reports say what their definitions do.
func translate(r *events.Report, language catalog.Language) {
	description := language.Word("report", r.Code)
	if description == "" || !r.BuiltIn {
		return
	}
	r.Description = description
	for _, filter := range r.Filters {
		for i, choice := range filter.Values {
			filter.Values[i].Label = language.Word(filter.Name, choice.Value)
		}
	}
}
