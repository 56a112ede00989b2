// Package items reads the JSON items of an import-requested event.
package items

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/input/sheet"
	"github.com/sluice/sluice/internal/model"
)

// maxUnknown is how many unknown fields a warning names.
const maxUnknown = 20

var errNotItems = model.RefuseInput("invalid_items", "items must be an array of one or more objects, each with a key and a value")

// Read calls each for every item, numbered from 1. Its errors are as those of input.ReadFile.
func Read(data []byte, each func(*model.Change) error) (warnings []model.Message, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, err := decoder.Token(); err != nil || open != json.Delim('[') || !decoder.More() {
		return nil, errNotItems
	}
	unknown := map[string]bool{}
	for line := 1; decoder.More(); line++ {
		var raw json.RawMessage
		if decoder.Decode(&raw) != nil {
			return nil, errNotItems
		}
		if len(raw) > sheet.MaxRowBytes {
			refusal := model.RefuseInput("row_too_large.item", "the item is longer than {limit}; shorten it",
				"limit", sheet.SizeText(sheet.MaxRowBytes))
			return nil, refusal.At("", line)
		}
		var item map[string]json.RawMessage
		if json.Unmarshal(raw, &item) != nil {
			return nil, errNotItems
		}
		change := take(item)
		change.Origin.Line = line
		if err := each(change); err != nil {
			return nil, err
		}
		for name := range item {
			if len(unknown) < maxUnknown {
				unknown[fmt.Sprintf("%.40q", name)] = true
			}
		}
	}
	if len(unknown) > 0 {
		names := strings.Join(slices.Sorted(maps.Keys(unknown)), ", ")
		warnings = append(warnings, model.Say("unknown_fields", "unknown item fields were ignored: {names}", "names", names))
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
			missing := model.Say("required.item", `the value is missing or null; send "" for an empty one`)
			change.Faults = append(change.Faults, missing.In(model.FieldValue.String()))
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
