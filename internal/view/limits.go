package view

import (
	"encoding/json"
	"maps"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// These limits keep a completion event under 512 KiB, however its text is escaped.

// Limits in characters. JSON can take six bytes for one.
const (
	maxName = 255
	// maxText bounds a warning, and the message and each param of an error that an import carries.
	maxText = 1000
	// maxLongText bounds an errorMessage, and the texts of an error in the full list.
	maxLongText = 16_000
)

// Limits in bytes of JSON.
const (
	maxFiltersBytes  = 128 << 10
	maxErrorsBytes   = 224 << 10
	maxWarningsBytes = 64 << 10
)

// A cutter shortens things, and remembers whether it had to.
type cutter struct{ cut bool }

// text keeps limit characters and adds an ellipsis. The result is one too long, so text that was cut before
// it was stored is still known as cut when it is shown.
func (c *cutter) text(s string, limit int) string {
	count := 0
	for at := range s {
		if count == limit {
			c.cut = true
			return s[:at] + "…"
		}
		count++
	}
	return s
}

func (c *cutter) rowError(e events.RowError, limit int) events.RowError {
	for _, name := range []*string{&e.Sheet, &e.App, &e.Env, &e.Key, &e.Field} {
		*name = c.text(*name, maxName)
	}
	e.Message = c.text(e.Message, limit)
	e.Params = maps.Clone(e.Params)
	for name, value := range e.Params {
		e.Params[name] = c.text(value, limit)
	}
	return e
}

// fit returns as many items, each shortened, as room holds in JSON. The result is never nil.
func fit[T any](c *cutter, items []T, room int, shorten func(T) T) []T {
	kept := []T{}
	for _, item := range items {
		item = shorten(item)
		encoded, err := json.Marshal(item)
		room -= len(encoded) + len(",")
		if err != nil || room < 0 {
			c.cut = true
			break
		}
		kept = append(kept, item)
	}
	return kept
}

// boundedImport cuts an import to the limits. If it had to, its last warning says so.
func boundedImport(imp events.Import, language catalog.Language) events.Import {
	c := &cutter{}
	o := &imp.Options
	for _, name := range []*string{&imp.FileName, &o.App, &o.Env, &o.Sheet, &o.Encoding, &o.Format, &o.Profiles, &o.Set} {
		*name = c.text(*name, maxName)
	}
	imp.ErrorMessage = c.text(imp.ErrorMessage, maxLongText)
	imp.Errors = fit(c, imp.Errors, maxErrorsBytes, func(e events.RowError) events.RowError { return c.rowError(e, maxText) })
	imp.Warnings = fit(c, imp.Warnings, maxWarningsBytes, func(w string) string { return c.text(w, maxText) })
	imp.WarningCodes = imp.WarningCodes[:len(imp.Warnings)]
	if c.cut {
		warn(&imp, language, model.Say("cut_short",
			"long texts or lists are cut short here; every error is at /api/v1/imports/{import}/errors", "import", imp.ID))
	}
	return imp
}

func warn(imp *events.Import, language catalog.Language, warning model.Message) {
	imp.Warnings, imp.WarningCodes = append(imp.Warnings, language.Text(warning)), append(imp.WarningCodes, warning.Gist())
}

func boundedTask(task events.Task) events.Task {
	c := &cutter{}
	for _, name := range []*string{&task.ReportCode, &task.Format, &task.FileName} {
		*name = c.text(*name, maxName)
	}
	task.ErrorMessage, task.Warning = c.text(task.ErrorMessage, maxLongText), c.text(task.Warning, maxLongText)
	if filters, _ := json.Marshal(task.Filters); len(filters) > maxFiltersBytes {
		task.Filters = nil
	}
	return task
}
