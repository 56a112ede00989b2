package model

import (
	"slices"
	"time"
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
	Actor   Actor  `json:"actor"`
	Comment string `json:"comment,omitempty"`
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

// Emergency returns the reason for which an admin passed an import without its approvals, or "".
func (i *Import) Emergency() string {
	if i.Proposal == nil {
		return ""
	}
	for _, a := range i.Proposal.Approvals {
		if a.Emergency {
			return a.Comment
		}
	}
	return ""
}
