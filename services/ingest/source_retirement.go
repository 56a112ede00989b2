package ingest

import (
	"context"
	"errors"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// readRetirement makes a delete for each item of an app, or of one of its envs.
func (s *Service) readRetirement(ctx context.Context, imp *store.Import, r events.Retirement, t *plan.Table) error {
	namespaces, err := s.toRetire(ctx, t.Operator, r)
	if err != nil {
		return err
	}
	for _, ns := range namespaces {
		if err := s.include(ctx, imp, ns, t); err != nil {
			return err
		}
		var failure error
		err := s.Store.Items(ctx, ns, "", func(item *model.PublishedItem) bool {
			failure = t.AddNext(&model.Change{Name: ns.Name, Key: item.Key, Delete: true})
			return failure == nil
		})
		if err != nil || failure != nil {
			return errors.Join(err, failure)
		}
	}
	return nil
}

// toRetire returns the namespaces that a retirement names, as far as p may read them.
func (s *Service) toRetire(ctx context.Context, p *auth.Principal, r events.Retirement) (chosen []model.Namespace, err error) {
	for after := (model.Name{App: r.App}); ; {
		page, err := s.Store.Namespaces(ctx, after, 100)
		if err != nil || len(page) == 0 {
			return chosen, err
		}
		for _, ns := range page {
			if ns.App != r.App {
				return chosen, nil
			}
			if (r.Env == "" || ns.Env == r.Env) && p.Can(auth.Read, ns.App, ns.Env) {
				chosen = append(chosen, ns)
			}
			after = ns.Name
		}
	}
}
