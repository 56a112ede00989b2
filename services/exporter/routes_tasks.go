package exporter

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/exporter/internal/table"
)

// TaskPath is the input that names a task.
type TaskPath struct {
	ID string `path:"taskId"`
}

// taskFor returns a task of the caller's own, or any task to an admin. A file holds
// what its operator could see, so another's looks like one that does not exist.
func (r routes) taskFor(ctx context.Context, call *httpapi.Call, id string) (*store.Task, error) {
	task, err := r.Store.Task(ctx, id)
	if errors.Is(err, store.ErrNotFound) || err == nil && !call.Admin && task.Actor.Name != call.Name {
		return nil, httpapi.Errorf(events.CodeNotFound, "there is no task %.40q that %s may see; `sluice exports` lists them", id,
			call.Name)
	}
	return task, err
}

// show adds a fresh download URL to a task that has a file.
func (r routes) show(call *httpapi.Call, task *store.Task) events.Task {
	shown := view.Task(task)
	if task.Status != events.Success {
		return shown
	}
	base := strings.TrimSuffix(r.Export.PublicURL, "/")
	if request := call.Request; base == "" && (request.TLS != nil || request.Header.Get("X-Forwarded-Proto") == "https") {
		base = "https://" + request.Host
	} else if base == "" {
		base = "http://" + request.Host
	}
	shown.DownloadExpiresAt = new(task.Now.Add(r.Export.URLLifetime).Truncate(time.Second))
	expires := strconv.FormatInt(shown.DownloadExpiresAt.Unix(), 10)
	shown.DownloadURL = fmt.Sprintf("%s%s%s/%s/file?expires=%s&signature=%s", base, httpapi.Prefix, tasksPath, task.ID, expires,
		sign(task, expires))
	return shown
}

func sign(task *store.Task, expires string) string {
	mac := hmac.New(sha256.New, []byte(task.SigningKey))
	fmt.Fprintf(mac, "%s\n%s", task.ID, expires)
	return fmt.Sprintf("%x", mac.Sum(nil))
}

func isSigned(task *store.Task, expires, signature string) bool {
	return task.Blob != "" && hmac.Equal([]byte(signature), []byte(sign(task, expires)))
}

func (r routes) listTasks(ctx context.Context, call *httpapi.Call, in *httpapi.Paging) (*httpapi.Body[events.Page[events.Task]], error) {
	operator, before := call.Name, int64(math.MaxInt64)
	if err := httpapi.ReadCursor(in.Cursor, &before); err != nil {
		return nil, err
	}
	if call.Admin {
		operator = ""
	}
	tasks, err := r.Store.Tasks(ctx, operator, before, in.Limit+1)
	page := httpapi.NewPage[events.Task]()
	if len(tasks) > in.Limit {
		tasks, page.NextCursor = tasks[:in.Limit], httpapi.Cursor(tasks[in.Limit-1].Seq)
	}
	for i := range tasks {
		page.Items = append(page.Items, r.show(call, &tasks[i]))
	}
	return httpapi.Reply(page, err)
}

func (r routes) getTask(ctx context.Context, call *httpapi.Call, in *struct {
	TaskPath
	Wait string `query:"wait" doc:"Wait this long, such as 30s, for the task to settle"`
}) (*httpapi.Body[events.Task], error) {
	var task *store.Task
	err := r.api.Wait(ctx, in.Wait, &r.Store.Changed, func() (settled bool, err error) {
		task, err = r.taskFor(ctx, call, in.ID)
		return err == nil && task.Status.Settled(), err
	})
	if err != nil {
		return nil, err
	}
	return httpapi.Reply(r.show(call, task), nil)
}

func (r routes) cancelTask(ctx context.Context, call *httpapi.Call, in *TaskPath) (*httpapi.Body[events.Task], error) {
	task, err := r.taskFor(ctx, call, in.ID)
	if err != nil {
		return nil, err
	}
	if err := r.Store.CancelTask(ctx, task.Seq, call.Actor()); err == nil {
		r.metrics.count(modeAsync, outcomeCancelled)
	} else if !errors.Is(err, store.ErrMovedOn) {
		return nil, err
	}
	if task, err = r.taskFor(ctx, call, in.ID); err != nil {
		return nil, err
	}
	if task.Status != events.Cancelled {
		return nil, httpapi.Errorf(events.CodeConflict, "task %s has already ended as %s, so it cannot be cancelled", task.ID, task.Status)
	}
	return httpapi.Reply(r.show(call, task), nil)
}

func (r routes) download(ctx context.Context, _ *httpapi.Call, in *struct {
	TaskPath
	Expires   string `query:"expires"`
	Signature string `query:"signature"`
}) (*huma.StreamResponse, error) {
	task, err := r.Store.Task(ctx, in.ID)
	if errors.Is(err, store.ErrNotFound) || err == nil && !isSigned(task, in.Expires, in.Signature) {
		return nil, httpapi.Errorf(events.CodeForbidden, "this download URL is not valid; use a task's downloadUrl whole and unchanged")
	} else if err != nil {
		return nil, err
	}
	if expires, _ := strconv.ParseInt(in.Expires, 10, 64); task.Now.Unix() >= expires {
		return nil, httpapi.Errorf(events.CodeForbidden,
			"this download URL has expired; get the task again for a fresh one, or run: sluice exports %s -o FILE", task.ID)
	}
	blob, err := r.Blobs.NewReader(ctx, task.Blob, nil)
	if blobs.Missing(err) {
		return nil, httpapi.Errorf(events.CodeGone, "the file is no longer in the blob store; "+
			"export again. If the task is recent, check that every exporter has the same SLUICE_BLOB_URL")
	} else if err != nil {
		return nil, err
	}
	content, _, err := r.Store.Keys().OpenStream(task.Blob, blob)
	if err != nil {
		return nil, errors.Join(err, blob.Close())
	}
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		defer blob.Close()
		ctx.SetHeader(events.HeaderExportRows, strconv.Itoa(task.Rows))
		ctx.SetHeader(events.HeaderExportTruncated, strconv.FormatBool(task.Truncated))
		// The length is the task's own, so that a blob that was cut shows as a cut download.
		httpapi.Download(task.FileName, table.MediaTypes[task.Format], task.Bytes, content).Body(ctx)
	}}, nil
}
