package model

import (
	"fmt"
	"slices"
	"strings"
)

// Fault is one thing that is wrong with a row, an input or a request. Its message
// names the cause and the fix, and never quotes a value, which may be a secret.
type Fault struct {
	// Origin is set when the fault is a whole input's. A row's faults are where the row is.
	Origin Origin
	// Field is empty if the fault lies in no single field.
	Field string
	// Code never changes, so that programs and translations can rely on it.
	Code    string
	Message string
	// Params are what Message was built from, as a name, a value, a name and so on.
	// A map for each of a million faults would not fit in memory.
	Params []string
}

// ParamMap returns the params by name, or nil if there are none.
func (f *Fault) ParamMap() map[string]string {
	if len(f.Params) == 0 {
		return nil
	}
	params := map[string]string{}
	for pair := range slices.Chunk(f.Params, 2) {
		params[pair[0]] = pair[len(pair)-1]
	}
	return params
}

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
	Message string
	Faults  []Fault
}

// RefuseInput returns the refusal of an input that has one fault.
func RefuseInput(code, format string, args ...any) *Refusal {
	return &Refusal{Faults: []Fault{{Code: code, Message: fmt.Sprintf(format, args...)}}}
}

// RefuseRequest returns the refusal of a request.
func RefuseRequest(grounds Grounds, format string, args ...any) *Refusal {
	return &Refusal{Grounds: grounds, Message: fmt.Sprintf(format, args...)}
}

// InvalidRequest returns a refusal that lists a request's faults, or nil if there are none.
func InvalidRequest(faults ...Fault) error {
	if len(faults) == 0 {
		return nil
	}
	return &Refusal{Grounds: Invalid, Message: "the request is not valid", Faults: faults}
}

// At says where all of the refusal's faults lie.
func (r *Refusal) At(sheet string, line int) *Refusal {
	for i := range r.Faults {
		r.Faults[i].Origin = Origin{sheet, line}
	}
	return r
}

func (r *Refusal) Error() string {
	if r.Message != "" {
		lines := []string{r.Message}
		for _, f := range r.Faults {
			lines = append(lines, f.Field+": "+f.Message)
		}
		return strings.Join(lines, "\n  ")
	}
	sentences := make([]string, len(r.Faults))
	for i, f := range r.Faults {
		sentences[i] = f.Message
		if place := f.Origin.String(); place != "" {
			sentences[i] = place + ": " + f.Message
		}
	}
	return strings.Join(sentences, "; ")
}
