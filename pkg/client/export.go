package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/sluice/sluice/pkg/events"
)

// Reports lists the reports that the caller may export.
func (c *Client) Reports(ctx context.Context) (all []events.Report, err error) {
	for paging := (Paging{Limit: 1000}); ; {
		page, err := get[events.Page[events.Report]](ctx, c, "/reports", paging.params())
		if err != nil {
			return nil, err
		}
		all = append(all, page.Items...)
		paging.Cursor = page.NextCursor
		if paging.Cursor == "" {
			return all, nil
		}
	}
}

// Export writes a report to w. If the server makes the export a task, Export waits
// for it. After an error, w may hold part of a file, which must be discarded.
func (c *Client) Export(ctx context.Context, r events.ExportRequest, w io.Writer) (*events.ExportedFile, error) {
	response, err := c.send(ctx, request{method: http.MethodPost, path: "/reports/export", body: r})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusAccepted {
		return copyExport(w, response)
	}
	task, err := decode[events.Task](response)
	if err != nil {
		return nil, err
	}
	if task, err = c.AwaitTask(ctx, task.TaskID, nil); err != nil {
		return nil, err
	}
	return c.Download(ctx, task, w)
}

// StartExport returns a task as soon as it is accepted.
func (c *Client) StartExport(ctx context.Context, r events.ExportRequest) (*events.Task, error) {
	return call[events.Task](ctx, c, request{method: http.MethodPost, path: "/reports/export/async", body: r})
}

func taskRoute(id string) string { return route("reports", "export", "tasks", id) }

// Task returns a task, with a fresh download URL, after waiting up to wait for it to settle.
func (c *Client) Task(ctx context.Context, id string, wait time.Duration) (*events.Task, error) {
	return get[events.Task](ctx, c, taskRoute(id), params{"wait": wait})
}

// AwaitTask returns a task once it has settled. progress, if not nil, sees it a few
// times a second until then. AwaitTask rides out an outage of up to a minute.
func (c *Client) AwaitTask(ctx context.Context, id string, progress func(*events.Task)) (*events.Task, error) {
	read := func(wait time.Duration) (*events.Task, error) { return c.Task(ctx, id, wait) }
	return await(ctx, read, func(task *events.Task) bool { return task.Status.Settled() }, progress)
}

// Tasks lists the caller's tasks, or an admin everyone's, newest first.
func (c *Client) Tasks(ctx context.Context, p Paging) (*events.Page[events.Task], error) {
	return get[events.Page[events.Task]](ctx, c, "/reports/export/tasks", p.params())
}

// CancelTask stops a task. Cancelling twice is harmless.
func (c *Client) CancelTask(ctx context.Context, id string) (*events.Task, error) {
	return call[events.Task](ctx, c, request{method: http.MethodDelete, path: taskRoute(id)})
}

// Download writes the file of a task that Task or AwaitTask returned. It asks the
// client's own server, whichever host the task's URL names.
func (c *Client) Download(ctx context.Context, task *events.Task, w io.Writer) (*events.ExportedFile, error) {
	if task.ErrorMessage != "" {
		return nil, fmt.Errorf("task %s is %s: %s", task.TaskID, task.Status, task.ErrorMessage)
	}
	signed, err := url.Parse(task.DownloadURL)
	if err != nil || task.DownloadURL == "" {
		return nil, fmt.Errorf("task %s (%s) has no download URL; get it again once it has succeeded", task.TaskID, task.Status)
	}
	response, err := c.send(ctx, request{method: http.MethodGet, path: taskRoute(task.TaskID) + "/file",
		query: params{"expires": signed.Query().Get("expires"), "signature": signed.Query().Get("signature")}})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return copyExport(w, response)
}

func copyExport(w io.Writer, response *http.Response) (*events.ExportedFile, error) {
	header := response.Header
	rows, err := strconv.Atoi(header.Get(events.HeaderExportRows))
	if err != nil {
		return nil, errors.New("the answer is not an export of Sluice's; check the server's URL and any proxy in between")
	}
	_, disposition, _ := mime.ParseMediaType(header.Get("Content-Disposition")) // the name is only a suggestion
	file := &events.ExportedFile{
		FileName: disposition["filename"], ContentType: header.Get("Content-Type"),
		Rows: rows, Truncated: header.Get(events.HeaderExportTruncated) == "true",
	}
	if file.Bytes, err = io.Copy(w, response.Body); err != nil {
		return nil, fmt.Errorf("download the file: %w", err)
	}
	return file, nil
}
