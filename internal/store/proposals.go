package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// Proposal is how far the approval of an import has come. It changes only under the import's guard.
type Proposal struct {
	// Plan is the plan that the approvals are of.
	Plan      string     `json:"plan"`
	Round     int        `json:"round"`
	Needed    int        `json:"needed"`
	Approvals []Approval `json:"approvals,omitempty"`
}

// Approval is one person's consent to a proposal's plan.
type Approval struct {
	Actor   model.Actor `json:"actor"`
	Comment string      `json:"comment,omitempty"`
	// Emergency stands for all the approvals that are needed.
	Emergency bool      `json:"emergency,omitempty"`
	At        time.Time `json:"at"`
}

// Approved reports whether the proposal has the approvals that it needs.
func (p *Proposal) Approved() bool {
	return len(p.Approvals) >= p.Needed || slices.ContainsFunc(p.Approvals, func(a Approval) bool { return a.Emergency })
}

// Approvers returns the names of those who have approved an import.
func (i *Import) Approvers() (names []string) {
	if i.Proposal == nil {
		return nil
	}
	for _, a := range i.Proposal.Approvals {
		if !slices.Contains(names, a.Actor.Name) {
			names = append(names, a.Actor.Name)
		}
	}
	return names
}

// The reasons why Approve refuses, beside ErrMovedOn.
var (
	ErrOwnProposal   = errors.New("the approver had a hand in the proposal")
	ErrApprovedTwice = errors.New("the approver has approved already")
	ErrOtherRound    = errors.New("the proposal is in another round")
)

// Proposed is a planned import that must wait for approval.
type Proposed struct {
	Result
	Batches int
	// Members are recorded if the import never joined the queue.
	Members   []Member
	Protected []model.Namespace
	Needed    int
	// Kept are the earlier approvals that still count.
	Kept []Approval
}

// Propose sets a leased import aside until it is approved. It then holds nothing, and is in no queue.
func (s *Store) Propose(ctx context.Context, l Lease, p Proposed) error {
	return s.write(ctx, "propose", func(t *tx) error {
		imp, err := t.guardOutcome(ctx, l, p.Result, p.Batches, p.Members)
		if err != nil {
			return err
		}
		round := 1
		if imp.Proposal != nil {
			round = imp.Proposal.Round + 1
		}
		imp.Proposal = &Proposal{Plan: p.Plan, Round: round, Needed: p.Needed, Approvals: p.Kept}
		if err := t.recordProtected(ctx, imp, p.Protected); err != nil {
			return err
		}
		detail := fmt.Sprintf("author=%s round=%d needed=%d", imp.AuthorName(), round, p.Needed)
		if err := t.auditImport(ctx, imp, model.AuditRecord{Actor: imp.Actor, Action: model.AuditPropose, Detail: detail}); err != nil {
			return err
		}
		return t.abandon(ctx, imp, events.Proposed)
	})
}

func (t *tx) recordProtected(ctx context.Context, imp *Import, protected []model.Namespace) error {
	if err := t.exec(ctx, "DELETE FROM proposal_namespaces WHERE import_seq = ?", imp.Seq); err != nil {
		return err
	}
	ids := idsOf(protected)
	return t.exec(ctx, "INSERT INTO proposal_namespaces (import_seq, ns) SELECT ?, id FROM namespaces WHERE id IN ("+numbers(ids)+")",
		imp.Seq)
}

// Protected returns the protected namespaces that an import wrote to when it was last proposed, in name order.
func (s *Store) Protected(ctx context.Context, imp *Import) ([]model.Namespace, error) {
	return list(ctx, s.conn, namespaceFields, `SELECT n.id, n.app, n.env, n.revision
		FROM proposal_namespaces p {then} namespaces n ON n.id = p.ns WHERE p.import_seq = ? ORDER BY n.app, n.env`, imp.Seq)
}

// Approve adds an approval to one round of a proposal. The last one that is needed makes
// the import due to be planned again. It returns ErrMovedOn if the import is not a proposal.
func (s *Store) Approve(ctx context.Context, seq int64, round int, approval Approval) error {
	return s.write(ctx, "approve", func(t *tx) error {
		imp, err := t.guardProposal(ctx, seq)
		if err != nil {
			return err
		}
		p := imp.Proposal
		earlier := func(a Approval) bool { return a.Actor.SamePerson(approval.Actor) }
		record := model.AuditRecord{Actor: approval.Actor, Action: model.AuditApprove}
		switch {
		case p.Round != round:
			return ErrOtherRound
		case approval.Emergency:
			record.Action = model.AuditEmergency
			t.afterCommit(t.store.metrics.emergencies.Inc)
		case slices.ContainsFunc(imp.Hands(), approval.Actor.SamePerson):
			return ErrOwnProposal
		case slices.ContainsFunc(p.Approvals, earlier):
			return ErrApprovedTwice
		}
		record.Detail = fmt.Sprintf("author=%s round=%d comment=%q", imp.AuthorName(), round, approval.Comment)
		if err := t.auditImport(ctx, imp, record); err != nil {
			return err
		}
		approval.At = imp.now
		p.Approvals = append(p.Approvals, approval)
		if err := t.saveCredits(ctx, imp); err != nil {
			return err
		}
		if !p.Approved() {
			// The status stays, and so does the time at which the proposal expires.
			return t.exec(ctx, "UPDATE imports SET spec = ? WHERE seq = ?", jsonText(imp.Spec), seq)
		}
		imp.Plan = ""
		imp.SetError(model.Message{})
		return t.move(ctx, imp, events.PhaseValidating, events.Pending, dueNow)
	})
}

// Reject cancels a proposal. It returns ErrMovedOn if the import is not one.
func (s *Store) Reject(ctx context.Context, seq int64, by model.Actor, reason string) error {
	return s.write(ctx, "reject", func(t *tx) error {
		imp, err := t.guardProposal(ctx, seq)
		if err != nil {
			return err
		}
		detail := fmt.Sprintf("author=%s round=%d comment=%q", imp.AuthorName(), imp.Proposal.Round, reason)
		if err := t.auditImport(ctx, imp, model.AuditRecord{Actor: by, Action: model.AuditReject, Detail: detail}); err != nil {
			return err
		}
		t.explain(imp, Reason{RejectedBy: &by, Comment: reason})
		return t.stop(ctx, imp, events.Cancelled)
	})
}

func (t *tx) guardProposal(ctx context.Context, seq int64) (*Import, error) {
	imp, err := t.guard(ctx, seq, events.PhaseDone)
	if err == nil && imp.Status != events.Proposed {
		return nil, ErrMovedOn
	}
	return imp, err
}
