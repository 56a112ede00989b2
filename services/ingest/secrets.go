package ingest

import (
	"context"
	"slices"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// A plan outlives the moment when it was made, and may be used by someone other than its
// author. So what it says about secrets is checked again whenever its rows are used.

// needSource refuses a caller who may not read the namespace that an import's rows were copied from.
func needSource(call *httpapi.Call, imp *store.Import) error {
	if source := imp.Source(); source != nil {
		return need(call, auth.Read, *source)
	}
	return nil
}

// needRows refuses a caller who may see an import, but not all of its unapplied rows.
func needRows(call *httpapi.Call, imp *store.Import) error {
	if !imp.Scoped && !imp.IsOwn(call.Name) && !call.CanEverywhere(auth.Read) {
		return model.RefuseRequest(model.Forbidden, "no_grant.stray_rows",
			"some of this import's rows have no readable app or env, so its unapplied rows are for %s to correct", imp.AuthorName())
	}
	return needSource(call, imp)
}

// secretAtSource returns which of keys are now secrets in the namespace that an import's rows were copied from, if any.
func (s *Service) secretAtSource(ctx context.Context, imp *store.Import, keys []string) (map[string]bool, error) {
	if source := imp.Source(); source != nil {
		return s.Store.SecretKeys(ctx, *source, keys)
	}
	return nil, nil
}

// masking finds out what is now known of some keys in a namespace, and returns whether a viewer
// must be kept from a value of one. fromPlan is true if the values are the plan's, and not published ones.
func (s *Service) masking(ctx context.Context, viewer *secret.Viewer, imp *store.Import, name model.Name, keys []string, fromPlan bool) (
	hides func(key string, facts secret.Facts) bool, err error,
) {
	secretNow, err := s.Store.SecretKeys(ctx, name, keys)
	var atSource map[string]bool
	if err == nil && fromPlan {
		atSource, err = s.secretAtSource(ctx, imp, keys)
	}
	return func(key string, facts secret.Facts) bool {
		facts.KeyNow = secretNow[key]
		return viewer.Hides(name, facts) || (atSource[key] && viewer.Hides(*imp.Source(), secret.Facts{KeyNow: true}))
	}, err
}

// checkApply refuses a preview whose publishing would show the caller, or everyone, what they may not see.
func (s *Service) checkApply(ctx context.Context, call *httpapi.Call, imp *store.Import) error {
	if err := needSource(call, imp); err != nil {
		return err
	}
	if imp.Status != events.Previewed || (imp.Source() == nil && call.CanEverywhere(auth.Reveal)) {
		return nil
	}
	o, err := s.openOutcome(ctx, imp)
	if err != nil {
		return planGone(err)
	}
	for piece := range o.Batches {
		err := o.groups(ctx, piece, func(g *plan.Group) error {
			name := g.Namespace.Name
			at := slices.IndexFunc(g.Rows, func(r plan.Row) bool { return r.MakesPublic() })
			if at >= 0 && !call.Can(auth.Reveal, name.App, name.Env) {
				return model.RefuseRequest(model.Forbidden, "no_grant.make_public",
					"this preview makes the secret %s %s public, so applying it needs "+
						"the reveal grant there; ask someone who has it", name, g.Rows[at].Key)
			}
			secretAtSource, err := s.secretAtSource(ctx, imp, keysOf(g.Rows))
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
