package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// The reasons why Approve refuses, beside ErrMovedOn.
var (
	ErrOwnProposal   = errors.New("the approver had a hand in the proposal")
	ErrApprovedTwice = errors.New("the approver has approved already")
	ErrOtherRound    = errors.New("the proposal is in another round")
)

// Proposed is a planned import that must wait for approval.
type Proposed struct {
	model.Result
	Batches int
	// Members are recorded if the import never joined the queue.
	Members   []model.Member
	Protected []model.Namespace
	Needed    int
	// Kept are the earlier approvals that still count.
	Kept []model.Approval
}

// Propose sets a leased import aside until it is approved. It then holds nothing, and is in no queue.
func (s *Store) Propose(ctx context.Context, l Lease, p Proposed) error {
	return s.write(ctx, "propose", func(t *tx) error { return t.propose(ctx, l, p) })
}

// AcceptProposal records a new import that has been planned already, as a proposal. It fails if onceKey has been used.
func (s *Store) AcceptProposal(ctx context.Context, imp *model.Import, p Proposed, onceKey ...string) error {
	return s.write(ctx, "propose", func(t *tx) error {
		if err := insertImport(ctx, t.Conn, imp, onceKey); err != nil {
			return err
		}
		return t.propose(ctx, Lease{Work: ImportWork, Seq: imp.Seq}, p)
	})
}

func (t *tx) propose(ctx context.Context, l Lease, p Proposed) error {
	imp, err := t.guardOutcome(ctx, l, p.Result, p.Batches, p.Members)
	if err != nil {
		return err
	}
	round := 1
	if imp.Proposal != nil {
		round = imp.Proposal.Round + 1
	}
	imp.Proposal = &model.Proposal{Plan: p.Plan, Round: round, Needed: p.Needed, Approvals: p.Kept}
	if err := t.recordProtected(ctx, imp, p.Protected); err != nil {
		return err
	}
	detail := fmt.Sprintf("author=%s round=%d needed=%d", imp.AuthorName(), round, p.Needed)
	if err := auditImport(ctx, t.Conn, imp, model.AuditRecord{Actor: imp.Actor, Action: model.AuditPropose, Detail: detail}); err != nil {
		return err
	}
	return t.abandon(ctx, imp, events.Proposed)
}

func (t *tx) recordProtected(ctx context.Context, imp *model.Import, protected []model.Namespace) error {
	if err := t.Exec(ctx, "DELETE FROM proposal_namespaces WHERE import_seq = ?", imp.Seq); err != nil {
		return err
	}
	ids := idsOf(protected)
	return t.Exec(ctx, "INSERT INTO proposal_namespaces (import_seq, ns) SELECT ?, id FROM namespaces WHERE id IN ("+db.Numbers(ids)+")",
		imp.Seq)
}

// Protected returns the protected namespaces that an import wrote to when it was last proposed, in name order.
func (s *Store) Protected(ctx context.Context, imp *model.Import) ([]model.Namespace, error) {
	return db.List(ctx, s.DB.Conn, NamespaceFields, `SELECT n.id, n.app, n.env, n.revision
		FROM proposal_namespaces p {then} namespaces n ON n.id = p.ns WHERE p.import_seq = ? ORDER BY n.app, n.env`, imp.Seq)
}

// Approve adds an approval to one round of a proposal. The last one that is needed makes
// the import due to be planned again. It returns ErrMovedOn if the import is not a proposal.
func (s *Store) Approve(ctx context.Context, seq int64, round int, approval model.Approval) error {
	return s.write(ctx, "approve", func(t *tx) error {
		imp, err := t.guardProposal(ctx, seq)
		if err != nil {
			return err
		}
		p := imp.Proposal
		earlier := func(a model.Approval) bool { return a.Actor.SamePerson(approval.Actor) }
		record := model.AuditRecord{Actor: approval.Actor, Action: model.AuditApprove}
		switch {
		case p.Round != round:
			return ErrOtherRound
		case approval.Emergency:
			record.Action = model.AuditEmergency
			t.AfterCommit(t.store.metrics.emergencies.Inc)
		case slices.ContainsFunc(imp.Contributors(), approval.Actor.SamePerson):
			return ErrOwnProposal
		case slices.ContainsFunc(p.Approvals, earlier):
			return ErrApprovedTwice
		}
		record.Detail = fmt.Sprintf("author=%s round=%d comment=%q", imp.AuthorName(), round, approval.Comment)
		if err := auditImport(ctx, t.Conn, imp, record); err != nil {
			return err
		}
		approval.At = imp.Now
		p.Approvals = append(p.Approvals, approval)
		if err := t.saveCredits(ctx, imp); err != nil {
			return err
		}
		if !p.Approved() {
			return t.saveSpec(ctx, imp)
		}
		imp.SetError(model.Message{})
		imp.Hold()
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
		if err := auditImport(ctx, t.Conn, imp, model.AuditRecord{Actor: by, Action: model.AuditReject, Detail: detail}); err != nil {
			return err
		}
		t.explain(imp, Reason{RejectedBy: &by, Comment: reason})
		return t.stop(ctx, imp, events.Cancelled)
	})
}

func (t *tx) guardProposal(ctx context.Context, seq int64) (*model.Import, error) {
	imp, err := t.guard(ctx, seq, events.PhaseDone)
	if err == nil && imp.Status != events.Proposed {
		return nil, ErrMovedOn
	}
	return imp, err
}
