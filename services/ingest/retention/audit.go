package retention

import (
	"context"

	"github.com/sluice/sluice/internal/store/auditlog"
)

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
