package source

import (
	"context"
	"errors"
	"slices"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// Retirement makes a delete for each item of an app, or of one of its envs.
type Retirement events.Retirement

func (Retirement) name() string { return "retirement" }

func (asked Retirement) read(ctx context.Context, r *reading) error {
	namespaces, err := asked.Namespaces(ctx, r.Store, r.table.Operator)
	if err != nil {
		return err
	}
	// A preview or a proposal shows its rows to someone. Any other retirement is a retry, which publishes at once.
	if !r.imp.Options.DryRun && r.imp.Held == nil && r.imp.Proposal == nil {
		if err := r.needAsPreviewed(ctx, namespaces); err != nil {
			return err
		}
	}
	for _, ns := range namespaces {
		if err := r.include(ctx, ns); err != nil {
			return err
		}
		var failure error
		err := r.Store.Items(ctx, ns, "", func(item *model.PublishedItem) bool {
			failure = r.table.AddNext(&model.Change{Name: ns.Name, Key: item.Key, Delete: true})
			return failure == nil
		})
		if err != nil || failure != nil {
			return errors.Join(err, failure)
		}
	}
	return nil
}

// Namespaces returns the namespaces that a retirement names, as far as p may read them.
func (asked Retirement) Namespaces(ctx context.Context, s *store.Store, p *auth.Principal) (chosen []model.Namespace, err error) {
	err = s.EachNamespace(ctx, asked.App, func(ns model.Namespace) error {
		if (asked.Env == "" || ns.Env == asked.Env) && p.Can(auth.Read, ns.App, ns.Env) {
			chosen = append(chosen, ns)
		}
		return nil
	})
	return chosen, err
}

// needAsPreviewed refuses the retry of a retirement if it would delete what nobody has agreed to.
func (r *reading) needAsPreviewed(ctx context.Context, namespaces []model.Namespace) error {
	parent, err := r.Store.Import(ctx, r.imp.ParentID)
	if err != nil {
		return err
	}
	members, err := r.Store.Members(ctx, parent)
	if err != nil || slices.Equal(namespaces, model.Named(members)) {
		return err
	}
	return model.RefuseInput("stale_preview.retirement",
		"the namespaces have changed since the retirement was previewed; run `sluice retire` to preview it again")
}
