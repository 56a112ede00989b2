package store

import (
	"context"
	"database/sql"
	"time"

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
	// Callbacks have not been delivered yet, and FailingCallbacks are those that have been tried more than once.
	Callbacks, FailingCallbacks int
}

// Backlog measures the unfinished work. Its cost does not grow with finished work.
func (s *Store) Backlog(ctx context.Context) (Backlog, error) {
	b := Backlog{Phases: map[events.Phase]Queue{}}
	err := s.each(ctx, func(rows *sql.Rows) error {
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
		case "callbacks":
			b.Callbacks = depth
		case "failing":
			b.FailingCallbacks = depth
		default:
			b.Phases[events.Phase(kind)] = q
		}
		return err
	}, `SELECT phase, COUNT(*), {now} - MIN(phase_at) FROM imports WHERE `+unsettled+` GROUP BY phase
		UNION ALL SELECT 'locks', COUNT(*), {now} - MIN(held_at) FROM imports WHERE phase IN ('planning', 'staging', 'sweeping')
		UNION ALL SELECT 'outbox', COUNT(*), {now} - (SELECT created_at FROM outbox ORDER BY id LIMIT 1) FROM outbox
		UNION ALL SELECT 'tasks', COUNT(*), {now} - MIN(created_at) FROM tasks WHERE due_at >= 0
		UNION ALL SELECT 'callbacks', COUNT(*), NULL FROM callbacks
		UNION ALL SELECT 'failing', COUNT(*), NULL FROM callbacks WHERE attempts > 1`)
	return b, err
}

// Lingering lists the unsettled imports that have been in their phase for age. Those
// that are waiting come last, because the others are what they wait for.
func (s *Store) Lingering(ctx context.Context, age time.Duration, limit int) ([]Import, error) {
	return list(ctx, s.conn, importFields, selectImports+"WHERE "+unsettled+
		" AND phase_at <= {now} - ? ORDER BY phase = 'waiting', phase_at LIMIT ?", age.Milliseconds(), limit)
}

// InPhaseFor is how long the import had been in its phase when its record was read.
func (i *Import) InPhaseFor() time.Duration { return i.now.Sub(i.PhaseAt) }

// OnMySQL reports whether the database is MySQL or MariaDB, and not SQLite.
func (s *Store) OnMySQL() bool { return s.mysql != nil }

// CheckFile reads all of a SQLite database. It returns SQLite's version, and the first damage found, if any.
func (s *Store) CheckFile(ctx context.Context) (version, damage string, err error) {
	err = s.row(ctx, "SELECT sqlite_version(), COALESCE(NULLIF(quick_check, 'ok'), '') FROM pragma_quick_check LIMIT 1").Scan(&version,
		&damage)
	return version, damage, err
}
