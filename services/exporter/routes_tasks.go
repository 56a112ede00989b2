package exporter

import (
	"context"
	"errors"
	"math"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/tasks"
	"github.com/sluice/sluice/pkg/events"
)

// TaskPath is the input that names a task.
type TaskPath struct {
	ID string `path:"taskId"`
}

// taskFor returns a task of the caller's own, or any task to an admin. A file holds
// what its operator could see, so another's looks like one that does not exist.
func (r routes) taskFor(ctx context.Context, call *httpapi.Call, id string) (*tasks.Task, error) {
	notFound := model.Refuse(events.CodeNotFound, "no_task",
		"there is no task {task} that {who} may see; `sluice exports` lists them", "task", model.Quote(id, 40), "who", call.Name)
	task, err := r.tasks.Get(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, notFound
	}
	if err == nil && !call.Admin && task.Actor.Name != call.Name {
		return nil, httpapi.Audited(notFound, model.AuditRecord{Detail: "the task is hidden, as it is another principal's"})
	}
	return task, err
}

func (r routes) listTasks(ctx context.Context, call *httpapi.Call, in *httpapi.Paging) (*httpapi.Body[events.Page[events.Task]], error) {
	operator, before := call.Name, int64(math.MaxInt64)
	if err := httpapi.ReadCursor(in.Cursor, &before); err != nil {
		return nil, err
	}
	if call.Admin {
		operator = ""
	}
	found, err := r.tasks.List(ctx, operator, before, in.Limit+1)
	page := httpapi.NewPage[events.Task]()
	found, page.NextCursor = httpapi.CutPage(found, in.Limit, func(t tasks.Task) any { return t.Seq })
	for i := range found {
		shown, err := r.show(ctx, call, &found[i])
		if err != nil {
			return nil, err
		}
		page.Items = append(page.Items, shown)
	}
	return httpapi.Reply(page, err)
}

func (r routes) getTask(ctx context.Context, call *httpapi.Call, in *struct {
	TaskPath
	Wait string `query:"wait" doc:"Wait this long, such as 30s, for the task to settle"`
}) (*httpapi.Body[events.Task], error) {
	var task *tasks.Task
	wait, err := httpapi.ParseWait(in.Wait)
	if err != nil {
		return nil, err
	}
	err = call.Wait(ctx, wait, &r.Store.Changed, func() (settled bool, err error) {
		task, err = r.taskFor(ctx, call, in.ID)
		return err == nil && task.Status.Settled(), err
	})
	if err != nil {
		return nil, err
	}
	return httpapi.Reply(r.show(ctx, call, task))
}

func (r routes) cancelTask(ctx context.Context, call *httpapi.Call, in *TaskPath) (*httpapi.Body[events.Task], error) {
	task, err := r.taskFor(ctx, call, in.ID)
	if err != nil {
		return nil, err
	}
	if err := r.tasks.Cancel(ctx, task.Seq, call.Actor()); err == nil {
		r.metrics.count(modeAsync, outcomeCancelled)
	} else if !errors.Is(err, store.ErrMovedOn) {
		return nil, err
	}
	if task, err = r.taskFor(ctx, call, in.ID); err != nil {
		return nil, err
	}
	if task.Status != events.Cancelled {
		return nil, model.Refuse(events.CodeConflict, "task_ended",
			"task {task} has already ended as {status}, so it cannot be cancelled", "task", task.ID, "status", task.Status)
	}
	return httpapi.Reply(r.show(ctx, call, task))
}
