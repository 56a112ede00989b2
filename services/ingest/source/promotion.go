package source

import (
	"context"
	"errors"
	"fmt"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// Promotion makes a row for each public item of another env, or for those that are chosen. The chosen keys are sorted and distinct.
type Promotion events.KeyPromotion

func (Promotion) name() string { return "promotion" }

func (p Promotion) read(ctx context.Context, r *reading) error {
	from, err := r.Store.Namespace(ctx, model.Name{App: p.App, Env: p.From})
	if err != nil {
		return err
	}
	r.table.Promotion = true
	rows, secrets := 0, 0
	var failure error
	promote := func(item *model.PublishedItem) bool {
		if item.Key == layers.IncludeKey { // it counts only in a base
			return true
		}
		if item.Secret {
			secrets++
			return true
		}
		rows++
		change := model.Restore(model.Name{App: p.App, Env: p.To}, &item.Item)
		// The keys take their order, but ranks mean nothing in another env.
		change.Position.Given, change.Ranked = item.Position != "", item.Position != ""
		failure = r.table.AddNext(change)
		return failure == nil
	}
	if len(p.Keys) == 0 {
		err = r.Store.Items(ctx, *from, "", promote)
	} else {
		err = r.chosenItems(ctx, *from, p.Keys, promote)
	}
	if secrets > 0 {
		r.table.Warn("secrets_not_promoted", "secrets are not promoted ({count} left out); set them in {env} yourself",
			"count", secrets, "env", p.To)
	}
	if err == nil && rows == 0 {
		return model.RefuseInput("no_rows.promotion", "{namespace} has nothing to promote: secrets are left out", "namespace", from.Name)
	}
	return errors.Join(err, failure)
}

// chosenItems visits the items of some keys, and refuses the import if one is missing.
func (r *reading) chosenItems(ctx context.Context, ns model.Namespace, keys []string, visit func(*model.PublishedItem) bool) error {
	var missing []model.Fault
	err := r.Store.LookupEach(ctx, ns, keys, func(at int, item *model.PublishedItem) bool {
		if item != nil && item.Live() {
			return visit(item)
		}
		missing = append(missing, model.Fault{
			Code: "no_such_key", Params: []string{"namespace", ns.String(), "key", keys[at]},
			Message: fmt.Sprintf("%s has no key %q; check its spelling, or leave it out", ns.Name, keys[at]),
		})
		return true
	})
	if err != nil || len(missing) == 0 {
		return err
	}
	return &model.Refusal{Faults: missing[:min(len(missing), events.Shown)]}
}
