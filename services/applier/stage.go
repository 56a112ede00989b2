package applier

import (
	"context"
	"errors"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/cenkalti/backoff/v5"

	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/db"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

// Handle stages one batch. A nil error acknowledges it.
func (s *Service) Handle(ctx context.Context, m *message.Message) error {
	b, err := batch.Decode(s.Store.Keys(), m.Payload)
	if err != nil {
		return bus.Undecodable(err)
	}
	var rows []model.Staged
	for _, g := range b.Groups {
		rows = g.AppendVersions(rows)
	}
	err = loop.Catching(func() error { return s.stage(ctx, b.ID, rows) })()
	reason := db.Refused(err)
	if _, panicked := errors.AsType[*loop.PanicError](err); panicked {
		// As a dead letter, it would be sent again for ever.
		s.Log.Error("a batch met a bug", "import", b.ID.ImportID, "batch", b.ID.Number, "error", err)
		reason = "a bug in Sluice, which the applier's log describes"
	}
	if reason != "" {
		s.Log.Error("the database refused a batch", "import", b.ID.ImportID, "batch", b.ID.Number, "reason", reason)
		err = s.Store.FailBatch(ctx, b.ID, failure(b, reason))
	}
	repeat := errors.Is(err, store.ErrMovedOn)
	if err != nil && !repeat {
		return err
	}
	if !repeat {
		crash.At(crash.AfterStage)
		s.Log.Debug("batch accounted for", "import", b.ID.ImportID, "batch", b.ID.Number, "rows", len(rows))
	}
	// The timer covers any other order of arrival.
	if reason != "" || b.Following < batch.NearTheEnd {
		if err := s.advance(ctx, b.ID.ImportSeq); err != nil || repeat {
			return err
		}
	} else if repeat {
		return nil
	}
	return s.spend(ctx, len(rows))
}

// stage tries three times, a second apart, and then leaves the batch for redelivery.
func (s *Service) stage(ctx context.Context, id model.BatchID, rows []model.Staged) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		if err := s.writers.Acquire(ctx, 1); err != nil {
			return struct{}{}, err
		}
		defer s.writers.Release(1)
		err := s.Store.Stage(ctx, id, rows)
		if db.Cause(err) == "" {
			return struct{}{}, backoff.Permanent(err)
		}
		s.Store.DB.CountRetry(err)
		s.Log.Warn("batch will be tried again", "import", id.ImportID, "batch", id.Number, "error", err)
		return struct{}{}, err
	}, backoff.WithMaxTries(3), backoff.WithBackOff(backoff.NewConstantBackOff(time.Second)))
	return err
}

func failure(b *batch.Batch, reason string) store.Failure {
	f := store.Failure{Reason: reason}
	for _, g := range b.Groups {
		for _, row := range g.Rows {
			row.Outcome.Count(&f.Counts)
			if row.Marks.Has(plan.Same) {
				f.Same++
			}
			if len(f.Errors) < events.Shown {
				row.FailBatch(reason)
				f.Errors = append(f.Errors, view.RowErrors(g.Namespace.Name, &row)...)
			}
		}
	}
	return f
}
