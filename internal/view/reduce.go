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

// Reduce returns a completion event without its lists. It still fits its schema, and keeps its id, status and counts.
func Reduce(payload []byte) ([]byte, error) {
	var event events.Envelope
	if json.Unmarshal(payload, &event) != nil {
		return nil, errNoCompletion
	}
	switch event.Type {
	case events.Type(events.TopicImportCompleted), events.Type(events.TopicImportProposed):
		return reduce(event, bareImport)
	case events.Type(events.TopicExportCompleted):
		return reduce(event, bareTask)
	}
	return nil, errNoCompletion
}

func reduce[T any](event events.Envelope, strip func(T) T) (_ []byte, err error) {
	var data T
	if json.Unmarshal(event.Data, &data) != nil {
		return nil, errNoCompletion
	}
	if event.Data, err = json.Marshal(strip(data)); err != nil {
		return nil, err
	}
	return json.Marshal(event)
}

func bareImport(imp events.Import) events.Import {
	imp.Namespaces, imp.Errors = []events.NamespaceRef{}, []events.RowError{}
	imp.ErrorMessage = new(cutter).text(imp.ErrorMessage, maxBareText)
	imp.Reason = new(cutter).text(imp.Reason, maxBareText)
	imp.Emergency = new(cutter).text(imp.Emergency, maxBareText)
	imp.Proposal, imp.Approvers = nil, nil
	imp.Warnings, imp.WarningCodes = nil, nil
	warn(&imp, catalog.English, model.Say("event_reduced",
		"this event could not be sent whole; its namespaces, errors and warnings are at /api/v1/imports/{import}", "import", imp.ID))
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
