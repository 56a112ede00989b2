package ingest

import (
	"context"
	"slices"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/policy"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// Gate judges an operator's writing to some namespaces, by a policy and by what apps include now.
func (s *Service) Gate(ctx context.Context, p policy.Policy, operator *auth.Principal, namespaces []model.Namespace) (policy.Gate, error) {
	includes, err := s.includesFor(ctx, p)
	return p.Gate(operator, namespaces, includes), err
}

// includesFor reads what apps include, if a policy's gate depends on that.
func (s *Service) includesFor(ctx context.Context, p policy.Policy) (layers.Includes, error) {
	if len(p.Protect) == 0 {
		return nil, nil
	}
	return s.Store.Includes(ctx)
}

// mightPass is false of an import that will be set aside whatever it turns out to write.
func (a *attempt) mightPass(ctx context.Context, members []model.Member) (bool, error) {
	gate, err := a.Gate(ctx, a.policy, a.operator, model.Named(members))
	return !isEarly(a.imp) && (a.imp.Replanned() || gate.Open), err
}

// passGate is the last step before any plan is staged, so it keeps the guarantee Approved: it lets a plan write to a
// protected namespace only if the same changes have been approved. Otherwise it sets the import aside, or fails it.
func (a *attempt) passGate(ctx context.Context, file *batch.File, members []model.Member) (passed bool, err error) {
	imp := a.imp
	gate, reach, err := a.gateOf(ctx, file, members)
	imp.Reach = reach
	switch {
	case err != nil:
		return false, err
	case imp.Scheduled != nil:
		return a.passAgain(ctx, file, members)
	case len(gate.Barred) > 0:
		a.Audit.Unwritable(ctx, imp, gate.Barred[0])
		return false, a.failPlan(ctx, file, members, Barred(imp.Actor.Name, gate.Barred[0]).Message)
	case gate.Clear():
		return true, nil
	}
	next := model.Proposal{Needed: gate.Approvals}
	if imp.Proposal != nil {
		kept, why, err := a.stillApproved(ctx, file, gate)
		if err != nil {
			return false, err
		}
		next.Approvals = kept
		imp.SetError(why)
	}
	if next.Approved() {
		imp.SetError(model.Message{})
		return true, nil
	}
	return false, a.Store.Propose(ctx, a.lease, store.Proposed{
		Result: imp.Result, Batches: file.Batches, Members: members, Protected: gate.Protected, Needed: next.Needed, Kept: next.Approvals,
	})
}

// passAgain is the gate of a schedule whose time has come, and whose changes are the same. Nobody is there to be asked.
func (a *attempt) passAgain(ctx context.Context, file *batch.File, members []model.Member) (passed bool, err error) {
	written, err := file.Written(ctx)
	if err != nil {
		return false, err
	}
	objection, err := a.Objection(ctx, a.imp, written)
	if objection.Text != "" {
		return false, a.failPlan(ctx, file, members, objection)
	}
	return err == nil, err
}

// gateOf judges the namespaces that a plan writes. It reads the plan only if those that the rows name are not all clear.
// reach is for model.Result, and is empty if the answer does not depend on what apps include.
func (a *attempt) gateOf(ctx context.Context, file *batch.File, members []model.Member) (gate policy.Gate, reach string, err error) {
	if len(members) == 0 {
		if members, err = a.Store.Members(ctx, a.imp); err != nil {
			return gate, "", err
		}
	}
	includes, err := a.includesFor(ctx, a.policy)
	if includes != nil {
		reach = includes.Fingerprint(model.Named(members))
	}
	if gate = a.policy.Gate(a.operator, model.Named(members), includes); gate.Clear() || err != nil {
		return gate, reach, err
	}
	written, err := file.Written(ctx)
	return a.policy.Gate(a.operator, written, includes), reach, err
}

// explain finds the effects of a plan that a person will look at: a preview's, or one that needs approval.
// It makes a preview say if applying it will not publish it at once.
func (a *attempt) explain(ctx context.Context, table *plan.Table) ([]model.Effect, error) {
	preview := a.imp.Options.DryRun
	if !preview && len(a.policy.Protect) == 0 {
		return nil, nil
	}
	includes, err := a.Store.Includes(ctx)
	if err != nil {
		return nil, err
	}
	var written []model.Namespace
	for _, g := range table.WritingGroups() {
		written = append(written, g.Namespace)
	}
	protected := a.policy.Gate(a.operator, written, includes).Protected
	if !preview && len(protected) == 0 {
		return nil, nil
	}
	effects, err := a.Judge.Effects(ctx, table, includes)
	if preview && len(protected) > 0 {
		table.Warn("needs_approval", "{namespace} is protected, so this change needs approval", "namespace", protected[0].Name)
	}
	return effects, err
}

// stillApproved returns the approvals that count for a proposal's new plan, and what to say if they are too few.
func (a *attempt) stillApproved(ctx context.Context, file *batch.File, gate policy.Gate) (
	kept []model.Approval, why model.Message, err error,
) {
	moved, _, err := a.movedKeys(ctx, a.imp.Proposal.Plan, file)
	if moved.Count > 0 || err != nil {
		return nil, model.Say("proposal_changed",
			"it needs approving again, because these keys have changed since it was proposed: {namespaces}", "namespaces", moved), err
	}
	return a.validApprovals(a.imp, gate), model.Say("more_approvals",
		"it needs more approvals, because protect or an approver's grants have changed since it was proposed"), nil
}

// validApprovals returns those of an import whose givers may still give them.
func (s *Service) validApprovals(imp *model.Import, gate policy.Gate) []model.Approval {
	if imp.Proposal == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(imp.Proposal.Approvals), func(approval model.Approval) bool {
		approver := s.Principals.ByActor(approval.Actor)
		return !gate.Admits(approver) || (approval.Emergency && !approver.Admin)
	})
}

// Barred is the refusal of someone who may propose in a namespace where nobody is asked to approve.
func Barred(operator string, name model.Name) *model.Refusal {
	return model.Refuse(events.CodeForbidden, "no_grant.unprotected",
		"{who} has no write grant on {namespace}, and it is not protected, so nothing is proposed there; "+
			"make a preview, and ask someone who has the grant to apply it", "who", operator, "namespace", name)
}
