// Package health reads what doctor and the metrics report: the unfinished work, and the state of the database server.
package health

import (
	"context"
	"database/sql"
	"time"

	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/internal/store/keys"
	"github.com/sluice/sluice/pkg/events"
)

// Queue is how much work of one kind is waiting, and for how long the oldest has been.
type Queue struct {
	Depth  int
	Oldest time.Duration
}

// Backlog is the work that has not been done yet. Its ages are by the database's clock.
type Backlog struct {
	// Phases has the unsettled imports, each aged from when it entered its phase.
	Phases map[events.Phase]Queue
	// Locks are the imports that hold namespaces, aged from when they took them.
	Locks, Outbox, Tasks Queue
	// Rollouts are at a step, and aged from their first. Paused are those of them that cannot go on.
	Rollouts, Paused Queue
	// Schedules wait for their time, and are aged from it.
	Schedules Queue
	// Callbacks have not been delivered yet, and FailingCallbacks are those that have been tried more than once.
	Callbacks, FailingCallbacks int
}

// ReadBacklog measures the unfinished work. Its cost does not grow with finished work.
func ReadBacklog(ctx context.Context, s *store.Store) (Backlog, error) {
	b := Backlog{Phases: map[events.Phase]Queue{}}
	err := s.DB.Each(ctx, func(rows *sql.Rows) error {
		var kind string
		var depth int
		var age sql.NullInt64
		err := rows.Scan(&kind, &depth, &age)
		q := Queue{depth, time.Duration(max(age.Int64, 0)) * time.Millisecond}
		switch kind {
		case "locks":
			b.Locks = q
		case "outbox":
			b.Outbox = q
		case "tasks":
			b.Tasks = q
		case "rollouts":
			b.Rollouts = q
		case "paused":
			b.Paused = q
		case "schedules":
			b.Schedules = q
		case "callbacks":
			b.Callbacks = depth
		case "failing":
			b.FailingCallbacks = depth
		default:
			b.Phases[events.Phase(kind)] = q
		}
		return err
	}, `SELECT phase, COUNT(*), {now} - MIN(phase_at) FROM imports WHERE `+store.Unsettled+` GROUP BY phase
		UNION ALL SELECT 'locks', COUNT(*), {now} - MIN(held_at) FROM imports WHERE phase IN ('planning', 'staging', 'sweeping')
		UNION ALL SELECT 'outbox', COUNT(*), {now} - (SELECT created_at FROM outbox ORDER BY id LIMIT 1) FROM outbox
		UNION ALL SELECT 'tasks', COUNT(*), {now} - MIN(created_at) FROM tasks WHERE due_at >= 0
		UNION ALL SELECT 'rollouts', COUNT(*), {now} - MIN(phase_at) FROM imports WHERE status = 'ROLLING'
		UNION ALL SELECT 'paused', COUNT(*), NULL FROM imports WHERE status = 'ROLLING'
			AND COALESCE(JSON_EXTRACT(spec, '$.rollout.stuck'), JSON_EXTRACT(spec, '$.rollout.blind')) IS NOT NULL
		UNION ALL SELECT 'schedules', COUNT(*), CAST(MAX(`+store.Overdue+`) AS SIGNED) FROM imports WHERE status = 'SCHEDULED'
		UNION ALL SELECT 'callbacks', COUNT(*), NULL FROM callbacks
		UNION ALL SELECT 'failing', COUNT(*), NULL FROM callbacks WHERE attempts > 1`)
	return b, err
}

// CheckFile reads all of a SQLite database. It returns SQLite's version, and the first damage found, if any.
func CheckFile(ctx context.Context, s *store.Store) (version, damage string, err error) {
	err = s.DB.Row(ctx, "SELECT sqlite_version(), COALESCE(NULLIF(quick_check, 'ok'), '') FROM pragma_quick_check LIMIT 1").Scan(&version,
		&damage)
	return version, damage, err
}

// Drained reports whether no import is under way, every event has been sent, and nothing waits to be sealed.
func Drained(ctx context.Context, s *store.Store) (bool, error) {
	busy, err := db.Value[bool](ctx, s.DB.Conn, "SELECT 1 FROM imports WHERE "+store.Unsettled+
		" UNION ALL SELECT 1 FROM outbox UNION ALL SELECT 1 FROM callbacks WHERE attempts <= 1 AND epoch < 2"+
		" UNION ALL SELECT 1"+keys.QueuedAndPublished+" LIMIT 1")
	return !busy && err == nil, err
}
