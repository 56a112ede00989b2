package outcome

import (
	"context"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

// A plan outlives the moment when it was made, and may be used by someone other than its
// author. So what it says about secrets is checked again whenever its rows are used.

// SecretAtSource returns which of keys are now secrets in the namespace that an import's rows were copied from, if any.
func (r Reader) SecretAtSource(ctx context.Context, imp *model.Import, keys []string) (map[string]bool, error) {
	if source := imp.PromotedFrom(); source != nil {
		return r.Store.SecretKeys(ctx, *source, keys)
	}
	return nil, nil
}

// masking finds out what is now known of some keys in a namespace, and returns whether a viewer
// must be kept from a value of one. fromPlan is true if the values are the plan's, and not published ones.
func (r Reader) masking(ctx context.Context, viewer *secret.Viewer, imp *model.Import, name model.Name, keys []string, fromPlan bool) (
	hides func(key string, facts secret.Facts) bool, err error,
) {
	secretNow, err := r.Store.SecretKeys(ctx, name, keys)
	var atSource map[string]bool
	if err == nil && fromPlan {
		atSource, err = r.SecretAtSource(ctx, imp, keys)
	}
	return func(key string, facts secret.Facts) bool {
		facts.KeyNow = secretNow[key]
		return viewer.Hides(name, facts) || (atSource[key] && viewer.Hides(*imp.PromotedFrom(), secret.Facts{KeyNow: true}))
	}, err
}

// ShowDiffs returns diffs of one namespace as a viewer is shown them.
func (r Reader) ShowDiffs(ctx context.Context, viewer *secret.Viewer, imp *model.Import, diffs []Diff) ([]events.Diff, error) {
	hides, err := r.masking(ctx, viewer, imp, diffs[0].In.Name, KeysOfDiffs(diffs), !imp.Published())
	if err != nil {
		return nil, err
	}
	shown := make([]events.Diff, len(diffs))
	for i, d := range diffs {
		facts := secret.Facts{Flagged: d.Item.Secret || d.hidden, OtherSide: d.Old != nil && d.Old.Secret}
		shown[i] = d.view(imp.ID, hides(d.Item.Key, facts))
		if d.Old != nil && !d.Item.Deleted && (facts.Secret() || shown[i].New.Masked) {
			shown[i].SecretChange = d.secretChange()
		}
	}
	return shown, nil
}

func (d Diff) view(importID string, hide bool) events.Diff {
	shown := events.Diff{App: d.In.App, Env: d.In.Env, Key: d.Item.Key, Outcome: plan.Added.String(), KeepsSecret: d.keepsSecret}
	if d.Old != nil {
		shown.Outcome, shown.Old = plan.Updated.String(), new(view.Item(&d.Old.Item, d.Old.ImportID, hide))
	}
	switch {
	case d.pruned:
		shown.Outcome = plan.Pruned.String()
	case d.Item.Deleted:
		shown.Outcome = plan.Deleted.String()
	default:
		shown.New = new(view.Item(&d.Item, importID, hide))
	}
	return shown
}

func (d Diff) secretChange() events.SecretChange {
	change := secret.ChangeOf(d.Old.Value, d.Item.Value)
	if change == events.SecretKept && d.isGuess {
		return events.SecretReplaced
	}
	return change
}
