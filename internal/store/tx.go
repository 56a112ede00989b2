package store

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// tx is one write transaction.
type tx struct {
	conn
	store     *Store
	committed []func()
}

// afterCommit defers f until the transaction is known to have committed.
func (t *tx) afterCommit(f func()) { t.committed = append(t.committed, f) }

// write runs body in a transaction. It repeats the transaction only after a
// deadlock, when nothing of it can have happened; body must start afresh each time.
func (s *Store) write(ctx context.Context, op string, body func(*tx) error) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := s.writeOnce(ctx, op, body)
		if Cause(err) != causeDeadlock {
			return struct{}{}, backoff.Permanent(err)
		}
		s.CountRetry(err)
		return struct{}{}, err
	}, backoff.WithMaxTries(3), backoff.WithBackOff(backoff.NewConstantBackOff(10*time.Millisecond)))
	return markTransient(err)
}

func (s *Store) writeOnce(ctx context.Context, op string, body func(*tx) error) error {
	begun, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	start := time.Now()
	defer func() {
		_ = begun.Rollback() // does nothing after a commit
		s.metrics.transactions.WithLabelValues(op).Observe(time.Since(start).Seconds())
	}()
	t := &tx{conn: conn{begun, s.dialect, s.keys}, store: s}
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

// direct runs single write statements, each as its own transaction.
func (s *Store) direct() conn { return conn{s.writer, s.dialect, s.keys} }
