package view

import (
	"encoding/json"
	"fmt"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// Reporter is the store's Reporter.
type Reporter struct{}

// ImportCompleted returns an import's import-completed event.
func (Reporter) ImportCompleted(imp *store.Import, standing store.Standing) (store.Completion, error) {
	// A preview settles a second time when it is applied or cancelled.
	id := imp.ID
	if imp.Status == events.Previewed {
		id += ".preview"
	}
	event, err := events.New(events.TopicImportCompleted, events.Source, id, imp.FinishedAt, Import(imp, standing))
	if err != nil {
		return store.Completion{}, err
	}
	event.Subject, event.TraceParent = imp.ID, imp.TraceParent
	return completion(events.TopicImportCompleted, event, imp.Actor, imp.Request)
}

// TaskCompleted returns a task's export-completed event.
func (Reporter) TaskCompleted(task *store.Task) (store.Completion, error) {
	event, err := events.New(events.TopicExportCompleted, events.Source, task.ID, task.FinishedAt, Task(task))
	if err != nil {
		return store.Completion{}, err
	}
	event.Subject, event.TraceParent = task.ID, task.TraceParent
	return completion(events.TopicExportCompleted, event, task.Actor, task.Request)
}

// completion keys an event by its sender, so that one sender's completions stay in order.
func completion(topic string, event events.Envelope, actor model.Actor, request *events.Request) (store.Completion, error) {
	key := actor.Name
	if request != nil {
		key = request.Source
	}
	payload, err := json.Marshal(event)
	return store.Completion{Topic: topic, Key: key, Payload: string(payload)}, err
}

// Explain says why an import did not publish everything, and what to do.
func (Reporter) Explain(imp *store.Import, why store.Reason) string {
	switch {
	case why.CancelledBy != nil:
		return "cancelled by " + why.CancelledBy.Name + "; nothing was published"
	case why.ExpiredAfter != nil:
		return fmt.Sprintf("the preview was not applied within %s (retention.previews), so nothing was published; preview again",
			*why.ExpiredAfter)
	case why.Stale:
		return "the configuration has changed since this preview was made; preview again"
	case why.BatchRefused:
		return "the database refused a batch, so nothing was published; remove the cause, then run: sluice retry " + imp.ID
	}
	return fmt.Sprintf("the database refused %d of %d batches; remove the cause, then run: sluice retry %s",
		why.BatchesLeftOut, imp.Batches, imp.ID)
}
