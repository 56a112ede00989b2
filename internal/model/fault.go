package model

import (
	"slices"

	"github.com/sluice/sluice/pkg/events"
)

// Fault is one thing that is wrong with a row, an input or a request. Its message
// names the cause and the fix, and never quotes a value, which may be a secret.
type Fault struct {
	// Origin is set when the fault is a whole input's. A row's faults are where the row is.
	Origin Origin
	// Field is empty if the fault lies in no single field.
	Field string
	// Code, Message and Params are those of a Message. A map for each of a million faults would not fit in memory.
	Code    string
	Message string
	Params  []string
}

// AsMessage returns the fault's message. Its translation may name the field.
func (f *Fault) AsMessage() Message {
	return Message{f.Code, f.Message, slices.Concat(f.Params, []string{"field", f.Field})}
}

// ParamMap returns the params by name, or nil if there are none.
func (f *Fault) ParamMap() map[string]string { return paramMap(f.Params) }

// TextBytes is how much text the fault holds.
func (f *Fault) TextBytes() int {
	bytes := len(f.Message)
	for _, param := range f.Params {
		bytes += len(param)
	}
	return bytes
}

// Refusal is an error whose answer has been chosen. Only its language is left to the edge.
type Refusal struct {
	// Code is one of the API's, such as 40401. It is 0, and Message is empty, when an input is refused: its faults say it all.
	Code    int
	Message Message
	Faults  []Fault
}

// RefuseInput returns the refusal of an input that has one fault.
func RefuseInput(code, text string, params ...any) *Refusal {
	return &Refusal{Faults: []Fault{Say(code, text, params...).In("")}}
}

// Refuse returns the refusal of a request. status is one of the API's numbers, and code is the message's.
func Refuse(status int, code, text string, params ...any) *Refusal {
	return &Refusal{Code: status, Message: Say(code, text, params...)}
}

// NotValid heads a list of a request's faults.
var NotValid = Say("invalid_request", "the request is not valid")

// InvalidRequest returns a refusal that lists a request's faults, or nil if there are none.
func InvalidRequest(faults ...Fault) error {
	if len(faults) == 0 {
		return nil
	}
	return &Refusal{Code: events.CodeInvalid, Message: NotValid, Faults: faults}
}

// RefuseField returns the refusal of a request that has one fault.
func RefuseField(field, code, text string, params ...any) error {
	return InvalidRequest(Say(code, text, params...).In(field))
}

// At says where all of the refusal's faults lie.
func (r *Refusal) At(sheet string, line int) *Refusal {
	for i := range r.Faults {
		r.Faults[i].Origin = Origin{sheet, line}
	}
	return r
}

func (r *Refusal) Error() string { return r.AsMessage().Text }

// AsMessage returns the refusal with all of its faults. A request's are each on a line of their own.
func (r *Refusal) AsMessage() Message {
	var parts []Message
	if r.Message.Text == "" {
		for _, f := range r.Faults {
			parts = append(parts, f.Origin.Before(f.AsMessage()))
		}
		return Join("; ", parts...)
	}
	parts = append(parts, r.Message)
	for _, f := range r.Faults {
		parts = append(parts, Say("field_fault", "{name}: {fault}", "name", f.Field, "fault", f.AsMessage()))
	}
	return Join("\n  ", parts...)
}
