package cli

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sluice/sluice/pkg/events"
)

// printChanges lists changes by namespace. Unless whole is set, a long value that is added or deleted is cut short.
func (a *app) printChanges(diffs []events.Diff, whole bool) {
	for len(diffs) > 0 {
		first := diffs[0]
		var rows [][]string
		for ; len(diffs) > 0 && diffs[0].App == first.App && diffs[0].Env == first.Env; diffs = diffs[1:] {
			rows = append(rows, diffRows(diffs[0], whole)...)
		}
		a.say("\n%s/%s", first.App, first.Env)
		a.table("  ", rows)
	}
}

// diffRows returns a change's row, and under it a line diff if the values do not fit in that.
func diffRows(d events.Diff, whole bool) [][]string {
	row := []string{"~ " + d.Key, ""}
	switch {
	case d.New == nil:
		row[0] = "- " + d.Key
	case d.Old == nil:
		row[0] = "+ " + d.Key
	}
	before, after := valueOf(d.Old), valueOf(d.New)
	var lines [][]string
	switch isUpdate := d.Old != nil && d.New != nil; {
	case before != after && (isUpdate || whole) && (!fitsRow(before) || !fitsRow(after)):
		lines = lineDiff(before, after)
	case isUpdate:
		row[1] = updateText(d)
	case d.Old != nil || d.New != nil:
		row[1] = valueText(cmp.Or(d.New, d.Old))
	}
	if d.Old != nil && d.New != nil {
		row[1] = strings.TrimLeft(row[1]+attributeChanges(d.Old, d.New), " ")
	}
	return append([][]string{row}, lines...)
}

func valueOf(item *events.Item) string {
	if item == nil || item.Value == nil {
		return ""
	}
	return *item.Value
}

func fitsRow(value string) bool {
	return utf8.RuneCountInString(value) <= valueShown && !strings.Contains(value, "\n")
}

func updateText(d events.Diff) string {
	switch {
	case d.New.Masked && d.SecretChange == events.SecretKept:
		return events.Mask + " stays as stored"
	case d.New.Masked && d.SecretChange != "":
		return events.Mask + " is " + string(d.SecretChange)
	case !d.New.Masked && !d.Old.Masked && valueOf(d.Old) == valueOf(d.New):
		return valueText(d.New)
	}
	return valueText(d.Old) + " → " + valueText(d.New)
}

func attributeChanges(before, after *events.Item) (text string) {
	if before.Description != after.Description {
		text += fmt.Sprintf("  (description %q → %q)", before.Description, after.Description)
	}
	if before.Form != after.Form {
		text += fmt.Sprintf("  (form → %s)", cmp.Or(after.Form, "text"))
	}
	if before.Position != after.Position {
		text += "  (moved)"
	}
	if before.HotReload != after.HotReload {
		text += fmt.Sprintf("  (hot reload → %t)", after.HotReload)
	}
	if before.Secret != after.Secret {
		text += fmt.Sprintf("  (secret → %t)", after.Secret)
	}
	return text
}

// lineDiff returns the rows of a unified diff, without its heading. A changed line that ends in a space has a $ after it.
func lineDiff(before, after string) (rows [][]string) {
	if before == "" || after == "" || strings.HasSuffix(before, "\n") == strings.HasSuffix(after, "\n") {
		before, after = withLineEnd(before), withLineEnd(after) // or the diff would remark on its absence
	}
	lines := strings.Split(strings.TrimSuffix(udiff.Unified("", "", before, after), "\n"), "\n")
	for _, line := range lines[min(2, len(lines)):] {
		if !strings.HasPrefix(line, " ") && strings.HasSuffix(line, " ") {
			line += "$"
		}
		rows = append(rows, []string{"    " + line})
	}
	return rows
}

func withLineEnd(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
