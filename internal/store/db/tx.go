package db

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Tx is one write transaction.
type Tx struct {
	Conn
	committed []func()
}

// AfterCommit defers f until the transaction is known to have committed.
func (t *Tx) AfterCommit(f func()) { t.committed = append(t.committed, f) }

// Write runs body in a transaction, which the metrics know as op. It repeats the transaction only
// after a deadlock, when nothing of it can have happened; body must start afresh each time.
func (d *DB) Write(ctx context.Context, op string, body func(*Tx) error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := d.writeOnce(ctx, op, body)
		if Cause(err) != causeDeadlock {
			return struct{}{}, backoff.Permanent(err)
		}
		d.CountRetry(err)
		return struct{}{}, err
	}, backoff.WithMaxTries(3), backoff.WithBackOff(backoff.NewConstantBackOff(10*time.Millisecond)))
	return markTransient(err)
}

func (d *DB) writeOnce(ctx context.Context, op string, body func(*Tx) error) error {
	begun, err := d.Writers.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	start := time.Now()
	defer func() {
		_ = begun.Rollback() // does nothing after a commit
		d.transactions.WithLabelValues(op).Observe(time.Since(start).Seconds())
	}()
	t := &Tx{Conn: d.In(begun)}
	if err := body(t); err != nil {
		return err
	}
	if err := begun.Commit(); err != nil {
		return err
	}
	for _, f := range t.committed {
		f()
	}
	return nil
}

// In returns a Conn that runs its queries in a transaction.
func (d *DB) In(tx *sql.Tx) Conn { return Conn{tx, tx, d.dialect} }

// CountRetry records that work is being tried again because of err.
func (d *DB) CountRetry(err error) { d.retries.WithLabelValues(cmp.Or(Cause(err), "other")).Inc() }
