package ingest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/pkg/events"
)

// readItems adds the items of an import-requested event, numbered from 1.
func readItems(data []byte, t *plan.Table) error {
	var items []map[string]json.RawMessage
	if json.Unmarshal(data, &items) != nil || len(items) == 0 {
		return plan.Refuse("invalid_items", "items must be an array of one or more objects, each with a key and a value")
	}
	unknown := map[string]bool{}
	for i, item := range items {
		row := sheet.Row{Number: i + 1}
		for column := range sheet.NumColumns {
			field := column.String()
			raw, given := item[field]
			if delete(item, field); !given || string(raw) == "null" {
				continue
			}
			text, ok := cellText(raw, column == sheet.DependsOn)
			if row.Has[column], row.Cells[column] = true, text; !ok {
				row.Faults = append(row.Faults, sheet.Fault{Field: field, Code: "invalid_type",
					Message: field + " must be a string, a number or a boolean; send JSON values as strings"})
			}
		}
		if !row.Has[sheet.Value] && !strings.EqualFold(strings.TrimSpace(row.Cells[sheet.Action]), events.ActionDelete) {
			row.Faults = append(row.Faults, sheet.Fault{Field: sheet.Value.String(), Code: "required",
				Message: `the value is missing or null; send "" for an empty one`})
		}
		for field := range item {
			unknown[fmt.Sprintf("%.40q", field)] = true
		}
		if err := t.Add(&row); err != nil {
			return err
		}
	}
	if names := slices.Sorted(maps.Keys(unknown)); len(names) > 0 {
		t.Warnings = append(t.Warnings, "unknown item fields were ignored: "+strings.Join(names[:min(len(names), 20)], ", "))
	}
	return nil
}

// cellText returns a JSON value as a cell. Numbers and booleans are taken as
// written, so that 1.10 and a 19-digit id keep every digit.
func cellText(raw json.RawMessage, list bool) (text string, ok bool) {
	var parts []string
	switch {
	case json.Unmarshal(raw, &text) == nil:
		return text, true
	case list && json.Unmarshal(raw, &parts) == nil:
		return strings.Join(parts, ","), true
	}
	return string(raw), raw[0] != '{' && raw[0] != '['
}
