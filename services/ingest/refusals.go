package ingest

import (
	"context"
	"slices"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/store"
)

// deniedNamespaces bounds the namespaces that one import's refusal is recorded under.
const deniedNamespaces = 10

// need is call.Need for a namespace that is not in the route's path, and so must be given to the audit log.
func need(call *httpapi.Call, action auth.Action, name model.Name) error {
	if err := call.Need(action, name); err != nil {
		return httpapi.Refuse(err, model.AuditRecord{Name: name})
	}
	return nil
}

// recordUnwritable records that an import was stopped at a namespace that exists.
func (s *Service) recordUnwritable(ctx context.Context, imp *store.Import, name model.Name) {
	s.Audit.Refused(ctx, model.AuditRecord{Actor: imp.Actor, Ref: imp.ID, Name: name, Detail: "import: the operator has no write grant"})
}

// recordDenied records that an import has rows outside its operator's grants. It names only namespaces that
// exist, because a row whose cells have slipped may have a value where its app should be.
func (s *Service) recordDenied(ctx context.Context, imp *store.Import, operator *auth.Principal, failures []plan.PlacedRow) {
	var outside []model.Name
	for _, row := range failures {
		name := row.Namespace.Name
		if len(outside) < deniedNamespaces && !operator.Can(auth.Propose, name.App, name.Env) && !slices.Contains(outside, name) {
			outside = append(outside, name)
		}
	}
	record := model.AuditRecord{Actor: imp.Actor, Ref: imp.ID, Detail: "import: a row is outside the operator's write grants"}
	unnamed := len(outside) == 0
	for _, name := range outside {
		if _, err := s.Store.Namespace(ctx, name); err != nil {
			unnamed = true
			continue
		}
		named := record
		named.Name = name
		s.Audit.Refused(ctx, named)
	}
	if unnamed {
		s.Audit.Refused(ctx, record)
	}
}
