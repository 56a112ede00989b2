package store

import (
	"context"
	"database/sql"
	"errors"
	"strconv"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// StartStaging records an import's plan. From its commit on, batches are accepted.
func (s *Store) StartStaging(ctx context.Context, l Lease, result Result, batches int) error {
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
	return s.write(ctx, "fail_batch", func(t *tx) error { return t.account(ctx, batch, jsonText(failure)) })
}

// account takes the guard and writes the batch's ledger row. The guard is shared,
// so batches stage side by side, yet a cancel or publish waits for them all.
func (t *tx) account(ctx context.Context, batch model.BatchID, failure any) error {
	var id string
	var phase events.Phase
	err := t.row(ctx, "SELECT id, phase FROM imports WHERE seq = ? {for share}", batch.ImportSeq).Scan(&id, &phase)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if id != batch.ImportID || phase != events.PhaseStaging {
		return ErrMovedOn
	}
	err = t.exec(ctx, "INSERT INTO ledger (import_seq, batch, failure) VALUES (?, ?, ?)", batch.ImportSeq, batch.Number, failure)
	if duplicate(err) {
		return ErrMovedOn
	}
	return err
}

// insertVersions writes rows, with their secret values sealed if there is a key.
func (t *tx) insertVersions(ctx context.Context, rows []model.Staged) error {
	if len(rows) == 0 {
		return nil
	}
	query := []byte("INSERT INTO versions (ns, rev, replaces, hot_reload, secret, deleted, sealed, k, value, description) VALUES ")
	args := make([]any, 0, 3*len(rows))
	var newlySecret []VersionID
	for i := range rows {
		r := &rows[i]
		value, sealed := r.Value, r.Secret && !r.Deleted && t.keys.Sealing()
		if sealed {
			var err error
			if value, err = t.keys.SealValue(r.NamespaceID, r.Key, r.Value); err != nil {
				return err
			}
		}
		if r.NewlySecret && t.keys.Sealing() {
			newlySecret = append(newlySecret, VersionID{r.NamespaceID, r.Version, r.Key})
		}
		query = strconv.AppendInt(append(query, '('), r.NamespaceID, 10)
		query = strconv.AppendInt(append(query, ','), r.Version, 10)
		query = strconv.AppendInt(append(query, ','), r.Replaces, 10)
		for _, flag := range [...]bool{r.HotReload, r.Secret, r.Deleted, sealed} {
			if flag {
				query = append(query, ",1"...)
			} else {
				query = append(query, ",0"...)
			}
		}
		query = append(query, ",?,?,?),"...)
		args = append(args, r.Key, value, r.Description)
	}
	if _, err := t.db.ExecContext(ctx, string(query[:len(query)-1]), args...); err != nil {
		return err
	}
	return t.queueSealing(ctx, newlySecret)
}

// Accounted returns the numbers, from a number on, of an import's batches that are in the ledger.
func (s *Store) Accounted(ctx context.Context, seq int64, from int) ([]int, error) {
	return list(ctx, s.conn, scalar[int], "SELECT batch FROM ledger WHERE import_seq = ? AND batch >= ?", seq, from)
}

// FailedBatches returns the reason for each batch of an import that failed.
func (s *Store) FailedBatches(ctx context.Context, seq int64) (map[int]string, error) {
	reasons := map[int]string{}
	err := s.failures(ctx, seq, func(batch int, f *Failure) { reasons[batch] = f.Reason })
	return reasons, err
}

func (c conn) failures(ctx context.Context, seq int64, visit func(int, *Failure)) error {
	return c.each(ctx, func(rows *sql.Rows) error {
		var batch int
		var f Failure
		err := rows.Scan(&batch, jsonColumn{&f})
		visit(batch, &f)
		return err
	}, "SELECT batch, failure FROM ledger WHERE import_seq = ? AND failure IS NOT NULL ORDER BY batch", seq)
}
