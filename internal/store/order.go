package store

import (
	"context"
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
)

// The rule of order keeps the guarantee Ordered. An import may not publish while
//
//   - an earlier one of its sender is unread: it has been accepted, and its namespaces are not known yet;
//   - an earlier one is in the queue of a namespace that it writes or depends on; or
//   - any other holds a namespace that it writes. A holder stays in the queue until it lets go.
//
// The rule is asked in one statement, so that an import cannot slip from the first group to the second unseen.

// isUnread tests the import e.
const isUnread = "e.phase = 'validating' AND NOT e.dry_run"

// blocker selects the import that the waiting import i must wait for, or NULL.
const blocker = `COALESCE(
	(SELECT e.seq FROM imports e WHERE ` + isUnread + ` AND e.sender = i.sender AND e.seq < i.seq LIMIT 1),
	(SELECT q.import_seq FROM import_namespaces m {then} namespace_queue q ON q.ns = m.ns
	 WHERE m.import_seq = i.seq AND q.import_seq < i.seq LIMIT 1),
	(SELECT n.holder FROM import_namespaces m {then} namespaces n ON n.id = m.ns
	 WHERE m.import_seq = i.seq AND m.named AND n.holder IS NOT NULL LIMIT 1))`

// claim is an earlier import that a small one may have to wait for.
type claim struct {
	model.QueueError
	sender string
	// namespace is the one whose queue it is in, or 0 if it is unread.
	namespace int64
}

// claims lists what stands before small imports that have locked their namespaces. Being new, they are later than all others.
func (t *tx) claims(ctx context.Context, run []Small, namespaces []int64) ([]claim, error) {
	senders := map[string]bool{}
	for _, small := range run {
		senders[senderOf(small.Import)] = true
	}
	q := db.SQL(`SELECT e.id, e.operator, e.phase <> 'waiting' held, e.sender, q.ns
		FROM namespace_queue q {then} imports e ON e.seq = q.import_seq WHERE q.ns IN (` + db.Numbers(namespaces) + ")")
	for sender := range senders {
		q.Add(" UNION ALL SELECT * FROM (SELECT id, operator, 0 held, sender, 0 ns FROM imports e WHERE "+isUnread+
			" AND sender = ? LIMIT 1) unread", sender)
	}
	fields := func(c *claim) []any { return []any{&c.ImportID, &c.Operator, &c.Held, &c.sender, &c.namespace} }
	return db.List(ctx, t.Conn, fields, q.Text()+" ORDER BY held DESC", q.Args...)
}

// blocks reports whether a small import that writes some namespaces must wait for the claim.
func (c *claim) blocks(small Small, sender string, namespaces []int64) bool {
	if c.namespace == 0 {
		return c.sender == sender
	}
	return slices.Contains(namespaces, c.namespace) && (c.Held || c.sender == sender || !small.Overtakes)
}

// senderOf says whose imports publish in order: an event source, or else the operator.
func senderOf(i *model.Import) string {
	if i.Request != nil {
		return db.Digest("source", i.Request.Source)
	}
	return db.Digest("operator", i.Actor.Name)
}
