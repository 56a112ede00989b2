package view

import (
	"encoding/json"
	"errors"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// maxBareText is how many characters of an errorMessage a bare event keeps.
const maxBareText = 200

var errNoCompletion = errors.New("the stored event is not a completion that this release can read")

// Reduce returns two smaller forms of a completion event. Both fit its schema, and keep its id, status and counts.
// bounded is within today's limits, which an event stored by the first release may not be. bare has no lists.
func Reduce(payload []byte) (bounded, bare []byte, err error) {
	var event events.Envelope
	if json.Unmarshal(payload, &event) != nil {
		return nil, nil, errNoCompletion
	}
	switch event.Type {
	case events.Type(events.TopicImportCompleted), events.Type(events.TopicImportProposed):
		return reduce(event, func(imp events.Import) events.Import { return boundedImport(imp, catalog.English) }, bareImport)
	case events.Type(events.TopicExportCompleted):
		return reduce(event, boundedTask, bareTask)
	}
	return nil, nil, errNoCompletion
}

func reduce[T any](event events.Envelope, bound, strip func(T) T) (bounded, bare []byte, err error) {
	var data T
	if json.Unmarshal(event.Data, &data) != nil {
		return nil, nil, errNoCompletion
	}
	data = bound(data)
	bounded, boundedErr := withData(event, data)
	bare, bareErr := withData(event, strip(data))
	return bounded, bare, errors.Join(boundedErr, bareErr)
}

func withData(event events.Envelope, data any) (_ []byte, err error) {
	event.Data, err = json.Marshal(data)
	if err != nil {
		return nil, err
	}
	return json.Marshal(event)
}

func bareImport(imp events.Import) events.Import {
	imp.Namespaces, imp.Errors = []events.NamespaceRef{}, []events.RowError{}
	imp.ErrorMessage = new(cutter).text(imp.ErrorMessage, maxBareText)
	imp.Reason = new(cutter).text(imp.Reason, maxBareText)
	imp.Proposal, imp.Approvers = nil, nil
	imp.Warnings, imp.WarningCodes = nil, nil
	warn(&imp, catalog.English, model.Say("event_reduced",
		"this event could not be sent whole; its namespaces, errors and warnings are at /api/v1/imports/%s", imp.ID))
	return imp
}

func bareTask(task events.Task) events.Task {
	c := &cutter{}
	task.Filters = nil
	task.ErrorMessage = c.text(task.ErrorMessage, maxBareText)
	if c.cut {
		task.ErrorMessage += " (the rest is at /api/v1/reports/export/tasks/" + task.TaskID + ")"
	}
	return task
}
