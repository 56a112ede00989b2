package store

import (
	"context"
	"errors"
	"time"

	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/store/db"
)

// LeaseTTL is how long work stays with a worker that has gone silent.
const LeaseTTL = 10 * time.Second

// Work is a table of leased work. Each has the columns seq, epoch, attempts and
// due_at. A row is due once due_at has passed; claiming it moves due_at ahead, so
// work that is new, backing off or abandoned is all found in the same way.
type Work string

// The kinds of leased work.
const (
	ImportWork   Work = "imports"
	ExportWork   Work = "tasks"
	CallbackWork Work = "callbacks"
	DutyWork     Work = "duties"
)

// The rows of DutyWork: jobs that one process does at a time.
const (
	OutboxDuty    = 1
	RetentionDuty = 2
	SealingDuty   = 3
	RolloutDuty   = 4
)

// Lease is the right to do one piece of work. A later claim raises the epoch,
// after which every write under the old lease fails with ErrMovedOn.
type Lease struct {
	Work       Work
	Seq, Epoch int64
	// Attempts counts the claims, this one included.
	Attempts int
}

func (w Work) fields(l *Lease) []any { return []any{&l.Work, &l.Seq, &l.Epoch, &l.Attempts} }

// IsDue tests a row. Nothing puts an import, a task, the outbox or the rollouts off for half a minute. So one that is due
// later than that has seen the database's clock set back, and must not wait for the clock to catch up.
func (w Work) IsDue() string {
	const orStranded = "due_at >= 0 AND due_at NOT BETWEEN {now} + 1 AND {now} + 30000"
	switch w {
	case CallbackWork:
		return "due_at <= {now}"
	case DutyWork:
		return "(due_at <= {now} OR seq IN (" + db.Numbers([]int64{OutboxDuty, RolloutDuty}) + ") AND " + orStranded + ")"
	}
	return orStranded
}

func (w Work) due() string {
	return "SELECT '" + string(w) + "', seq, epoch, attempts FROM " + string(w) + " WHERE " + w.IsDue()
}

// Due lists work that can be claimed, longest overdue first.
func (s *Store) Due(ctx context.Context, w Work, limit int) ([]Lease, error) {
	return db.List(ctx, s.DB.Conn, w.fields, w.due()+" ORDER BY due_at LIMIT ?", limit)
}

// Claim takes work that Due listed. It returns ErrMovedOn if another worker was first.
func (s *Store) Claim(ctx context.Context, due Lease) (Lease, error) {
	err := s.underLease(ctx, due, "epoch = epoch + 1, attempts = attempts + 1, due_at = {now} + ?", due.Work.IsDue(), LeaseTTL)
	return Lease{due.Work, due.Seq, due.Epoch + 1, due.Attempts + 1}, err
}

// ClaimDuty takes a duty. It returns ErrMovedOn if the duty is held or not yet due.
func (s *Store) ClaimDuty(ctx context.Context, duty int64) (Lease, error) {
	due, err := db.One(ctx, s.DB.Conn, DutyWork.fields, DutyWork.due()+" AND seq = ?", duty)
	if errors.Is(err, ErrNotFound) {
		err = ErrMovedOn
	}
	if err != nil {
		return Lease{}, err
	}
	return s.Claim(ctx, *due)
}

// Release gives work up, to be due again after a delay. It works while shutting
// down, when the attempt does not count against the work.
func (s *Store) Release(ctx context.Context, l Lease, delay time.Duration) error {
	set := "epoch = epoch + 1, due_at = {now} + ?"
	if ctx.Err() != nil {
		set, delay = set+", attempts = attempts - 1", 0
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	if err := s.underLease(ctx, l, set, "due_at IS NOT NULL", delay); !errors.Is(err, ErrMovedOn) {
		return err
	}
	return nil
}

// EndDuty makes a duty never due again.
func (s *Store) EndDuty(ctx context.Context, l Lease) error {
	return s.DB.UpdateOrMovedOn(ctx, "UPDATE duties SET due_at = NULL WHERE seq = ? AND epoch = ?", l.Seq, l.Epoch)
}

// WhileLeased renews a lease while job runs. Once the lease is lost, job's context ends
// and it returns ErrMovedOn.
func (s *Store) WhileLeased(ctx context.Context, l Lease, job func(context.Context) error) error {
	held, lose := context.WithCancelCause(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for loop.Sleep(held, LeaseTTL/5, nil) {
			// Any other error is an outage, which the epoch makes harmless.
			if err := s.underLease(held, l, "due_at = {now} + ?", "due_at IS NOT NULL", LeaseTTL); errors.Is(err, ErrMovedOn) {
				lose(err)
			}
		}
	}()
	defer func() { lose(nil); <-stopped }()
	err := job(held)
	if err != nil && errors.Is(context.Cause(held), ErrMovedOn) {
		return ErrMovedOn
	}
	return err
}

// VoidLeases makes all work due now. Only a process that is alone with its database may call it.
func (s *Store) VoidLeases(ctx context.Context, kinds ...Work) error {
	for _, w := range kinds {
		if err := s.DB.Exec(ctx, "UPDATE "+string(w)+" SET epoch = epoch + 1, due_at = {now} WHERE due_at > {now}"); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) underLease(ctx context.Context, l Lease, set, condition string, d time.Duration) error {
	return s.DB.UpdateOrMovedOn(ctx, "UPDATE "+string(l.Work)+" SET "+set+" WHERE seq = ? AND epoch = ? AND "+condition,
		d.Milliseconds(), l.Seq, l.Epoch)
}
