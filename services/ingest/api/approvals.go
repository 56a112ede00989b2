package api

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/ingest"
)

func (r routes) approve(ctx context.Context, call *httpapi.Call, in *struct {
	ImportPath
	Body *events.Consent
}) (*importReply, error) {
	consent := cmp.Or(in.Body, &events.Consent{})
	approval, err := approvalOf(call, consent)
	if err != nil {
		return nil, err
	}
	approving := action{"approve", "not_proposed.approve", "only a PROPOSED import can be approved"}
	imp, err := r.proposalFor(ctx, call, in.ID, approving)
	if err != nil {
		return nil, err
	}
	// The grants were checked for the round that was read, so the approval is of that one too.
	err = store.ErrOtherRound
	if max(consent.Round, 1) == imp.Proposal.Round {
		err = r.Store.Approve(ctx, imp.Seq, imp.Proposal.Round, approval)
	}
	switch {
	case errors.Is(err, store.ErrOwnProposal):
		return nil, model.Refuse(events.CodeForbidden, "own_proposal",
			"{who} had a hand in this change, so someone else must approve it", "who", call.Name)
	case errors.Is(err, store.ErrApprovedTwice):
		return nil, conflict(imp, "approved_already", "you have approved it already, so it waits for someone else")
	case errors.Is(err, store.ErrOtherRound) && consent.Round == 0:
		return nil, model.Refuse(events.CodeStale, "stale_proposal.no_round",
			"the proposal has changed since it was first made; review it with `sluice imports {import} --changes`, "+
				"then name the round that you saw, which is now --round {round}", "import", imp.ID, "round", max(imp.Proposal.Round, 2))
	case errors.Is(err, store.ErrOtherRound):
		return nil, model.Refuse(events.CodeStale, "stale_proposal", "the proposal has changed since you looked at it; review it again")
	case err == nil && approval.Emergency:
		r.Log.Warn("an admin passed a proposal in an emergency", "import", imp.ID, "operator", call.Name)
	}
	return r.afterAction(ctx, call, imp, err, approving)
}

func approvalOf(call *httpapi.Call, c *events.Consent) (model.Approval, error) {
	faults := slices.Concat(ingest.RemarkFaults("comment", c.Comment), ingest.RemarkFaults("emergency", c.Emergency))
	emergency := c.Emergency != ""
	if emergency && (strings.TrimSpace(c.Emergency) == "" || c.Comment != "") {
		faults = append(faults, model.Say("emergency_reason", "must give the reason, which takes the place of a comment").In("emergency"))
	}
	err := model.InvalidRequest(faults...)
	if err == nil && emergency && !call.Admin {
		err = model.Refuse(events.CodeForbidden, "not_admin",
			"only an admin can pass a proposal in an emergency; ask one, or wait for the approvals")
	}
	return model.Approval{Actor: call.Actor(), Comment: strings.TrimSpace(cmp.Or(c.Emergency, c.Comment)), Emergency: emergency}, err
}

func (r routes) reject(ctx context.Context, call *httpapi.Call, in *struct {
	ImportPath
	ReasonQuery
	Body *events.Rejection
}) (*importReply, error) {
	reason := cmp.Or(strings.TrimSpace(cmp.Or(in.Body, &events.Rejection{}).Reason), in.Reason)
	if err := model.InvalidRequest(ingest.RemarkFaults("reason", reason)...); err != nil {
		return nil, err
	}
	rejecting := action{"reject", "not_proposed.reject", "only a PROPOSED import can be rejected"}
	imp, err := r.proposalFor(ctx, call, in.ID, rejecting)
	if err != nil {
		return nil, err
	}
	return r.afterAction(ctx, call, imp, r.Store.Reject(ctx, imp.Seq, call.Actor(), reason), rejecting)
}

// proposalFor returns a proposal that the caller has the grants to decide.
func (r routes) proposalFor(ctx context.Context, call *httpapi.Call, id string, a action) (*model.Import, error) {
	imp, err := r.visibleImport(ctx, call, id)
	if err != nil {
		return nil, err
	}
	if imp.Status != events.Proposed {
		return nil, conflict(imp, a.code, a.tooLate)
	}
	if ok, err := r.isApprover(ctx, call.Principal, imp); ok || err != nil {
		return imp, err
	}
	return nil, model.Refuse(events.CodeForbidden, "no_grant.approve",
		"{who} needs an approve grant on every protected namespace of this import", "who", call.Name)
}
