package store

import (
	"slices"

	"github.com/sluice/sluice/internal/model"
)

// Remarks are what an import's or a task's record says to people.
type Remarks struct {
	// Messages are the warnings, and the error if there is one.
	Messages []model.Message `json:"said,omitempty"`
	// ErrorMessage is the text of the error. The built-in reports select it.
	ErrorMessage string `json:"errorMessage,omitempty"`
}

// Failing returns the remarks of something that has only an error.
func Failing(m model.Message) Remarks { return Remarks{[]model.Message{m}, m.Text} }

// Warn adds warnings.
func (r *Remarks) Warn(warnings ...model.Message) { r.Messages = slices.Concat(r.Messages, warnings) }

// Warnings returns the messages other than the error.
func (r *Remarks) Warnings() []model.Message {
	return slices.DeleteFunc(slices.Clone(r.Messages), r.isError)
}

// SetError replaces the error. The zero message removes it.
func (r *Remarks) SetError(m model.Message) {
	r.Messages, r.ErrorMessage = r.Warnings(), m.Text
	if m.Text != "" {
		r.Messages = append(r.Messages, m)
	}
}

// Failure returns the error, which is the zero message if there is none.
func (r *Remarks) Failure() model.Message {
	if at := slices.IndexFunc(r.Messages, r.isError); at >= 0 {
		return r.Messages[at]
	}
	return model.Message{Text: r.ErrorMessage}
}

func (r *Remarks) isError(m model.Message) bool { return m.Text == r.ErrorMessage }
