package store

import (
	"context"

	"github.com/sluice/sluice/internal/store/db"
)

// An import that is accepted while its principal's queue is full is deferred: it is
// validating but not due, so it costs the workers nothing until there is room for it.

// Queued counts an operator's imports that have not settled, but no further than limit.
func (s *Store) Queued(ctx context.Context, operator string, limit int) (int, error) {
	return db.Value[int](ctx, s.DB.Conn, "SELECT COUNT(*) FROM (SELECT 1 FROM imports {by operator} WHERE "+Unsettled+" AND operator = ? LIMIT ?) queued",
		operator, limit)
}

// OperatorsWithDeferred lists the operators who have a deferred import.
func (s *Store) OperatorsWithDeferred(ctx context.Context) ([]string, error) {
	return db.List(ctx, s.DB.Conn, db.Scalar[string],
		"SELECT DISTINCT operator FROM imports {by operator} WHERE phase = 'validating' AND due_at IS NULL")
}

// ResumeDeferred makes an operator's oldest deferred imports due, as far as there is room for
// them among limit. Only older imports take room, because a later one may be waiting for these.
func (s *Store) ResumeDeferred(ctx context.Context, operator string, limit int) error {
	const theirs = " FROM imports {by operator} WHERE operator = ? AND "
	oldest, err := db.List(ctx, s.DB.Conn, db.Scalar[int64],
		"SELECT seq"+theirs+"phase = 'validating' AND due_at IS NULL ORDER BY seq LIMIT ?", operator, limit)
	if err != nil || len(oldest) == 0 {
		return err
	}
	var ahead int
	err = s.DB.Row(ctx, "SELECT (SELECT COUNT(*)"+theirs+"phase = 'validating' AND due_at >= 0 AND seq < ?) + "+
		"(SELECT COUNT(*)"+theirs+"phase IN ('waiting', 'planning', 'staging', 'sweeping') AND seq < ?)",
		operator, oldest[0], operator, oldest[0]).Scan(&ahead)
	if err != nil || ahead >= limit {
		return err
	}
	resumed := oldest[:min(len(oldest), limit-ahead)]
	defer s.Changed.Fire()
	return s.DB.Exec(ctx,
		"UPDATE imports {by id} SET due_at = {now} WHERE seq IN ("+db.Numbers(resumed)+") AND phase = 'validating' AND due_at IS NULL")
}
