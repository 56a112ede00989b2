package api

import (
	"context"
	"slices"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/ingest/outcome"
)

// needSource refuses a caller who may not read the namespace that an import's rows were copied from.
func needSource(call *httpapi.Call, imp *model.Import) error {
	if from := imp.PromotedFrom(); from != nil {
		return need(call, auth.Read, *from)
	}
	return nil
}

// needRows refuses a caller who may see an import, but not all of its unapplied rows.
func needRows(call *httpapi.Call, imp *model.Import) error {
	if !imp.Scoped && !imp.IsOwn(call.Name) && !call.CanEverywhere(auth.Read) {
		return model.Refuse(events.CodeForbidden, "no_grant.stray_rows",
			"some of this import's rows have no readable app or env, so its unapplied rows are for {who} to correct",
			"who", imp.AuthorName())
	}
	return needSource(call, imp)
}

// checkApply refuses a preview whose publishing would show the caller, or everyone, what they may not see.
func (r routes) checkApply(ctx context.Context, call *httpapi.Call, imp *model.Import) error {
	if err := needSource(call, imp); err != nil {
		return err
	}
	if imp.Status != events.Previewed || (imp.PromotedFrom() == nil && call.CanEverywhere(auth.Reveal)) {
		return nil
	}
	o, err := r.Outcomes.Open(ctx, imp)
	if err != nil {
		return planGone(err)
	}
	for piece := range o.Batches {
		err := o.Groups(ctx, piece, func(g *plan.Group) error {
			name := g.Namespace.Name
			at := slices.IndexFunc(g.Rows, func(row plan.Row) bool { return row.MakesPublic() })
			if at >= 0 && !call.Can(auth.Reveal, name.App, name.Env) {
				return model.Refuse(events.CodeForbidden, "no_grant.make_public",
					"this preview makes the secret {namespace} {key} public, so applying it needs "+
						"the reveal grant there; ask someone who has it", "namespace", name, "key", g.Rows[at].Key)
			}
			secretAtSource, err := r.Outcomes.SecretAtSource(ctx, imp, outcome.KeysOf(g.Rows))
			if len(secretAtSource) > 0 {
				return model.ErrStale
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
