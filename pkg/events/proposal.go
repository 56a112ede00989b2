package events

import "time"

// Proposal is how far the approval of an import has come.
type Proposal struct {
	Round     int        `json:"round" doc:"Starts at 1, and grows each time that the import needs approving again"`
	Needed    int        `json:"needed" doc:"How many people must approve"`
	Approvals []Approval `json:"approvals"`
}

// Approval is one person's consent to a proposal's changes.
type Approval struct {
	Approver  string    `json:"approver"`
	Comment   string    `json:"comment,omitempty"`
	Emergency bool      `json:"emergency,omitempty" doc:"An admin passed the gate, and the comment is the reason"`
	Time      time.Time `json:"time"`
}

// Consent asks to approve a proposal.
type Consent struct {
	Comment   string `json:"comment,omitempty"`
	Emergency string `json:"emergency,omitempty" doc:"An admin's reason for publishing without the approvals"`
	Round     int    `json:"round,omitempty" minimum:"0" doc:"Refuse unless the proposal is still in the round that was reviewed"`
}

// Rejection asks to turn a proposal down.
type Rejection struct {
	Reason string `json:"reason,omitempty"`
}
