package model

import "slices"

// Remarks are what an import's or a task's record says to people.
type Remarks struct {
	// Messages are the warnings, and the error if there is one.
	Messages []Message `json:"said,omitempty"`
	// ErrorMessage is the text of the error. The built-in reports select it.
	ErrorMessage string `json:"errorMessage,omitempty"`
}

// Failing returns the remarks of something that has only an error.
func Failing(m Message) Remarks { return Remarks{[]Message{m}, m.Text} }

// Warn adds warnings.
func (r *Remarks) Warn(warnings ...Message) { r.Messages = slices.Concat(r.Messages, warnings) }

// Warnings returns the messages other than the error.
func (r *Remarks) Warnings() []Message {
	return slices.DeleteFunc(slices.Clone(r.Messages), r.isError)
}

// SetError replaces the error. The zero message removes it.
func (r *Remarks) SetError(m Message) {
	r.Messages, r.ErrorMessage = r.Warnings(), m.Text
	if m.Text != "" {
		r.Messages = append(r.Messages, m)
	}
}

// Failure returns the error, which is the zero message if there is none.
func (r *Remarks) Failure() Message {
	if at := slices.IndexFunc(r.Messages, r.isError); at >= 0 {
		return r.Messages[at]
	}
	return Message{Text: r.ErrorMessage}
}

func (r *Remarks) isError(m Message) bool { return m.Text == r.ErrorMessage }
