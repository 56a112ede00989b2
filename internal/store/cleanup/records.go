// Package cleanup finds and removes what retention no longer keeps, a bounded batch at a time.
package cleanup

import (
	"context"
	"time"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/pkg/events"
)

// OldPreviews lists the previews and proposals that have gone undecided for age.
func OldPreviews(ctx context.Context, s *store.Store, age time.Duration, limit int) ([]int64, error) {
	return db.List(ctx, s.DB.Conn, db.Scalar[int64],
		"SELECT seq FROM imports WHERE "+store.Undecided+" AND finished_at <= {now} - ? ORDER BY finished_at LIMIT ?",
		age.Milliseconds(), limit)
}

// Recent returns those of ids, of imports or of tasks, that can still run or that
// settled less than age ago. A preview or a proposal can still run.
func Recent(ctx context.Context, s *store.Store, of store.Work, ids []string, age time.Duration) ([]string, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	args := append([]any{age.Milliseconds()}, db.Args(ids)...)
	return db.List(ctx, s.DB.Conn, db.Scalar[string], "SELECT id FROM "+string(of)+
		" WHERE (finished_at IS NULL OR "+store.Undecided+" OR finished_at > {now} - ?) AND id IN ("+db.Marks("?", len(ids))+")", args...)
}

// InputsInUse returns the inputs of the imports that may yet read another's: a retry's input is an earlier import's,
// and it is read again when a proposal is approved, or a schedule's time comes.
func InputsInUse(ctx context.Context, s *store.Store) ([]model.Input, error) {
	specs, err := db.List(ctx, s.DB.Conn, func(spec *model.Spec) []any { return []any{db.JSON(spec)} },
		"SELECT spec FROM imports WHERE "+store.Unsettled+
			" UNION ALL SELECT spec FROM imports WHERE ("+store.Undecided+" OR status = ?) AND kind = ?", events.Scheduled, events.KindRetry)
	inputs := make([]model.Input, len(specs))
	for i := range specs {
		inputs[i] = specs[i].Input
	}
	return inputs, err
}

// Ledger is an import's ledger, and the key of its plan.
type Ledger struct {
	Seq int64
	model.Result
}

// OldLedgers lists, in order and after a sequence number, the ledgers of imports that settled at least age ago.
func OldLedgers(ctx context.Context, s *store.Store, after int64, age time.Duration, limit int) ([]Ledger, error) {
	// The lower bound keeps the search off the imports whose ledgers went long ago.
	return db.List(ctx, s.DB.Conn, func(l *Ledger) []any { return []any{&l.Seq, db.JSON(&l.Result)} },
		`SELECT seq, result FROM imports WHERE seq >= (SELECT MIN(import_seq) FROM ledger WHERE import_seq > ?)
		AND EXISTS (SELECT 1 FROM ledger WHERE import_seq = seq) AND finished_at <= {now} - ? ORDER BY seq LIMIT ?`,
		after, age.Milliseconds(), limit)
}

// TrimLedger removes up to one batch of the ledger of an import that OldLedgers
// listed, and returns how many rows that was. Such an import never stages again.
func TrimLedger(ctx context.Context, s *store.Store, seq int64) (int64, error) {
	first, err := db.Value[int](ctx, s.DB.Conn, "SELECT batch FROM ledger WHERE import_seq = ? ORDER BY batch LIMIT 1", seq)
	if err != nil {
		return 0, err
	}
	return s.DB.Update(ctx, "DELETE FROM ledger WHERE import_seq = ? AND batch < ?", seq, first+store.SweepRows)
}
