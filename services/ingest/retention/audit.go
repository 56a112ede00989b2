package retention

import "context"

func (s *Service) trimAudit(ctx context.Context, count func(int64)) error {
	for more := s.Audit > 0; more; {
		n, err := throttled(ctx, func() (int64, error) { return s.Store.TrimAudit(ctx, s.Audit) })
		count(n)
		if err != nil {
			return err
		}
		more = n > 0
	}
	return nil
}
