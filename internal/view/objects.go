package view

import (
	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/store/tasks"
	"github.com/sluice/sluice/pkg/events"
)

// Namespace returns a namespace at its revision.
func Namespace(ns model.Namespace) events.NamespaceRef {
	return events.NamespaceRef{App: ns.App, Env: ns.Env, Revision: ns.Revision}
}

// Item returns an item as the API shows it, without its value if hide is set.
func Item(item *model.Item, importID string, hide bool) events.Item {
	shown := events.Item{
		Key: item.Key, Deleted: item.Deleted, Masked: hide && !item.Deleted, Description: item.Description,
		HotReload: item.HotReload, Secret: item.Secret, Version: item.Version, ImportID: importID, Position: string(item.Position),
	}
	// Any other form says something about the value.
	if !hide || item.Form == model.FormFile || item.Form == model.FormVariable {
		shown.Form = item.Form.Name()
	}
	if !hide && !item.Deleted {
		shown.Value = new(item.Value)
	}
	return shown
}

// Masked returns a key's newest version as anyone who may read it is shown it.
func Masked(item *model.PublishedItem) events.Item {
	return Item(&item.Item, item.ImportID, secret.Facts{Flagged: item.Secret}.Secret())
}

// Task returns a task as the API and events show it, without a download URL.
func Task(t *tasks.Task, language catalog.Language) events.Task {
	shown := events.Task{
		TaskID: t.ID, ReportCode: t.ReportCode, Format: t.Format, Operator: t.Actor.Name, Status: t.Status,
		Progress: t.Progress, Rows: t.Rows, Truncated: t.Truncated, Attempts: t.Attempts, FileName: t.FileName,
		Bytes: t.Bytes, Request: t.Request, CreatedAt: t.CreatedAt, Unmasked: t.Unmasked,
	}
	shown.ErrorMessage, shown.ErrorCode = language.Text(t.Failure()), t.Failure().Gist()
	shown.Warning = language.Text(model.Join("; ", t.Warnings()...))
	if len(t.Filters) > 0 {
		shown.Filters = &t.Filters
	}
	if t.Status.Settled() {
		shown.FinishedAt = new(t.FinishedAt)
	}
	return boundedTask(shown)
}
