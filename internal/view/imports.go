package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sluice/sluice/internal/catalog"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/pkg/events"
)

// Import returns an import as the API and events show it, cut to the limits.
func Import(imp *model.Import, standing model.Standing, language catalog.Language) events.Import {
	shown := events.Import{
		ID: imp.ID, Kind: imp.Kind, Status: imp.Status, Phase: imp.Phase, Operator: imp.Actor.Name,
		FileName: imp.FileName, Key: imp.Key, Options: imp.Options, ParentID: imp.ParentID, Counts: imp.Counts,
		Progress: Progress(imp, standing), BlockedBy: standing.BlockedBy,
		Namespaces: Members(standing.Named), Errors: ShownErrors(imp.Errors, language),
		Request: imp.Request, CreatedAt: imp.CreatedAt,
		NamespaceCount: standing.NamedCount, Reason: imp.Options.Reason, Author: imp.AuthorName(),
		Approvers: imp.Approvers(), Emergency: imp.Emergency(), Proposal: proposal(imp.Proposal),
	}
	shown.ErrorMessage, shown.ErrorCode = language.Text(imp.Failure()), imp.Failure().Gist()
	for _, warning := range imp.Warnings() {
		warn(&shown, language, warning)
	}
	if imp.Status == events.Previewed {
		shown.Counts.Updated, shown.Counts.NotCompared = imp.Counts.Updated-imp.NotCompared, imp.NotCompared
	}
	shown.Options.CallbackURL = "" // its query often carries a credential
	shown.Options.Reason = ""      // it stands once, beside the author
	if imp.Phase == events.PhaseDone && !imp.Status.Unfinished() {
		shown.FinishedAt = &imp.FinishedAt
	}
	if at := imp.Release().At; !at.IsZero() {
		shown.ScheduledAt = &at
	}
	shown.Rollout = rollout(imp, language)
	return boundedImport(shown, language)
}

// Members returns an import's namespaces, each at the revision that it published or else the one that it builds on.
func Members(members []model.Member) []events.NamespaceRef {
	shown := make([]events.NamespaceRef, len(members))
	for i, m := range members {
		if m.Published {
			m.Revision++
		}
		shown[i] = Namespace(m.Namespace)
	}
	return shown
}

// ShownErrors returns errors in a language, with only the params that are part of the API.
func ShownErrors(errors []events.RowError, language catalog.Language) []events.RowError {
	shown := slices.Clone(errors)
	for i, e := range errors {
		fault := events.Detail{Field: e.Field, Message: e.Message, Code: e.Code, Params: e.Params}
		shown[i].Message, shown[i].Params = language.Fault(fault)
	}
	return shown
}

func proposal(p *model.Proposal) *events.Proposal {
	if p == nil {
		return nil
	}
	shown := &events.Proposal{Round: p.Round, Needed: p.Needed, Approvals: []events.Approval{}}
	for _, a := range p.Approvals {
		shown.Approvals = append(shown.Approvals,
			events.Approval{Approver: a.Actor.Name, Comment: a.Comment, Emergency: a.Emergency, Time: a.At})
	}
	return shown
}

func rollout(imp *model.Import, language catalog.Language) *events.Rollout {
	release, r := imp.Release(), cmp.Or(imp.Rollout, &model.Rollout{})
	if release.Steps == nil {
		return nil
	}
	shown := &events.Rollout{
		Step: r.Step, Instances: r.Listed, Chosen: r.Chosen, PickedUp: r.PickedUp, Checks: append([]events.Check{}, r.Checks...),
	}
	for _, step := range release.Steps {
		shown.Steps = append(shown.Steps, step.String())
	}
	if imp.Status == events.Rolling {
		shown.Paused, shown.PausedCode = language.Text(r.Paused()), r.Paused().Code
		if release.Bake > 0 {
			shown.BakeSecondsLeft = new(int(math.Ceil(max(release.Bake-r.Baked, 0).Seconds())))
		}
	}
	return shown
}

// Progress is how far an import has come, in percent.
func Progress(imp *model.Import, standing model.Standing) int {
	if imp.Status.Unfinished() {
		return 10
	}
	switch imp.Phase {
	case events.PhaseWaiting, events.PhasePlanning:
		return 10
	case events.PhaseStaging, events.PhaseSweeping:
		return 20 + 79*standing.Accounted/max(imp.Batches, 1)
	case events.PhaseDone:
		return 100
	}
	return 0
}

// RowErrors returns the faults of a row in a namespace.
func RowErrors(name model.Name, row *plan.Row) (all []events.RowError) {
	for _, f := range row.Faults() {
		f.Origin = model.Origin{Sheet: row.Sheet, Line: int(row.Line)}
		e := rowError(f)
		e.App, e.Env, e.Key = fmt.Sprintf("%.80s", name.App), fmt.Sprintf("%.80s", name.Env), fmt.Sprintf("%.255s", row.Key)
		if row.Garbled() {
			e.App, e.Env, e.Key = "", "", ""
		}
		all = append(all, e)
	}
	return all
}

// FirstRowErrors returns as many of some rows' faults as an import carries.
func FirstRowErrors(failures []plan.PlacedRow) (first []events.RowError) {
	for _, row := range failures[:min(len(failures), events.Shown)] {
		first = append(first, RowErrors(row.Namespace.Name, row.Row)...)
	}
	return carried(first[:min(len(first), events.Shown)])
}

// InputErrors returns as many of a refused input's faults as an import carries.
func InputErrors(refusal *model.Refusal) (first []events.RowError) {
	for _, f := range refusal.Faults[:min(len(refusal.Faults), events.Shown)] {
		first = append(first, rowError(f))
	}
	return carried(first)
}

// carried cuts errors to the length at which an import's record keeps them.
func carried(errors []events.RowError) []events.RowError {
	for i, e := range errors {
		errors[i] = new(cutter).rowError(e, maxText)
	}
	return errors
}

func rowError(f model.Fault) events.RowError {
	return new(cutter).rowError(events.RowError{
		Sheet: f.Origin.Sheet, Row: f.Origin.Line, Field: f.Field, Code: f.Code, Message: f.Message, Params: f.ParamMap(),
	}, maxLongText)
}
