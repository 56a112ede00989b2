package view

import (
	"encoding/json"
	"fmt"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/tasks"
	"github.com/sluice/sluice/pkg/events"
)

// Reporter is the store's Reporter.
type Reporter struct{}

// ImportCompleted returns an import's import-completed event, or a proposal's import-proposed.
func (Reporter) ImportCompleted(imp *model.Import, standing model.Standing) (store.Completion, error) {
	// A preview settles a second time when it is applied or cancelled.
	topic, id := events.TopicImportCompleted, imp.ID
	switch imp.Status {
	case events.Previewed:
		id += ".preview"
	case events.Proposed:
		topic, id = events.TopicImportProposed, fmt.Sprintf("%s.proposal.%d", id, imp.Proposal.Round)
	}
	event, err := events.New(topic, events.Source, id, imp.FinishedAt, Import(imp, standing, catalog.English))
	if err != nil {
		return store.Completion{}, err
	}
	event.Subject, event.TraceParent = imp.ID, imp.TraceParent
	return completion(topic, event, imp.Actor, imp.Request)
}

// TaskCompleted returns a task's export-completed event.
func TaskCompleted(task *tasks.Task) (store.Completion, error) {
	event, err := events.New(events.TopicExportCompleted, events.Source, task.ID, task.FinishedAt, Task(task, catalog.English))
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
func (Reporter) Explain(imp *model.Import, why store.Reason) model.Message {
	switch {
	case why.CancelledBy != nil && imp.Rolling():
		return model.Say("aborted", "aborted by {who}; nothing was published, and its instances get the published values again",
			"who", why.CancelledBy.Name)
	case why.OverriddenBy != nil:
		return model.Say("overridden",
			"aborted, because {who} set {namespace} {key} meanwhile; nothing of it was published, and its instances get the published values",
			"who", why.OverriddenBy.By.Actor.Name, "namespace", why.OverriddenBy.Name, "key", why.OverriddenBy.Key)
	case why.Aborts != nil:
		return model.Say("aborts_rollout", "this has aborted the rollout {import}, which was changing {namespace} {key}",
			"import", imp.ID, "namespace", why.Aborts.Name, "key", why.Aborts.Key)
	case why.CancelledBy != nil && imp.Status == events.Proposed:
		return model.Say("cancelled.proposal", "withdrawn by {who}; nothing was published", "who", why.CancelledBy.Name)
	case why.CancelledBy != nil:
		return model.Say("cancelled", "cancelled by {who}; nothing was published", "who", why.CancelledBy.Name)
	case why.RejectedBy != nil && why.Comment == "":
		return model.Say("rejected", "rejected by {who}, so nothing was published", "who", why.RejectedBy.Name)
	case why.RejectedBy != nil:
		return model.Say("rejected.with_reason", "rejected by {who}, so nothing was published: {reason}",
			"who", why.RejectedBy.Name, "reason", why.Comment)
	case why.ExpiredAfter != nil && imp.Status == events.Proposed:
		return model.Say("proposal_expired",
			"the proposal was not approved within {time} (retention.previews), so nothing was published; propose it again",
			"time", *why.ExpiredAfter)
	case why.ExpiredAfter != nil:
		return model.Say("preview_expired",
			"the preview was not applied within {time} (retention.previews), so nothing was published; preview again",
			"time", *why.ExpiredAfter)
	case why.ReachMoved:
		return model.Say("reach_moved", "an app's sluice.include changed who receives this import while it was being written, "+
			"so nothing was published; retry it")
	case why.BatchRefused:
		return model.Say("batch_refused",
			"the database refused a batch, so nothing was published; remove the cause, then run: sluice retry {import}", "import", imp.ID)
	}
	return model.Say("batches_left_out",
		"the database refused {count} of {total} batches; remove the cause, then run: sluice retry {import}",
		"count", why.BatchesLeftOut, "total", imp.Batches, "import", imp.ID)
}
