package ingest

import (
	"context"
	"slices"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
)

// deniedNamespaces bounds the namespaces that one import's refusal is recorded under.
const deniedNamespaces = 10

// recordDenied records that an import has rows outside its operator's grants. It names only namespaces that
// exist, because a row whose cells have slipped may have a value where its app should be.
func (s *Service) recordDenied(ctx context.Context, imp *model.Import, operator *auth.Principal, failures []plan.PlacedRow) {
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
