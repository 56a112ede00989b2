package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// StartStaging records an import's plan. From its commit on, batches are accepted.
func (s *Store) StartStaging(ctx context.Context, l Lease, result model.Result, batches int) error {
	return s.write(ctx, "plan", func(t *tx) error {
		imp, err := t.guardLease(ctx, l, events.PhasePlanning)
		if err != nil {
			return err
		}
		imp.Result, imp.Batches = result, batches
		return t.move(ctx, imp, events.PhaseStaging, events.Running, keepLease)
	})
}

// Failure records why the database refused a batch.
type Failure struct {
	Reason string `json:"reason"`
	// Counts are what the batch would have done.
	Counts events.Counts `json:"counts"`
	// Same counts those of its updates that would have changed nothing.
	Same int `json:"same,omitempty"`
	// Errors are those of its first rows.
	Errors []events.RowError `json:"errors"`
}

// Stage writes one batch, unseen until the import is published. It returns
// ErrMovedOn if the batch is already accounted for or is no longer wanted.
func (s *Store) Stage(ctx context.Context, batch model.BatchID, rows []model.Staged) error {
	return s.write(ctx, "stage", func(t *tx) error {
		if err := t.account(ctx, batch, nil); err != nil {
			return err
		}
		return t.insertVersions(ctx, rows)
	})
}

// FailBatch accounts for a batch that can never be staged.
func (s *Store) FailBatch(ctx context.Context, batch model.BatchID, failure Failure) error {
	return s.write(ctx, "fail_batch", func(t *tx) error { return t.account(ctx, batch, db.JSONText(failure)) })
}

// account takes the guard and writes the batch's ledger row. The guard is shared,
// so batches stage side by side, yet a cancel or publish waits for them all.
func (t *tx) account(ctx context.Context, batch model.BatchID, failure any) error {
	var id string
	var phase events.Phase
	err := t.Row(ctx, "SELECT id, phase FROM imports WHERE seq = ? {for share}", batch.ImportSeq).Scan(&id, &phase)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if id != batch.ImportID || phase != events.PhaseStaging {
		return ErrMovedOn
	}
	err = t.Exec(ctx, "INSERT INTO ledger (import_seq, batch, failure) VALUES (?, ?, ?)", batch.ImportSeq, batch.Number, failure)
	if db.Duplicate(err) {
		return ErrMovedOn
	}
	return err
}

// Accounted returns the numbers, from a number on, of an import's batches that are in the ledger.
func (s *Store) Accounted(ctx context.Context, seq int64, from int) ([]int, error) {
	return db.List(ctx, s.DB.Conn, db.Scalar[int], "SELECT batch FROM ledger WHERE import_seq = ? AND batch >= ?", seq, from)
}

// FailedBatches returns the reason for each batch of an import that failed.
func (s *Store) FailedBatches(ctx context.Context, seq int64) (map[int]string, error) {
	reasons := map[int]string{}
	err := eachFailure(ctx, s.DB.Conn, seq, func(batch int, f *Failure) { reasons[batch] = f.Reason })
	return reasons, err
}

func eachFailure(ctx context.Context, c db.Conn, seq int64, visit func(int, *Failure)) error {
	return c.Each(ctx, func(rows *sql.Rows) error {
		var batch int
		var f Failure
		err := rows.Scan(&batch, db.JSON(&f))
		visit(batch, &f)
		return err
	}, "SELECT batch, failure FROM ledger WHERE import_seq = ? AND failure IS NOT NULL ORDER BY batch", seq)
}
