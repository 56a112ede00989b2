// Package items reads the JSON items of an import-requested event.
package items

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/model"
)

// Read calls each for every item, numbered from 1. Its errors are as those of input.ReadFile.
func Read(data []byte, each func(*model.Change) error) (warnings []string, err error) {
	var items []map[string]json.RawMessage
	if json.Unmarshal(data, &items) != nil || len(items) == 0 {
		return nil, model.RefuseInput("invalid_items", "items must be an array of one or more objects, each with a key and a value")
	}
	unknown := map[string]bool{}
	for i, item := range items {
		change := take(item)
		change.Origin.Line = i + 1
		if err := each(change); err != nil {
			return nil, err
		}
		for name := range item {
			unknown[fmt.Sprintf("%.40q", name)] = true
		}
	}
	if names := slices.Sorted(maps.Keys(unknown)); len(names) > 0 {
		warnings = append(warnings, "unknown item fields were ignored: "+strings.Join(names[:min(len(names), 20)], ", "))
	}
	return warnings, nil
}

// take removes the known fields from an item, and returns the change that they state.
func take(item map[string]json.RawMessage) *model.Change {
	change := &model.Change{}
	for field := range model.NumFields {
		raw, given := item[field.String()]
		delete(item, field.String())
		if !given || string(raw) == "null" {
			continue
		}
		text, ok := asText(raw, field == model.FieldDependsOn)
		change.SetText(field, text)
		if !ok {
			change.Faults = append(change.Faults, model.Fault{Field: field.String(), Code: "invalid_type",
				Message: field.String() + " must be a string, a number or a boolean; send JSON values as strings"})
		}
	}
	if !change.Fields().Has(model.FieldValue) {
		change.Value = model.Some("") // an absent value would keep a stored secret
		if !change.Delete {
			change.Faults = append(change.Faults, model.Fault{Field: model.FieldValue.String(), Code: "required",
				Message: `the value is missing or null; send "" for an empty one`})
		}
	}
	return change
}

// asText returns a JSON value as text. Numbers and booleans are taken as written, so
// that 1.10 and a 19-digit id keep every digit, and a flag may be true or "yes".
func asText(raw json.RawMessage, isList bool) (text string, ok bool) {
	if json.Unmarshal(raw, &text) == nil {
		return text, true
	}
	var parts []string
	if isList && json.Unmarshal(raw, &parts) == nil {
		return strings.Join(parts, ","), true
	}
	return string(raw), raw[0] != '{' && raw[0] != '['
}
