package chaos

import (
	"context"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/chaos/history"
)

// propose makes two proposals that share keys. The later is approved first, so the earlier needs a second round.
// Meanwhile their author tries to get round the approver.
func (a *actor) propose() bool {
	earlier := &history.Request{Rows: a.changes(protected, a.Perm(20)[:12]...)}
	earlierID, ok := a.upload(earlier)
	if !ok {
		return false
	}
	later := &history.Request{Rows: a.changes(protected, a.Perm(20)[:12]...)}
	laterID, ok := a.upload(later)
	if !ok || a.settled(earlierID) == "" {
		return false
	}
	earlier.Sender = earlierID // proposals are published in the order in which they are approved
	a.attempt(func(ctx context.Context) bool {
		_, err := a.client(token(a.name)).Approve(ctx, earlierID, events.Consent{})
		return err == nil
	})
	if a.bus != nil && a.IntN(3) == 0 {
		if _, ok := a.send(&history.Request{Rows: a.changes(protected, 0)}); !ok {
			return false
		}
	}
	approver := a.client(token("approver"))
	// The approver reads the earlier one now, and consents to it only after its keys have moved.
	outdated, round := a.review(approver, earlierID)
	if !a.decide(laterID, func() bool { return a.reviewAndApprove(approver, laterID, later) }) {
		return false
	}
	if a.IntN(4) == 0 {
		return a.decide(earlierID, func() bool { return a.reject(approver, earlierID, earlier) })
	}
	a.approve(approver, earlierID, earlier, outdated, round)
	return a.decide(earlierID, func() bool { return a.reviewAndApprove(approver, earlierID, earlier) })
}

// decide repeats a decision for as long as an import is proposed.
func (a *actor) decide(id string, decision func() bool) bool {
	for {
		if status := a.settled(id); status != events.Proposed {
			return status != ""
		}
		if !decision() && !a.pause() {
			return false
		}
	}
}

// review returns the changes of a proposal, and their round. That is 0 if they could not be read.
func (a *actor) review(approver *client.Client, id string) (shown history.Approval, round int) {
	shown = history.Approval{Old: history.Items{}, New: history.Items{}}
	a.attempt(func(ctx context.Context) bool {
		imp, err := approver.GetImport(ctx, id, 0)
		if err != nil || imp.Status != events.Proposed {
			return false
		}
		page, err := approver.Changes(ctx, id, false, client.Paging{})
		if err != nil {
			return false
		}
		for _, diff := range page.Items {
			shown.Old[diff.Key], shown.New[diff.Key] = valueOf(diff.Old), valueOf(diff.New)
		}
		round = imp.Proposal.Round
		return true
	})
	return shown, round
}

func valueOf(item *events.Item) string {
	if item == nil || item.Value == nil {
		return ""
	}
	return *item.Value
}

func (a *actor) approve(approver *client.Client, id string, request *history.Request, shown history.Approval, round int) bool {
	return round > 0 && a.attempt(func(ctx context.Context) bool {
		_, err := approver.Approve(ctx, id, events.Consent{Round: round})
		shown.Answer = answer(err)
		request.Approvals = append(request.Approvals, shown)
		if err == nil {
			a.owe(events.AuditRecord{Principal: "approver", Action: "approve", Ref: id})
		}
		return err == nil
	})
}

func (a *actor) reviewAndApprove(approver *client.Client, id string, request *history.Request) bool {
	shown, round := a.review(approver, id)
	return a.approve(approver, id, request, shown, round)
}

func (a *actor) reject(approver *client.Client, id string, request *history.Request) bool {
	return a.attempt(func(ctx context.Context) bool {
		_, err := approver.Reject(ctx, id, "not now")
		if request.Cancel != history.Unknown || err == nil {
			request.Cancel = answer(err)
		}
		if err == nil {
			a.owe(events.AuditRecord{Principal: "approver", Action: "reject", Ref: id})
		}
		return err == nil
	})
}
