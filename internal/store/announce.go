package store

import (
	"context"
	"fmt"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// announcements are the rows that tell of new revisions and of work that has ended. Both ways of publishing write
// them in the transaction that they report: no event or audit record without a commit, and no commit without them.
type announcements struct {
	revisions, outbox, callbacks [][]any
	audit                        []model.AuditRecord
}

// addRevision announces a namespace at the revision that an import has given it.
func (a *announcements) addRevision(imp *model.Import, ns model.Namespace) {
	// The time is the import's finishedAt, so that a restore to that moment keeps the import.
	a.revisions = append(a.revisions, []any{ns.ID, ns.Revision, imp.ID, imp.Actor.Name, imp.Now.UnixMilli()})
	a.outbox = append(a.outbox, []any{events.TopicConfigChanged, ns.ID, ns.Revision, imp.ID, "", nil, imp.TraceParent})
	detail := "kind=" + string(imp.Kind)
	if reason := imp.Emergency(); reason != "" {
		detail += fmt.Sprintf(" emergency=%q", reason)
	}
	a.audit = append(a.audit, model.AuditRecord{
		Actor: imp.Actor, Action: model.AuditChange, Name: ns.Name, Key: imp.Key, Revision: ns.Revision, Ref: imp.ID, Detail: detail,
	})
}

// addCompletion announces the end of the import or task ref, with a callback if there is a URL.
func (a *announcements) addCompletion(c Completion, ref, traceParent, callbackURL string) {
	a.outbox = append(a.outbox, []any{c.Topic, 0, 0, ref, c.Key, c.Payload, traceParent})
	if callbackURL != "" {
		a.callbacks = append(a.callbacks, []any{ref, callbackURL, c.Payload})
	}
}

func (t *tx) announce(ctx context.Context, a announcements) error {
	t.AfterCommit(t.store.Noticed.Fire)
	if err := t.InsertRows(ctx, "revisions (ns, rev, import_id, operator, created_at)", "(?, ?, ?, ?, ?)", a.revisions); err != nil {
		return err
	}
	const outbox = "outbox (topic, ns, rev, ref, message_key, payload, traceparent, created_at)"
	if err := t.InsertRows(ctx, outbox, "(?, ?, ?, ?, ?, ?, ?, {now})", a.outbox); err != nil {
		return err
	}
	if err := t.InsertRows(ctx, "callbacks (ref, url, payload, due_at)", "(?, ?, ?, {now})", a.callbacks); err != nil {
		return err
	}
	return AddAudit(ctx, t.Conn, a.audit...)
}

// announceRevisions announces namespaces at the revisions that an import has given them.
func (t *tx) announceRevisions(ctx context.Context, imp *model.Import, namespaces []model.Namespace) error {
	var a announcements
	for _, ns := range namespaces {
		a.addRevision(imp, ns)
	}
	return t.announce(ctx, a)
}

// Complete announces the end of the import or task ref, in the transaction that ends it.
func (s *Store) Complete(ctx context.Context, t *db.Tx, c Completion, ref, traceParent, callbackURL string) error {
	var a announcements
	a.addCompletion(c, ref, traceParent, callbackURL)
	return (&tx{t, s}).announce(ctx, a)
}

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
	// ReachMoved is true if an include has changed who receives the import since it passed the gate.
	ReachMoved bool
	// OverriddenBy has aborted a rollout. Aborts asks instead for the warning that the hotfix itself gets.
	OverriddenBy, Aborts *Hotfix
	// BatchRefused is true if a batch that the database refused has stopped the import.
	BatchRefused bool
	// BatchesLeftOut counts the refused batches of an import that publishes the rest.
	BatchesLeftOut int
}

func (t *tx) explain(imp *model.Import, reason Reason) {
	imp.SetError(t.store.reporter.Explain(imp, reason))
}
