package retention

import (
	"context"
	"errors"
	"time"

	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/auditlog"
	"github.com/sluice/sluice/internal/store/cleanup"
)

func (s *Service) expirePreviews(ctx context.Context, count func(int64)) error {
	for more := s.Previews > 0; more; {
		old, err := cleanup.OldPreviews(ctx, s.Store, s.Previews, pageSize)
		if err != nil {
			return err
		}
		for _, seq := range old {
			_, err := throttled(ctx, func() (int64, error) { return 1, s.Store.ExpirePreview(ctx, seq, s.Previews) })
			if err == nil {
				count(1)
			} else if !errors.Is(err, store.ErrMovedOn) {
				return err
			}
		}
		more = len(old) == pageSize
	}
	return nil
}

// trimLedgers removes a ledger only if an earlier pass has removed its plan. A retry
// reads the two together, and with the plan alone it would miss the refused batches.
func (s *Service) trimLedgers(ctx context.Context, count func(int64)) error {
	var after int64
	for more := s.Files > 0; more; {
		old, err := cleanup.OldLedgers(ctx, s.Store, after, s.Files, pageSize)
		if err != nil {
			return err
		}
		for _, imp := range old {
			after = imp.Seq
			kept, err := s.Blobs.Exists(ctx, imp.Plan)
			for n := int64(1); !kept && n > 0 && err == nil; {
				n, err = throttled(ctx, func() (int64, error) { return cleanup.TrimLedger(ctx, s.Store, imp.Seq) })
				count(n)
			}
			if err != nil {
				return err
			}
		}
		more = len(old) == pageSize
	}
	return nil
}

func (s *Service) trimHistory(ctx context.Context, count func(int64)) error {
	var after int64
	for more := s.History > 0; more; {
		namespaces, err := cleanup.Trimmings(ctx, s.Store, after, pageSize, s.History, s.KeepRevisions)
		if err != nil {
			return err
		}
		for _, t := range namespaces {
			after = t.Namespace
			for t.Due() {
				n, err := throttled(ctx, func() (int64, error) { return cleanup.Trim(ctx, s.Store, &t) })
				count(n)
				if err != nil {
					return err
				}
			}
		}
		more = len(namespaces) == pageSize
	}
	return nil
}

func (s *Service) trimAudit(ctx context.Context, count func(int64)) error {
	for more := s.Audit > 0; more; {
		n, err := throttled(ctx, func() (int64, error) { return auditlog.Trim(ctx, s.Store, s.Audit) })
		count(n)
		if err != nil {
			return err
		}
		more = n > 0
	}
	return nil
}

// overlaysStay is how long an ended rollout's changes are kept for the readers that were just about to load them.
const overlaysStay = 5 * time.Minute

func (s *Service) removeRollouts(ctx context.Context, count func(int64)) error {
	ended, err := cleanup.EndedRollouts(ctx, s.Store, overlaysStay)
	for _, id := range ended {
		if err == nil {
			var n int64
			n, err = throttled(ctx, func() (int64, error) { return cleanup.RemoveRollout(ctx, s.Store, id) })
			count(n)
		}
	}
	return err
}
