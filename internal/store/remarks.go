package store

import (
	"slices"

	"github.com/sluice/sluice/internal/model"
)

// Remarks are what an import's or a task's record says to people.
type Remarks struct {
	// Warnings and ErrorMessage are in English, as every release reads and writes them.
	Warnings     []string `json:"warnings,omitempty"`
	ErrorMessage string   `json:"errorMessage,omitempty"`
	// Said has them as messages. It lacks those that a process of the first release wrote.
	Said []model.Message `json:"said,omitempty"`
}

// Warn adds warnings.
func (r *Remarks) Warn(warnings ...model.Message) {
	r.Warnings = slices.Concat(r.Warnings, model.Texts(warnings))
	r.Said = slices.Concat(r.Said, warnings)
}

// SetError replaces the error message. The zero message removes it.
func (r *Remarks) SetError(m model.Message) {
	r.Said = slices.DeleteFunc(slices.Clone(r.Said), func(old model.Message) bool { return old.Text == r.ErrorMessage })
	if r.ErrorMessage = m.Text; m.Text != "" {
		r.Said = append(r.Said, m)
	}
}

// Message returns the message that one of the texts came from.
func (r *Remarks) Message(text string) model.Message {
	if at := slices.IndexFunc(r.Said, func(m model.Message) bool { return m.Text == text }); at >= 0 {
		return r.Said[at]
	}
	return model.Message{Text: text}
}

// Failing returns the remarks of something that has only an error message.
func Failing(m model.Message) (r Remarks) {
	r.SetError(m)
	return r
}
