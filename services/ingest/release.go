package ingest

import (
	"context"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// maxLate is how long after its time a change may still go ahead. Later than that, nobody is expecting it.
const maxLate = time.Hour

// isEarly reports whether an import's time is yet to come.
func isEarly(imp *model.Import) bool { return imp.Release().At.After(imp.Now) }

// holdBack deals with a plan that has passed the gate, but is not to be staged now. It reports whether the plan was one.
func (a *attempt) holdBack(ctx context.Context, file *batch.File, members []model.Member) (heldBack bool, err error) {
	imp := a.imp
	switch at := imp.Release().At; {
	case isEarly(imp):
		return true, a.schedule(ctx, file, members)
	case !at.IsZero() && imp.Now.Sub(at) > maxLate:
		return true, a.failPlan(ctx, file, members, model.Say("too_late",
			"it was due at {time}, and could not go ahead within an hour of that, so nothing was published; "+
				"to publish it now, run: sluice retry {import}", "time", at.Format(time.RFC3339), "import", imp.ID))
	case imp.Options.Gradual():
		return true, a.startRollout(ctx, file)
	}
	return false, nil
}

// failPlan fails an import that has a plan and has staged nothing.
func (a *attempt) failPlan(ctx context.Context, file *batch.File, members []model.Member, why model.Message) error {
	a.imp.SetError(why)
	return a.Store.Conclude(ctx, a.lease, events.Failed, a.imp.Result, file.Batches, members)
}

func (a *attempt) schedule(ctx context.Context, file *batch.File, members []model.Member) error {
	waiting, err := a.Store.SchedulesOf(ctx, a.imp.Actor.Name)
	if err != nil {
		return err
	}
	if waiting >= a.MaxQueued {
		return a.failPlan(ctx, file, members, model.Say("too_many_schedules",
			"{who} already has {limit} changes that wait for their time; cancel some, or raise limits.queued",
			"who", a.imp.Actor.Name, "limit", a.MaxQueued))
	}
	return a.Store.Schedule(ctx, a.lease, a.imp.Result, file.Batches, members)
}

// Objection says why an import that goes ahead with no person may no longer write some namespaces. It is empty if it may.
func (s *Service) Objection(ctx context.Context, imp *model.Import, written []model.Namespace) (model.Message, error) {
	p := s.Policy()
	gate, err := s.Gate(ctx, p, s.Principals.ByActor(imp.Actor), written)
	if err != nil {
		return model.Message{}, err
	}
	if len(gate.Barred) > 0 {
		return lostGrant(imp.Actor, gate.Barred[0]), nil
	}
	for _, author := range imp.Authors {
		who := s.Principals.ByActor(author)
		if at := slices.IndexFunc(written, func(ns model.Namespace) bool { return !who.Can(auth.Propose, ns.App, ns.Env) }); at >= 0 {
			return lostGrant(author, written[at].Name), nil
		}
	}
	approval := model.Proposal{Needed: gate.Approvals, Approvals: s.validApprovals(imp, gate)}
	if !approval.Approved() {
		return model.Say("approvals_lost", "it lacks the approvals that {namespace} needs, because protect or an approver's grants "+
			"have changed, so nothing was published; to propose it, run: sluice retry {import}",
			"namespace", gate.Protected[0].Name, "import", imp.ID), nil
	}
	return model.Message{}, nil
}

func lostGrant(who model.Actor, name model.Name) model.Message {
	return model.Say("grant_lost", "{who} may no longer change {namespace}, so nothing was published; "+
		"someone who may can retry it", "who", who.Name, "namespace", name)
}
