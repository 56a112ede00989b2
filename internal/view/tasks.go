package view

import (
	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/store/tasks"
	"github.com/sluice/sluice/pkg/events"
)

// Task returns a task as the API and events show it, without a download URL.
func Task(t *tasks.Task, language catalog.Language) events.Task {
	shown := events.Task{
		TaskID: t.ID, ReportCode: t.ReportCode, Format: t.Format, Operator: t.Actor.Name, Status: t.Status,
		Progress: t.Progress, Rows: t.Rows, Truncated: t.Truncated, Attempts: t.Attempts, FileName: t.FileName,
		Bytes: t.Bytes, Request: t.Request, CreatedAt: t.CreatedAt, Unmasked: t.Unmasked,
	}
	shown.ErrorMessage, shown.ErrorCode = language.Text(t.Failure()), t.Failure().Gist()
	if len(t.Filters) > 0 {
		shown.Filters = &t.Filters
	}
	if t.Status.Settled() {
		shown.FinishedAt = new(t.FinishedAt)
	}
	return boundedTask(shown)
}
