package model

import (
	"strings"
	"time"
)

// AuditAction is the kind of an audit record.
type AuditAction string

// The actions. docs/audit.md says what a record of each holds.
const (
	AuditChange    AuditAction = "change"
	AuditApply     AuditAction = "apply"
	AuditCancel    AuditAction = "cancel"
	AuditPropose   AuditAction = "propose"
	AuditApprove   AuditAction = "approve"
	AuditReject    AuditAction = "reject"
	AuditEmergency AuditAction = "emergency"
	AuditSchedule  AuditAction = "schedule"
	AuditRollout   AuditAction = "rollout"
	AuditAbort     AuditAction = "abort"
	AuditReveal    AuditAction = "reveal"
	AuditExport    AuditAction = "export"
	AuditDownload  AuditAction = "download"
	AuditRefusal   AuditAction = "refusal"
	AuditSettings  AuditAction = "settings"
)

// AuditActions lists every action, for the filters that choose among them.
var AuditActions = []AuditAction{
	AuditChange, AuditApply, AuditCancel, AuditPropose, AuditApprove, AuditReject, AuditEmergency,
	AuditSchedule, AuditRollout, AuditAbort, AuditReveal, AuditExport, AuditDownload, AuditRefusal, AuditSettings,
}

// AuditActionNames lists them for a person to read.
func AuditActionNames() string { return strings.Join(Words(AuditActions...), ", ") }

// Words returns the values of an enumeration as strings.
func Words[T ~string](values ...T) (words []string) {
	for _, value := range values {
		words = append(words, string(value))
	}
	return words
}

// AuditRecord says who did what. It never holds a value.
type AuditRecord struct {
	Actor  Actor
	Action AuditAction
	// Name, Key and Revision are set as far as they apply.
	Name     Name
	Key      string
	Revision int64
	// Ref is the id of an import or an export task.
	Ref    string
	Detail string
	// Once, unless it is empty, makes the record stand for every later one with the same Once.
	Once string
}

// AuditEntry is a record as the log has it.
type AuditEntry struct {
	AuditRecord
	ID   int64
	Time time.Time
}
