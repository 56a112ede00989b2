// Package tasks stores export tasks. A task is due, or leased, until it settles.
package tasks

import (
	"context"
	"log/slog"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// Store is the tasks in Sluice's database.
type Store struct {
	Store *store.Store
	// Completed returns the event of a task that has settled. It does no I/O.
	Completed func(*Task) (store.Completion, error)
	Log       *slog.Logger
}

// Task is an export task's record.
type Task struct {
	Seq    int64
	ID     string
	Status events.Status
	Actor  model.Actor
	Spec
	Result
	Attempts              int
	CreatedAt, FinishedAt time.Time
	// Now is the database's clock when the record was read. Every process shares it.
	Now time.Time
	// Summary is what Accept writes in the audit log. It is not read back.
	Summary string

	epoch int64
}

// Spec is what is fixed when a task is accepted.
type Spec struct {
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

// Result is what has come of a task so far.
type Result struct {
	Progress  int    `json:"progress"`
	Rows      int    `json:"rows"`
	Truncated bool   `json:"truncated,omitempty"`
	Blob      string `json:"blob,omitempty"`
	FileName  string `json:"fileName,omitempty"`
	Bytes     int64  `json:"bytes,omitempty"`
	model.Remarks
}

const selectTasks = "SELECT seq, id, status, operator, actor, spec, result, epoch, attempts, created_at, finished_at, {now} FROM tasks "

func taskFields(t *Task) []any {
	return []any{&t.Seq, &t.ID, &t.Status, &t.Actor.Name, db.JSON(&t.Actor), db.JSON(&t.Spec), db.JSON(&t.Result),
		&t.epoch, &t.Attempts, db.Time(&t.CreatedAt), db.Time(&t.FinishedAt), db.Time(&t.Now)}
}

// Get returns a task by id.
func (s *Store) Get(ctx context.Context, id string) (*Task, error) {
	return db.One(ctx, s.Store.DB.Conn, taskFields, selectTasks+"WHERE id = ?", id)
}

// ByKey returns the task that was accepted under a once-key.
func (s *Store) ByKey(ctx context.Context, onceKey ...string) (*Task, error) {
	return db.One(ctx, s.Store.DB.Conn, taskFields, selectTasks+"WHERE once_key = ?", db.Digest(onceKey...))
}

// BySeq returns the task that a lease is on.
func (s *Store) BySeq(ctx context.Context, seq int64) (*Task, error) {
	return db.One(ctx, s.Store.DB.Conn, taskFields, selectTasks+"WHERE seq = ?", seq)
}

// Request returns the JSON that a task was accepted with.
func (s *Store) Request(ctx context.Context, seq int64) (request []byte, err error) {
	err = s.Store.DB.Row(ctx, "SELECT request FROM tasks WHERE seq = ?", seq).Scan(&request)
	return request, err
}

// List lists the tasks before a sequence number, newest first: one operator's, or with "" everyone's.
func (s *Store) List(ctx context.Context, operator string, before int64, limit int) ([]Task, error) {
	const page = "seq < ? ORDER BY seq DESC LIMIT ?"
	if operator == "" {
		return db.List(ctx, s.Store.DB.Conn, taskFields, selectTasks+"WHERE "+page, before, limit)
	}
	return db.List(ctx, s.Store.DB.Conn, taskFields, selectTasks+"WHERE operator = ? AND "+page, operator, before, limit)
}

// Queued counts an operator's tasks that have not settled.
func (s *Store) Queued(ctx context.Context, operator string) (int, error) {
	// The condition inside the sum keeps the search on the few rows that are due.
	return db.Value[int](ctx, s.Store.DB.Conn, "SELECT COALESCE(SUM(operator = ?), 0) FROM tasks WHERE due_at >= 0", operator)
}

// DueTask is a task that can be claimed.
type DueTask struct {
	store.Lease
	Operator string
}

// Due lists each operator's oldest task that can be claimed.
func (s *Store) Due(ctx context.Context) ([]DueTask, error) {
	return db.List(ctx, s.Store.DB.Conn, func(t *DueTask) []any { return []any{&t.Work, &t.Seq, &t.Epoch, &t.Attempts, &t.Operator} },
		`SELECT 'tasks', t.seq, t.epoch, t.attempts, t.operator
		FROM (SELECT MIN(seq) seq FROM tasks {by due} WHERE `+store.ExportWork.IsDue()+` GROUP BY operator) oldest
		{then} tasks t ON t.seq = oldest.seq ORDER BY t.seq`)
}

// Needs is what a task's file needed of its operator's grants. It can be large, so it is kept apart from the task.
type Needs struct {
	// Unmasked is true if the file shows a masked field in full, or was filtered or sorted on one.
	Unmasked bool `json:"unmasked,omitempty"`
	// Limits are, by field, the values that a scope or a filter limited the rows to.
	Limits map[string][]string `json:"limits,omitempty"`
	// Covered are the namespaces of a built-in report's rows. The zero Name stands for rows that need a grant on all of them.
	Covered []model.Name `json:"covered,omitempty"`
	// Revealed are the namespaces of the secrets that it shows.
	Revealed []model.Name `json:"revealed,omitempty"`
}

// SaveNeeds records what the file in a blob needed.
func (s *Store) SaveNeeds(ctx context.Context, blob string, needs Needs) error {
	return s.Store.DB.Exec(ctx, "INSERT INTO export_needs (blob_key, needs) VALUES (?, ?)", blob, db.JSONText(needs))
}

// Needs returns what the file in a blob needed. It returns ErrNotFound for a file of format 1.
func (s *Store) Needs(ctx context.Context, blob string) (*Needs, error) {
	return db.One(ctx, s.Store.DB.Conn, func(n *Needs) []any { return []any{db.JSON(n)} },
		"SELECT needs FROM export_needs WHERE blob_key = ?", blob)
}
