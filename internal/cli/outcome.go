package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
)

// How many of each a summary lists.
const (
	changesShown       = 20
	previewShown       = 100
	newNamespacesShown = 10
)

// follow returns a function that takes the result of starting an import, waits for
// the import, prints its outcome and turns that into the exit status.
func (a *app) follow(ctx context.Context, c *client.Client) func(*events.Import, error) error {
	return func(imp *events.Import, err error) error {
		if err == nil {
			imp, err = a.await(ctx, c, imp)
		}
		if err == nil {
			err = a.printOutcome(ctx, c, imp)
		}
		switch {
		case err != nil:
			return err
		case imp.Status == events.Failed, imp.Status == events.Cancelled:
			return exit(exitFailed)
		case imp.Status == events.Proposed:
			return exit(exitProposed)
		case imp.Status.Unfinished():
			return exit(exitUnfinished)
		case imp.Status == events.Partial, imp.Counts.Failed > 0:
			return exit(exitPartial)
		case a.exitCode && imp.Counts.Changed()+imp.Counts.Pruned > 0:
			return exit(exitChanges)
		}
		return nil
	}
}

func (a *app) await(ctx context.Context, c *client.Client, imp *events.Import) (*events.Import, error) {
	var watch func(*events.Import)
	update, clear := a.progress()
	defer clear()
	if update != nil {
		watch = func(imp *events.Import) { update(phaseText(imp), imp.Progress) }
	}
	settled, err := c.Await(ctx, imp.ID, watch)
	if err != nil {
		return nil, fmt.Errorf("stopped waiting (%w), but the import has not been cancelled\n  to see it:  %s\n  to stop it: %s",
			err, commandLine("imports", imp.ID), commandLine("cancel", imp.ID))
	}
	return settled, nil
}

func phaseText(imp *events.Import) string {
	if imp.BlockedBy != "" {
		return "waiting for import " + imp.BlockedBy
	}
	return string(imp.Phase)
}

func (a *app) printOutcome(ctx context.Context, c *client.Client, imp *events.Import) error {
	if a.json {
		return a.printJSON(imp)
	}
	a.printSummary(imp)
	if total := imp.Counts.Changed() + imp.Counts.Pruned + imp.Counts.NotCompared; total > 0 && imp.Status.Settled() {
		limit := changesShown
		if imp.Status == events.Previewed || imp.Status == events.Proposed {
			limit = previewShown
		}
		// The import has its outcome whether or not this read works.
		page, err := c.Changes(ctx, imp.ID, false, client.Paging{Limit: limit})
		if err != nil {
			a.tell("outcome.unlisted", "The changes cannot be listed: {cause}", "cause", err)
		} else {
			a.printChanges(page.Items, limit == previewShown)
			if total > len(page.Items) {
				a.tell("outcome.more", "… and {count} more: {command}",
					"count", total-len(page.Items), "command", commandLine("imports", imp.ID, "--changes"))
			}
		}
	}
	if len(imp.Errors) > 0 {
		a.say("")
		a.printErrors(imp, imp.Errors)
		if len(imp.Errors) == events.Shown {
			a.tell("outcome.first_errors", "These are the first {count}. For all: {command}",
				"count", events.Shown, "command", commandLine("imports", imp.ID, "--errors"))
		}
	}
	if steps := nextSteps(imp); len(steps) > 0 {
		a.tell("outcome.next", "\nNext:")
		for _, step := range steps {
			purpose := a.language.Text(step.purpose)
			a.say("  %s%s%s", purpose, strings.Repeat(" ", max(22-uniseg.StringWidth(purpose), 0)), step.command)
		}
	}
	return nil
}

// printSummary says all that is known of an import but its changes and errors.
func (a *app) printSummary(imp *events.Import) {
	a.say("Import %s: %s", imp.ID, imp.Status)
	if !imp.Status.Settled() {
		a.say("%d%%, %s", imp.Progress, phaseText(imp))
	}
	if imp.RolledBackInPart {
		a.tell("outcome.rolled_back_in_part", "Partly rolled back by import {import}; the keys that it left out stay as they were",
			"import", imp.RolledBackBy)
	} else if imp.RolledBackBy != "" {
		a.tell("outcome.rolled_back", "Rolled back by import {import}", "import", imp.RolledBackBy)
	}
	a.printCredits(imp)
	a.printRelease(imp)
	if imp.Counts.Total > 0 {
		a.say("%s", a.language.Text(rowCount(imp.Counts.Total).Then(countsOf(imp.Counts))))
	}
	a.printNewNamespaces(imp)
	if imp.ErrorMessage != "" && (imp.Counts.Total > 0 || len(imp.Errors) == 0) {
		a.say("%s", imp.ErrorMessage)
	}
	for _, warning := range imp.Warnings {
		a.tell("outcome.warning", "Warning: {warning}", "warning", warning)
	}
	a.printEffects(imp.Effects)
}

func (a *app) printEffects(effects []events.Effect) {
	for _, effect := range effects {
		a.tell("outcome.effect", "Effect: {effect}", "effect", effect.Message)
	}
}

// printNewNamespaces is there because a misspelt app or env is no error: it makes a namespace.
func (a *app) printNewNamespaces(imp *events.Import) {
	var names []string
	for _, ns := range imp.NewNamespaces[:min(len(imp.NewNamespaces), newNamespacesShown)] {
		names = append(names, ns.App+"/"+ns.Env)
	}
	if len(names) > 0 {
		a.tell("outcome.new_namespaces", "New namespaces: {names}", "names", model.Sample{First: names, Count: imp.NewNamespaceCount})
	}
}

func rowCount(n int) model.Message {
	if n == 1 {
		return model.Say("count.one_row", "1 row")
	}
	return model.Say("count.rows", "{count} rows", "count", n)
}

func countsOf(c events.Counts) model.Message {
	var parts []model.Message
	add := func(n int, code, text string) {
		if n > 0 {
			parts = append(parts, model.Say(code, text, "count", n))
		}
	}
	add(c.Added, "count.added", "{count} added")
	add(c.Updated, "count.updated", "{count} updated")
	add(c.Deleted, "count.deleted", "{count} deleted")
	add(c.Unchanged, "count.unchanged", "{count} unchanged")
	add(c.NotCompared, "count.not_compared", "{count} not compared")
	add(c.Skipped, "count.skipped", "{count} skipped")
	add(c.NotApplied, "count.not_applied", "{count} not applied")
	add(c.Failed, "count.failed", "{count} failed")
	add(c.Pruned, "count.pruned", "{count} pruned")
	return model.Join(", ", parts...)
}

// fromStore reports whether an import's rows were made from what is stored, so that their numbers mean nothing to anyone.
func fromStore(imp *events.Import) bool {
	return !slices.Contains([]events.Kind{events.KindFile, events.KindEvent, events.KindRetry}, imp.Kind)
}

func (a *app) printErrors(imp *events.Import, all []events.RowError) {
	rows := make([][]string, len(all))
	for i, e := range all {
		place := a.language.Text(placeOf(e))
		message := e.Message
		if e.Key != "" {
			message = fmt.Sprintf("%s/%s %.60s: %s", e.App, e.Env, e.Key, e.Message)
		}
		rows[i] = []string{place, message}
		if fromStore(imp) {
			rows[i] = rows[i][1:]
		}
	}
	a.table("  ", rows)
}

func placeOf(e events.RowError) model.Message {
	switch {
	case e.Sheet == "" && e.Row == 0:
		return model.Say("place.file", "file")
	case e.Sheet == "" || model.IsFileName(e.Sheet):
		return model.Origin{Sheet: e.Sheet, Line: e.Row}.AsMessage()
	case e.Row == 0:
		return model.Say("place.sheet", "sheet {sheet}", "sheet", e.Sheet)
	}
	return model.Say("place.sheet_row", "sheet {sheet}, row {row}", "sheet", e.Sheet, "row", e.Row)
}

// step is something that a person may want to do next.
type step struct {
	purpose model.Message
	command string
}

func nextSteps(imp *events.Import) (steps []step) {
	add := func(code, purpose string, words ...string) {
		steps = append(steps, step{model.Worded(code, purpose), commandLine(words...)})
	}
	changed := imp.Counts.Changed()+imp.Counts.Pruned+imp.Counts.NotCompared > 0
	if imp.Status.Settled() && imp.Counts.Failed > 0 && imp.Kind != events.KindRollback {
		add("next.fix", "get the rows to fix", "imports", imp.ID, "-o", "fixit.xlsx")
	}
	switch {
	case !imp.Status.Settled():
		add("next.stop", "stop it", "cancel", imp.ID)
	case imp.Status == events.Previewed && (changed || imp.Kind == events.KindRetirement):
		add("next.publish", "publish it", "apply", imp.ID)
	case imp.Status == events.Proposed:
		add("next.approve", "someone approves it", "approve", imp.ID, "--round", strconv.Itoa(imp.Proposal.Round))
		add("next.withdraw", "withdraw it", "cancel", imp.ID)
	case imp.Status == events.Scheduled:
		add("next.withdraw", "withdraw it", "cancel", imp.ID)
	case imp.Status == events.Rolling:
		add("next.who", "see who has it", "imports", imp.ID, "--instances")
		add("next.advance", "go to the next step", "advance", imp.ID)
		add("next.abort", "abort it", "cancel", imp.ID)
	case imp.Status == events.Failed && imp.ErrorCode == "needs_force":
		add("next.force", "go ahead anyway", "retry", imp.ID, "--force")
	case imp.Status == events.Failed && imp.Counts.NotApplied > 0 && imp.Counts.Failed > 0:
		add("next.partial", "take the valid rows", "retry", imp.ID, "--partial")
	case changed && len(imp.Namespaces) > 0 && imp.RolledBackBy == "":
		add("next.read", "read the result", "get", imp.Namespaces[0].App, imp.Namespaces[0].Env)
		add("next.undo", "undo this import", "rollback", imp.ID)
		if imp.Kind == events.KindFile {
			add("next.help", "list all commands", "--help")
		}
	}
	return steps
}
