package retention

import (
	"context"
	"errors"

	"github.com/sluice/sluice/internal/store"
)

func (s *Service) expirePreviews(ctx context.Context, count func(int64)) error {
	for more := s.Previews > 0; more; {
		old, err := s.Store.OldPreviews(ctx, s.Previews, page)
		if err != nil {
			return err
		}
		for _, seq := range old {
			_, err := gently(ctx, func() (int64, error) { return 1, s.Store.ExpirePreview(ctx, seq, s.Previews) })
			if err == nil {
				count(1)
			} else if !errors.Is(err, store.ErrMovedOn) {
				return err
			}
		}
		more = len(old) == page
	}
	return nil
}

// trimLedgers removes a ledger only if an earlier pass has removed its plan. A retry
// reads the two together, and with the plan alone it would miss the refused batches.
func (s *Service) trimLedgers(ctx context.Context, count func(int64)) error {
	for after, more := int64(0), s.Files > 0; more; {
		old, err := s.Store.OldLedgers(ctx, after, s.Files, page)
		if err != nil {
			return err
		}
		for _, imp := range old {
			after = imp.Seq
			kept, err := s.Blobs.Exists(ctx, imp.Plan)
			for n := int64(1); !kept && n > 0 && err == nil; count(n) {
				n, err = gently(ctx, func() (int64, error) { return s.Store.TrimLedger(ctx, imp.Seq) })
			}
			if err != nil {
				return err
			}
		}
		more = len(old) == page
	}
	return nil
}

func (s *Service) trimHistory(ctx context.Context, count func(int64)) error {
	for after, more := int64(0), s.History > 0; more; {
		namespaces, err := s.Store.Trimmings(ctx, after, page, s.History, s.KeepRevisions)
		if err != nil {
			return err
		}
		for _, t := range namespaces {
			for after = t.Namespace; t.Due(); {
				n, err := gently(ctx, func() (int64, error) { return s.Store.Trim(ctx, &t) })
				if count(n); err != nil {
					return err
				}
			}
		}
		more = len(namespaces) == page
	}
	return nil
}
