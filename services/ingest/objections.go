package ingest

import (
	"context"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/ingest/impact"
)

// heed returns an objection to a plan as the refusal or, if the plan is forced, the warning that it leads to. Both
// are empty if there is none. command is the one that can force it.
func (s *Service) heed(ctx context.Context, f *impact.Footprint, force bool, command string) (refusal, warning model.Message, err error) {
	objection, err := s.Judge.Objection(ctx, f)
	switch {
	case err != nil || objection.Text == "":
	case force:
		warning = model.Say("forced", "this is forced, although {objection}", "objection", objection)
	default:
		refusal = model.Say("needs_force", "{objection}; `sluice {command}` with --force goes ahead anyway",
			"objection", objection, "command", command)
	}
	return refusal, warning, err
}

// heedPlan returns the status that an import gets in place of another, given the objections to its plan.
func (a *attempt) heedPlan(ctx context.Context, status events.Status, f *impact.Footprint) (events.Status, error) {
	if status != events.Running && status != events.Previewed {
		return status, nil
	}
	refusal, warning, err := a.heed(ctx, f, a.imp.Options.Force, "retry")
	if warning.Text != "" {
		a.imp.Warn(warning)
	}
	if refusal.Text != "" {
		a.imp.SetError(refusal)
		return events.Failed, nil
	}
	return status, err
}

// footprintOfPlan is for an applied preview, whose namespaces may have gained followers since it was made.
func (a *attempt) footprintOfPlan(ctx context.Context, file *batch.File) (*impact.Footprint, error) {
	f := &impact.Footprint{Retiring: a.imp.Retiring}
	if a.imp.Options.Force {
		return f, nil
	}
	return f, file.EachGroup(ctx, 0, file.Batches, func(g *plan.Group) error { f.Add(g); return nil })
}

// unjudgedError stops a small import that might cut an application off, which cannot be found out inside its transaction.
type unjudgedError struct{ footprint *impact.Footprint }

func (*unjudgedError) Error() string { return "the import must be judged by its followers" }

// needJudged returns an *unjudgedError if a compared table must be judged.
func needJudged(table *plan.Table) error {
	if f := impact.FootprintOf(table, nil); !f.Empty() {
		return &unjudgedError{f}
	}
	return nil
}
