package ingest

import (
	"context"
	"fmt"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/store"
)

// A restoration, a replacement and a retirement find their own namespaces. One that their operator
// may not read is not there for them. One that they may read and not change refuses the whole import.

func (s *Service) needWritable(ctx context.Context, imp *store.Import, name model.Name, t *plan.Table) error {
	if t.Operator.Can(auth.Propose, name.App, name.Env) {
		return nil
	}
	s.recordUnwritable(ctx, imp, name)
	return &model.Refusal{Faults: []model.Fault{{
		Code: "not_writable", Params: []string{"namespace", name.String()},
		Message: fmt.Sprintf("this would change %s, where %s has no write grant; choose fewer apps or envs, or ask for the grant",
			name, imp.Actor.Name),
	}}}
}

// include makes a namespace one of an import's, at the revision from which its rows are about to be made.
func (s *Service) include(ctx context.Context, imp *store.Import, ns model.Namespace, t *plan.Table) error {
	if err := s.needWritable(ctx, imp, ns.Name, t); err != nil {
		return err
	}
	return t.Pin(ns)
}
