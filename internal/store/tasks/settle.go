package tasks

import (
	"context"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// Accept records a new task, due at once. One that already has an ErrorMessage
// is recorded as failed. If onceKey has been used before, nothing is recorded and
// the first task comes back instead.
func (s *Store) Accept(ctx context.Context, task Task, request []byte, onceKey ...string) (accepted *Task, err error) {
	err = s.Store.DB.Write(ctx, "accept_task", func(t *db.Tx) error {
		seq, err := t.Insert(ctx, `INSERT INTO tasks (id, status, operator, actor, once_key, request, spec, result, created_at, due_at)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, {now}, {now})`,
			task.ID, events.Pending, task.Actor.Name, db.ActorText(task.Actor), db.OnceKey(onceKey), string(request),
			db.JSONText(task.Spec), db.JSONText(task.Result))
		if err != nil {
			return err
		}
		t.AfterCommit(s.Store.Changed.Fire)
		if accepted, err = guard(ctx, t, seq); err != nil {
			return err
		}
		if task.ErrorMessage == "" {
			record := model.AuditRecord{Actor: task.Actor, Action: model.AuditExport, Ref: task.ID, Detail: task.Summary}
			return store.AddAudit(ctx, t.Conn, record)
		}
		return s.settle(ctx, t, accepted, events.Failed)
	})
	if db.Duplicate(err) && len(onceKey) > 0 {
		return s.ByKey(ctx, onceKey...)
	}
	return accepted, err
}

// ReportProgress marks a leased task as running. It returns ErrMovedOn if the lease is lost.
func (s *Store) ReportProgress(ctx context.Context, l store.Lease, progress, rows int) error {
	return s.Store.DB.UpdateOrMovedOn(ctx, "UPDATE tasks SET status = ?, result = ? WHERE seq = ? AND epoch = ? AND finished_at IS NULL",
		events.Running, db.JSONText(Result{Progress: progress, Rows: rows}), l.Seq, l.Epoch)
}

// Finish settles a leased task. It returns ErrMovedOn if the lease is lost.
func (s *Store) Finish(ctx context.Context, l store.Lease, status events.Status, result Result) error {
	return s.Store.DB.Write(ctx, "finish_task", func(t *db.Tx) error {
		task, err := guard(ctx, t, l.Seq)
		if err != nil {
			return err
		}
		if task.epoch != l.Epoch {
			return store.ErrMovedOn
		}
		task.Result = result
		return s.settle(ctx, t, task, status)
	})
}

// Cancel stops a task. Its worker finds out when it next uses its lease. It
// returns ErrMovedOn if the task has settled.
func (s *Store) Cancel(ctx context.Context, seq int64, by model.Actor) error {
	return s.Store.DB.Write(ctx, "cancel_task", func(t *db.Tx) error {
		task, err := guard(ctx, t, seq)
		if err != nil {
			return err
		}
		record := model.AuditRecord{Actor: by, Action: model.AuditCancel, Ref: task.ID, Detail: "operator=" + task.Actor.Name}
		err = store.AddAudit(ctx, t.Conn, record)
		if err != nil {
			return err
		}
		task.Result = Result{Remarks: model.Failing(model.Say("task_cancelled", "cancelled by {who}", "who", by.Name))}
		return s.settle(ctx, t, task, events.Cancelled)
	})
}

// guard locks the row of a task that has not settled.
func guard(ctx context.Context, t *db.Tx, seq int64) (*Task, error) {
	task, err := db.One(ctx, t.Conn, taskFields, selectTasks+"WHERE seq = ? {for update}", seq)
	if err == nil && task.Status.Settled() {
		return nil, store.ErrMovedOn
	}
	return task, err
}

// settle ends a guarded task and queues its completion event.
func (s *Store) settle(ctx context.Context, t *db.Tx, task *Task, status events.Status) error {
	task.Status, task.FinishedAt = status, task.Now
	err := t.Exec(ctx, "UPDATE tasks SET status = ?, result = ?, finished_at = ?, epoch = epoch + 1, due_at = NULL WHERE seq = ?",
		status, db.JSONText(task.Result), task.Now.UnixMilli(), task.Seq)
	if err != nil {
		return err
	}
	completion, err := s.Completed(task)
	if err != nil {
		return err
	}
	t.AfterCommit(func() {
		s.Log.Info("task settled", "task", task.ID, "status", status, "rows", task.Rows, "reason", task.ErrorMessage)
		s.Store.Changed.Fire()
	})
	return s.Store.Complete(ctx, t, completion, task.ID, task.TraceParent, task.CallbackURL)
}
