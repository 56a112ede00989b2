package store

import (
	"context"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// ExportWork is the export tasks. A task is due, or leased, until it settles.
const ExportWork Work = "tasks"

// Task is an export task's record.
type Task struct {
	Seq    int64
	ID     string
	Status events.Status
	Actor  model.Actor
	TaskSpec
	TaskResult
	Attempts              int
	CreatedAt, FinishedAt time.Time
	// Now is the database's clock when the record was read. Every process shares it.
	Now time.Time
	// Summary is what AcceptTask writes in the audit log. It is not read back.
	Summary string

	epoch int64
}

// TaskSpec is what is fixed when a task is accepted.
type TaskSpec struct {
	ReportCode  string          `json:"reportCode"`
	Format      string          `json:"format"`
	CallbackURL string          `json:"callbackUrl,omitempty"`
	Request     *events.Request `json:"request,omitempty"`
	TraceParent string          `json:"traceparent,omitempty"`
	// Filters are the request's, as the audit log has them.
	Filters  events.Filters `json:"filters,omitempty"`
	Unmasked bool           `json:"unmasked,omitempty"`
	// SigningKey signs the task's download URLs, so that processes need share no setting.
	SigningKey string `json:"signingKey"`
}

// TaskResult is what has come of a task so far.
type TaskResult struct {
	Progress  int    `json:"progress"`
	Rows      int    `json:"rows"`
	Truncated bool   `json:"truncated,omitempty"`
	Blob      string `json:"blob,omitempty"`
	FileName  string `json:"fileName,omitempty"`
	Bytes     int64  `json:"bytes,omitempty"`
	Remarks
}

const selectTasks = "SELECT seq, id, status, operator, actor, spec, result, epoch, attempts, created_at, finished_at, {now} FROM tasks "

func taskFields(t *Task) []any {
	return []any{&t.Seq, &t.ID, &t.Status, &t.Actor.Name, actorColumn{&t.Actor}, jsonColumn{&t.TaskSpec}, jsonColumn{&t.TaskResult},
		&t.epoch, &t.Attempts, timeColumn{&t.CreatedAt}, timeColumn{&t.FinishedAt}, timeColumn{&t.Now}}
}

// Task returns a task by id.
func (s *Store) Task(ctx context.Context, id string) (*Task, error) {
	return one(ctx, s.conn, taskFields, selectTasks+"WHERE id = ?", id)
}

// TaskByKey returns the task that was accepted under a once-key.
func (s *Store) TaskByKey(ctx context.Context, onceKey ...string) (*Task, error) {
	return one(ctx, s.conn, taskFields, selectTasks+"WHERE once_key = ?", digest(onceKey...))
}

// TaskBySeq returns the task that a lease is on.
func (s *Store) TaskBySeq(ctx context.Context, seq int64) (*Task, error) {
	return one(ctx, s.conn, taskFields, selectTasks+"WHERE seq = ?", seq)
}

// TaskRequest returns the JSON that a task was accepted with.
func (s *Store) TaskRequest(ctx context.Context, seq int64) (request []byte, err error) {
	err = s.row(ctx, "SELECT request FROM tasks WHERE seq = ?", seq).Scan(&request)
	return request, err
}

// Tasks lists the tasks before a sequence number, newest first: one operator's, or with "" everyone's.
func (s *Store) Tasks(ctx context.Context, operator string, before int64, limit int) ([]Task, error) {
	const page = "seq < ? ORDER BY seq DESC LIMIT ?"
	if operator == "" {
		return list(ctx, s.conn, taskFields, selectTasks+"WHERE "+page, before, limit)
	}
	return list(ctx, s.conn, taskFields, selectTasks+"WHERE operator = ? AND "+page, operator, before, limit)
}

// QueuedTasks counts an operator's tasks that have not settled.
func (s *Store) QueuedTasks(ctx context.Context, operator string) (int, error) {
	// The condition inside the sum keeps the search on the few rows that are due.
	n, err := one(ctx, s.conn, scalar[int], "SELECT COALESCE(SUM(operator = ?), 0) FROM tasks WHERE due_at >= 0", operator)
	if err != nil {
		return 0, err
	}
	return *n, nil
}

// DueTask is a task that can be claimed.
type DueTask struct {
	Lease
	Operator string
}

// DueTasks lists each operator's oldest task that can be claimed.
func (s *Store) DueTasks(ctx context.Context) ([]DueTask, error) {
	return list(ctx, s.conn, func(t *DueTask) []any { return append(ExportWork.fields(&t.Lease), &t.Operator) },
		`SELECT 'tasks', t.seq, t.epoch, t.attempts, t.operator
		FROM (SELECT MIN(seq) seq FROM tasks {by due} WHERE `+ExportWork.isDue()+` GROUP BY operator) oldest
		{then} tasks t ON t.seq = oldest.seq ORDER BY t.seq`)
}

// AcceptTask records a new task, due at once. One that already has an ErrorMessage
// is recorded as failed. If onceKey has been used before, nothing is recorded and
// the first task comes back instead.
func (s *Store) AcceptTask(ctx context.Context, task Task, request []byte, onceKey ...string) (accepted *Task, err error) {
	var once any
	if len(onceKey) > 0 {
		once = digest(onceKey...)
	}
	err = s.write(ctx, "accept_task", func(t *tx) error {
		seq, err := t.insert(ctx, `INSERT INTO tasks (id, status, operator, actor, once_key, request, spec, result, created_at, due_at)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, {now}, {now})`,
			task.ID, events.Pending, task.Actor.Name, actorText(task.Actor), once, string(request),
			jsonText(task.TaskSpec), jsonText(task.TaskResult))
		if err != nil {
			return err
		}
		t.afterCommit(s.Changed.Fire)
		if accepted, err = t.guardTask(ctx, seq); err != nil {
			return err
		}
		if task.ErrorMessage == "" {
			return t.audit(ctx, model.AuditRecord{Actor: task.Actor, Action: model.AuditExport, Ref: task.ID, Detail: task.Summary})
		}
		return t.settleTask(ctx, accepted, events.Failed)
	})
	if duplicate(err) && once != nil {
		return s.TaskByKey(ctx, onceKey...)
	}
	return accepted, err
}

// ReportProgress marks a leased task as running. It returns ErrMovedOn if the lease is lost.
func (s *Store) ReportProgress(ctx context.Context, l Lease, progress, rows int) error {
	n, err := s.direct().update(ctx, "UPDATE tasks SET status = ?, result = ? WHERE seq = ? AND epoch = ? AND finished_at IS NULL",
		events.Running, jsonText(TaskResult{Progress: progress, Rows: rows}), l.Seq, l.Epoch)
	if err == nil && n == 0 {
		return ErrMovedOn
	}
	return err
}

// FinishTask settles a leased task. It returns ErrMovedOn if the lease is lost.
func (s *Store) FinishTask(ctx context.Context, l Lease, status events.Status, result TaskResult) error {
	return s.write(ctx, "finish_task", func(t *tx) error {
		task, err := t.guardTask(ctx, l.Seq)
		if err != nil {
			return err
		}
		if task.epoch != l.Epoch {
			return ErrMovedOn
		}
		task.TaskResult = result
		return t.settleTask(ctx, task, status)
	})
}

// CancelTask stops a task. Its worker finds out when it next uses its lease. It
// returns ErrMovedOn if the task has settled.
func (s *Store) CancelTask(ctx context.Context, seq int64, by model.Actor) error {
	return s.write(ctx, "cancel_task", func(t *tx) error {
		task, err := t.guardTask(ctx, seq)
		if err != nil {
			return err
		}
		err = t.audit(ctx, model.AuditRecord{Actor: by, Action: model.AuditCancel, Ref: task.ID, Detail: "operator=" + task.Actor.Name})
		if err != nil {
			return err
		}
		task.TaskResult = TaskResult{Remarks: Failing(model.Say("task_cancelled", "cancelled by %s", by.Name))}
		return t.settleTask(ctx, task, events.Cancelled)
	})
}

// guardTask locks the row of a task that has not settled.
func (t *tx) guardTask(ctx context.Context, seq int64) (*Task, error) {
	task, err := one(ctx, t.conn, taskFields, selectTasks+"WHERE seq = ? {for update}", seq)
	if err == nil && task.Status.Settled() {
		return nil, ErrMovedOn
	}
	return task, err
}

// settleTask ends a guarded task and queues its completion event.
func (t *tx) settleTask(ctx context.Context, task *Task, status events.Status) error {
	task.Status, task.FinishedAt = status, task.Now
	err := t.exec(ctx, "UPDATE tasks SET status = ?, result = ?, finished_at = ?, epoch = epoch + 1, due_at = NULL WHERE seq = ?",
		status, jsonText(task.TaskResult), task.Now.UnixMilli(), task.Seq)
	if err != nil {
		return err
	}
	completion, err := t.store.reporter.TaskCompleted(task)
	if err != nil {
		return err
	}
	t.afterCommit(func() {
		t.store.log.Info("task settled", "task", task.ID, "status", status, "rows", task.Rows, "reason", task.ErrorMessage)
		t.store.Changed.Fire()
	})
	return t.complete(ctx, completion, task.ID, task.TraceParent, task.CallbackURL)
}
