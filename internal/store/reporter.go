package store

import (
	"time"

	"github.com/sluice/sluice/internal/model"
)

// Reporter supplies what people and other systems are told of a change of status. The
// store asks for it, because it must be written in the same transaction as the change.
// A Reporter does no I/O.
type Reporter interface {
	ImportCompleted(*model.Import, model.Standing) (Completion, error)
	// Explain returns an import's error message.
	Explain(*model.Import, Reason) model.Message
}

// Completion is the message that says that an import or a task has settled.
type Completion struct{ Topic, Key, Payload string }

// Reason is why the store ends an import without publishing all of it. One field is set.
type Reason struct {
	CancelledBy *model.Actor
	// RejectedBy may come with a Comment.
	RejectedBy *model.Actor
	Comment    string
	// ExpiredAfter is how long a preview or a proposal went undecided.
	ExpiredAfter *time.Duration
	// Stale is true of an applied preview whose namespaces have moved.
	Stale bool
	// BatchRefused is true if a batch that the database refused has stopped the import.
	BatchRefused bool
	// BatchesLeftOut counts the refused batches of an import that publishes the rest.
	BatchesLeftOut int
}

func (t *tx) explain(imp *model.Import, reason Reason) {
	imp.SetError(t.store.reporter.Explain(imp, reason))
}
