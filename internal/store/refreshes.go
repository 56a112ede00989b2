package store

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
)

// TopicRefresh marks the outbox rows that ask an app's running copies to read their configuration again. The
// row's Key is the app's name, and model.SharedApp stands for every app. It is not the name of a Kafka topic.
const TopicRefresh = "spring-refresh"

// SentThenRefresh is Sent for config-changed notices. In the same transaction it queues a refresh of the
// apps that addressees names for their namespaces.
//
// An import's refreshes are not Sendable while any of its revisions is unsent. So they are all still in the outbox
// when its next notices arrive here, and it gets one for each app however many calls it takes.
func (s *Store) SentThenRefresh(ctx context.Context, sent []Notice, addressees func(model.Name) []string) error {
	var ids []int64
	var wanted []Notice
	args := []any{TopicRefresh}
	for _, n := range sent {
		ids = append(ids, n.ID)
		args = append(args, n.Ref)
		for _, app := range addressees(n.Namespace.Name) {
			wanted = append(wanted, Notice{ID: n.ID, Ref: n.Ref, Key: app, TraceParent: n.TraceParent})
		}
	}
	return s.write(ctx, "refresh", func(t *tx) error {
		queued, err := db.List(ctx, t.Conn, noticeFields,
			selectNotices+"WHERE o.topic = ? AND o.ref IN ("+db.Marks("?", len(sent))+")", args...)
		if err != nil {
			return err
		}
		needed, needless := planRefreshes(queued, wanted)
		rows := make([][]any, len(needed))
		for i, n := range needed {
			rows[i] = []any{TopicRefresh, n.Ref, n.Key, n.TraceParent}
		}
		if err := t.InsertRows(ctx, "outbox (topic, ref, message_key, traceparent, created_at)", "(?, ?, ?, ?, {now})", rows); err != nil {
			return err
		}
		return t.Exec(ctx, "DELETE FROM outbox WHERE id IN ("+db.Numbers(slices.Concat(ids, needless))+")")
	})
}

// planRefreshes returns the wanted refreshes that add to the queued ones, and the ids of the queued ones
// that a refresh of every app replaces.
func planRefreshes(queued, wanted []Notice) (needed []Notice, needless []int64) {
	type refresh struct{ ref, app string }
	missing := map[refresh]Notice{}
	reachesAll := map[string]bool{}
	for _, n := range wanted {
		missing[refresh{n.Ref, n.Key}] = n
	}
	for _, n := range slices.Concat(queued, slices.Collect(maps.Values(missing))) {
		if n.Key == model.SharedApp {
			reachesAll[n.Ref] = true
		}
	}
	replaced := func(n Notice) bool { return reachesAll[n.Ref] && n.Key != model.SharedApp }
	for _, n := range queued {
		delete(missing, refresh{n.Ref, n.Key})
		if replaced(n) {
			needless = append(needless, n.ID)
		}
	}
	needed = slices.SortedFunc(maps.Values(missing), func(a, b Notice) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Key, b.Key))
	})
	return slices.DeleteFunc(needed, replaced), needless
}

// DropRefreshes removes up to limit queued refreshes, and returns how many.
func (s *Store) DropRefreshes(ctx context.Context, limit int) (int, error) {
	ids, err := db.List(ctx, s.DB.Conn, db.Scalar[int64], "SELECT id FROM outbox WHERE topic = ? LIMIT ?", TopicRefresh, limit)
	if err != nil || len(ids) == 0 {
		return 0, err
	}
	return len(ids), s.Sent(ctx, ids)
}
