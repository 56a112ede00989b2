package events

import "strings"

// Page is part of a list. NextCursor is empty on the last page.
type Page[T any] struct {
	Items      []T    `json:"items"`
	NextCursor string `json:"nextCursor"`
}

// Error is the body of every failed API call.
type Error struct {
	// Code is the HTTP status followed by two more digits.
	Code    int      `json:"code"`
	Message string   `json:"message"`
	Details []Detail `json:"details"`
	// MessageCode names the message, whatever its language.
	MessageCode string `json:"messageCode,omitempty"`
}

// Detail is one fault in a request.
type Detail struct {
	Field   string `json:"field"`
	Message string `json:"message"`
	// Code names the message. With Params, it is that of a RowError when the fault is an edit's.
	Code   string            `json:"code,omitempty"`
	Params map[string]string `json:"params,omitempty"`
}

// The codes that a caller may want to tell apart.
const (
	CodeInvalid         = 40001
	CodeUnauthenticated = 40101
	CodeForbidden       = 40301
	CodeNotFound        = 40401
	CodeConflict        = 40901 // the import's status does not allow the action
	CodeHeld            = 40902 // an import holds the namespace
	CodeStale           = 40903 // the namespaces moved since the preview
	CodeKeyReused       = 40904 // the Idempotency-Key belongs to another request
	CodeNeedsForce      = 40905 // the edit would cut applications off, or include an app that does not exist
	CodeGone            = 41001 // removed by retention
	CodeVersionMismatch = 41201
	CodeTooLarge        = 41301
	CodeTooMany         = 42901
	CodeInternal        = 50001
	CodeUnavailable     = 50301
)

func (e *Error) Error() string {
	var text strings.Builder
	text.WriteString(e.Message)
	for _, d := range e.Details {
		text.WriteString("\n  " + d.Field + ": " + d.Message)
	}
	return text.String()
}

// GetStatus returns the HTTP status.
func (e *Error) GetStatus() int { return e.Code / 100 }
