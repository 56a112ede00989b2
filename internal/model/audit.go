package model

// AuditAction is the kind of an audit record.
type AuditAction string

// AuditReveal is a secret's value being shown.
const AuditReveal AuditAction = "reveal"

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
