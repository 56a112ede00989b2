package store

import (
	"context"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// Notice is an event that is waiting to be sent.
type Notice struct {
	ID    int64
	Topic string
	// Ref is the id of the import or task.
	Ref string
	// Namespace, for config-changed, is at the revision to announce.
	Namespace model.Namespace
	// Key and Payload, for a completion, are the whole message. A refresh has only a Key.
	Key, Payload string
	TraceParent  string
	CreatedAt    time.Time
}

// WaitingTopics lists the topics of which the outbox holds anything.
func (s *Store) WaitingTopics(ctx context.Context) ([]string, error) {
	return db.List(ctx, s.DB.Conn, db.Scalar[string], "SELECT DISTINCT topic FROM outbox")
}

const selectNotices = `SELECT o.ns, COALESCE(n.app, ''), COALESCE(n.env, ''), o.rev, o.id, o.topic, o.ref, o.message_key,
	COALESCE(o.payload, ''), o.traceparent, o.created_at FROM outbox o LEFT JOIN namespaces n ON n.id = o.ns `

func noticeFields(n *Notice) []any {
	return append(NamespaceFields(&n.Namespace), &n.ID, &n.Topic, &n.Ref, &n.Key, &n.Payload, &n.TraceParent, db.Time(&n.CreatedAt))
}

// Outbox returns the oldest unsent notices.
func (s *Store) Outbox(ctx context.Context, limit int) ([]Notice, error) {
	return db.List(ctx, s.DB.Conn, noticeFields, selectNotices+"ORDER BY o.id LIMIT ?", limit)
}

// Sendable returns the oldest notices of a topic that may be sent. It leaves out the held ones, every revision of a
// namespace that has one held, and the completion and refreshes of an import whose revisions are unsent:
// whoever sees a completion can expect them.
//
// Ids are handed out before commit, so the outbox is always read from its start, never from a last id. Within one
// namespace, id order is revision order.
func (s *Store) Sendable(ctx context.Context, topic string, held []Notice, limit int) ([]Notice, error) {
	var ids, namespaces []int64
	for _, n := range held {
		ids, namespaces = append(ids, n.ID), append(namespaces, n.Namespace.ID)
	}
	where := "WHERE o.topic = ?"
	if len(held) > 0 && topic == events.TopicConfigChanged {
		where += " AND o.ns NOT IN (" + db.Numbers(namespaces) + ")"
	} else if len(held) > 0 {
		where += " AND o.id NOT IN (" + db.Numbers(ids) + ")"
	}
	if topic == events.TopicImportCompleted || topic == TopicRefresh {
		where += " AND o.ref NOT IN (SELECT ref FROM outbox WHERE topic = '" + events.TopicConfigChanged + "')"
	}
	return db.List(ctx, s.DB.Conn, noticeFields, selectNotices+where+" ORDER BY o.id LIMIT ?", topic, limit)
}

// Sent removes notices that the broker has acknowledged.
func (s *Store) Sent(ctx context.Context, ids []int64) error {
	return s.DB.Exec(ctx, "DELETE FROM outbox WHERE id IN ("+db.Numbers(ids)+")")
}

// ProposalHook stands for the URL of a callback that announces a proposal. Only the notifier knows it, if there is one.
const ProposalHook = "proposals"

// Callback is a completion event that is waiting to be posted.
type Callback struct{ Ref, URL, Payload string }

// Callback returns the callback that a lease is on.
func (s *Store) Callback(ctx context.Context, l Lease) (*Callback, error) {
	return db.One(ctx, s.DB.Conn, func(c *Callback) []any { return []any{&c.Ref, &c.URL, &c.Payload} },
		"SELECT ref, url, payload FROM callbacks WHERE seq = ?", l.Seq)
}

// DropCallback removes a callback that was delivered or given up on.
func (s *Store) DropCallback(ctx context.Context, l Lease) error {
	return s.DB.Exec(ctx, "DELETE FROM callbacks WHERE seq = ?", l.Seq)
}
