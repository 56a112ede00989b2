package store

import (
	"context"
	"errors"
	"time"

	"github.com/sluice/sluice/pkg/events"
)

// OldPreviews lists the previews and proposals that have gone undecided for age.
func (s *Store) OldPreviews(ctx context.Context, age time.Duration, limit int) ([]int64, error) {
	return list(ctx, s.conn, scalar[int64],
		"SELECT seq FROM imports WHERE "+undecided+" AND finished_at <= {now} - ? ORDER BY finished_at LIMIT ?",
		age.Milliseconds(), limit)
}

// ExpirePreview cancels a preview or a proposal. It returns ErrMovedOn if someone has acted on it.
func (s *Store) ExpirePreview(ctx context.Context, seq int64, age time.Duration) error {
	return s.write(ctx, "expire_preview", func(t *tx) error {
		imp, err := t.guard(ctx, seq, events.PhaseDone)
		if err != nil {
			return err
		}
		// It may have become a proposal just now.
		if !imp.Undecided() || imp.now.Sub(imp.FinishedAt) < age {
			return ErrMovedOn
		}
		t.explain(imp, Reason{ExpiredAfter: &age})
		return t.stop(ctx, imp, events.Cancelled)
	})
}

// Recent returns those of ids, of imports or of tasks, that can still run or that
// settled less than age ago. A preview or a proposal can still run.
func (s *Store) Recent(ctx context.Context, of Work, ids []string, age time.Duration) ([]string, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	args := []any{age.Milliseconds()}
	for _, id := range ids {
		args = append(args, id)
	}
	return list(ctx, s.conn, scalar[string], "SELECT id FROM "+string(of)+
		" WHERE (finished_at IS NULL OR "+undecided+" OR finished_at > {now} - ?) AND id IN ("+marks("?", len(ids))+")", args...)
}

// InputsInUse returns the inputs of the imports that may yet read another's: a retry's input is an earlier import's,
// and it is read again when a proposal is approved.
func (s *Store) InputsInUse(ctx context.Context) ([]Input, error) {
	specs, err := list(ctx, s.conn, func(spec *Spec) []any { return []any{jsonColumn{spec}} },
		"SELECT spec FROM imports WHERE "+unsettled+" UNION ALL SELECT spec FROM imports WHERE "+undecided+" AND kind = ?", events.KindRetry)
	inputs := make([]Input, len(specs))
	for i := range specs {
		inputs[i] = specs[i].Input
	}
	return inputs, err
}

// OldLedgers lists, in order and after a sequence number, the imports that have a
// ledger although they settled at least age ago.
func (s *Store) OldLedgers(ctx context.Context, after int64, age time.Duration, limit int) ([]Import, error) {
	// The lower bound keeps the search off the imports whose ledgers went long ago.
	return list(ctx, s.conn, importFields, selectImports+`WHERE seq >= (SELECT MIN(import_seq) FROM ledger WHERE import_seq > ?)
		AND EXISTS (SELECT 1 FROM ledger WHERE import_seq = seq) AND finished_at <= {now} - ? ORDER BY seq LIMIT ?`,
		after, age.Milliseconds(), limit)
}

// TrimLedger removes up to one batch of the ledger of an import that OldLedgers
// listed, and returns how many rows that was. Such an import never stages again.
func (s *Store) TrimLedger(ctx context.Context, seq int64) (int64, error) {
	first, err := one(ctx, s.conn, scalar[int], "SELECT batch FROM ledger WHERE import_seq = ? ORDER BY batch LIMIT 1", seq)
	if errors.Is(err, ErrNotFound) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	return s.direct().update(ctx, "DELETE FROM ledger WHERE import_seq = ? AND batch < ?", seq, *first+SweepRows)
}
