package model

import "slices"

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

// Grounds are the kind of reason for a Refusal.
type Grounds uint8

// The grounds.
const (
	Invalid Grounds = iota
	Forbidden
	TooLarge
	// TooMany is the only one that passes with time.
	TooMany
)

// Refusal is the error for an input or a request that is turned down as a whole.
type Refusal struct {
	Grounds Grounds
	// Message is empty when an input is refused, since its faults say it all.
	Message Message
	Faults  []Fault
}

// RefuseInput returns the refusal of an input that has one fault.
func RefuseInput(code, text string, params ...any) *Refusal {
	return &Refusal{Faults: []Fault{Say(code, text, params...).In("")}}
}

// RefuseRequest returns the refusal of a request.
func RefuseRequest(grounds Grounds, code, text string, params ...any) *Refusal {
	return &Refusal{Grounds: grounds, Message: Say(code, text, params...)}
}

// NotValid heads a list of a request's faults.
var NotValid = Say("invalid_request", "the request is not valid")

// InvalidRequest returns a refusal that lists a request's faults, or nil if there are none.
func InvalidRequest(faults ...Fault) error {
	if len(faults) == 0 {
		return nil
	}
	return &Refusal{Grounds: Invalid, Message: NotValid, Faults: faults}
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

// AsMessage returns the refusal with all of its faults.
func (r *Refusal) AsMessage() Message {
	if r.Message.Text != "" {
		return withFaults(r.Message, r.Faults)
	}
	sentences := make([]Message, len(r.Faults))
	for i, f := range r.Faults {
		sentences[i] = f.Origin.Before(f.AsMessage())
	}
	return Join("; ", sentences...)
}

// withFaults puts each fault on a line of its own under a heading.
func withFaults(heading Message, faults []Fault) Message {
	lines := []Message{heading}
	for _, f := range faults {
		lines = append(lines, Say("field_fault", "{name}: {fault}", "name", f.Field, "fault", f.AsMessage()))
	}
	return Join("\n  ", lines...)
}

// Failure is an error whose answer in the API has been chosen. Only its language is left to the edge.
type Failure struct {
	// Code is one of the API's, such as 40401.
	Code    int
	Message Message
	Faults  []Fault
}

func (f *Failure) Error() string { return f.AsMessage().Text }

// AsMessage returns the failure with all of its faults.
func (f *Failure) AsMessage() Message { return withFaults(f.Message, f.Faults) }

// Fail returns a Failure. status is one of the API's numbers, and code is the message's.
func Fail(status int, code, text string, params ...any) *Failure {
	return &Failure{Code: status, Message: Say(code, text, params...)}
}
