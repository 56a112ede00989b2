package store

import (
	"context"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// A schedule's time is in its spec, and not in due_at, where anything over half a minute away is taken as due.

// Overdue selects how many milliseconds ago a schedule's time came.
const Overdue = "({now} - JSON_EXTRACT(spec, '$.scheduled.due'))"

// Schedule sets a leased import aside until its time. members are recorded if it never joined the queue.
func (s *Store) Schedule(ctx context.Context, l Lease, result model.Result, batches int, members []model.Member) error {
	return s.write(ctx, "schedule", func(t *tx) error {
		imp, err := t.guardOutcome(ctx, l, result, batches, members)
		if err != nil {
			return err
		}
		at := imp.Release().At
		imp.Scheduled = &model.Scheduled{Plan: imp.Plan, Counts: imp.Counts, Due: at.Add(time.Millisecond - 1).UnixMilli()}
		record := model.AuditRecord{Actor: imp.Actor, Action: model.AuditSchedule, Detail: "at=" + at.Format(time.RFC3339)}
		if err := auditImport(ctx, t.Conn, imp, record); err != nil {
			return err
		}
		if err := t.freeAll(ctx, imp); err != nil {
			return err
		}
		return t.setAside(ctx, imp, events.Scheduled)
	})
}

// SchedulesOf counts an operator's imports that wait for their time.
func (s *Store) SchedulesOf(ctx context.Context, operator string) (int, error) {
	return db.Value[int](ctx, s.DB.Conn, "SELECT COUNT(*) FROM imports WHERE status = ? AND operator = ?", events.Scheduled, operator)
}

// HasReleases reports whether any rollout is at a step, or the time of any schedule has come.
func (s *Store) HasReleases(ctx context.Context) (bool, error) {
	return db.Value[bool](ctx, s.DB.Conn, "SELECT 1 FROM imports WHERE status IN (?, ?) AND (status = ? OR "+Overdue+" >= 0) LIMIT 1",
		events.Rolling, events.Scheduled, events.Rolling)
}

// DueSchedules lists the schedules whose time has come, the earliest first.
func (s *Store) DueSchedules(ctx context.Context) ([]int64, error) {
	return db.List(ctx, s.DB.Conn, db.Scalar[int64],
		"SELECT seq FROM imports WHERE status = ? AND "+Overdue+" >= 0 ORDER BY "+Overdue+" DESC, seq", events.Scheduled)
}

// ResumeSchedule makes a schedule due to be planned again. It returns ErrMovedOn if the import is not one.
func (s *Store) ResumeSchedule(ctx context.Context, seq int64) error {
	return s.write(ctx, "schedule", func(t *tx) error {
		imp, err := t.guard(ctx, seq, events.PhaseDone)
		if err != nil {
			return err
		}
		if imp.Status != events.Scheduled {
			return ErrMovedOn
		}
		imp.Hold()
		return t.move(ctx, imp, events.PhaseValidating, events.Pending, dueNow)
	})
}
