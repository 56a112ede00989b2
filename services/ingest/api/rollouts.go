package api

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

func checkRelease(asked events.Release) error {
	return model.InvalidRequest(model.ReleaseFaults(asked, time.Now())...)
}

func (r routes) advance(ctx context.Context, call *httpapi.Call, in *struct {
	ImportPath
	All  bool `query:"all" doc:"Skip the other steps, and publish it for everyone"`
	From int  `query:"from" minimum:"1" doc:"The step that the caller saw. If the rollout has left it, nothing is done"`
}) (*importReply, error) {
	imp, err := r.importToAdvance(ctx, call, in.ID, in.All)
	if err != nil {
		return nil, err
	}
	if imp.Status != events.Rolling {
		return nil, conflict(imp, "not_rolling", "only a ROLLING import can be advanced")
	}
	err = store.ErrMovedOn
	if in.From == 0 || in.From == imp.Rollout.Step {
		err = r.Rollouts.Advance(ctx, imp, call.Actor(), in.All)
	}
	return r.afterAction(ctx, call, imp, err, action{"advance", "step_left", "it has just left that step; look at it again"})
}

// importToAdvance returns an import that the caller may advance. Approval covers a rollout's steps and its bake time, so
// cutting those short is for someone who could have approved that.
func (r routes) importToAdvance(ctx context.Context, call *httpapi.Call, id string, all bool) (*model.Import, error) {
	imp, err := r.visibleImport(ctx, call, id)
	if err != nil {
		return nil, err
	}
	isApprover, err := r.isApprover(ctx, call.Principal, imp)
	if err != nil || (isApprover && !slices.ContainsFunc(imp.Contributors(), call.Actor().SamePerson)) {
		return imp, err
	}
	if _, err := r.importToSteer(ctx, call, id); err != nil {
		return nil, err
	}
	if imp.Status != events.Rolling || imp.Proposal == nil || call.Admin {
		return imp, nil
	}
	if release := imp.Release(); release.Bake > imp.Rollout.Baked || (all && imp.Rollout.Step < len(release.Steps)) {
		return nil, model.Refuse(events.CodeForbidden, "no_grant.skip_steps", "this rollout was approved with its steps and its bake time, "+
			"so cutting them short takes an admin, or an approver who had no hand in it")
	}
	return imp, nil
}

// abort cancels a rollout for someone who may write in any one of its namespaces, as a hotfix there would. It returns
// nothing if the import is no rollout, or the caller is no such person.
func (r routes) abort(ctx context.Context, call *httpapi.Call, id string) (*importReply, error) {
	imp, err := r.Store.Import(ctx, id)
	if errors.Is(err, store.ErrNotFound) || (err == nil && !imp.Rolling()) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	namespaces, err := r.Store.RolloutNamespaces(ctx, imp.ID)
	if err != nil || !slices.ContainsFunc(namespaces, func(ns model.Namespace) bool { return call.Can(auth.Write, ns.App, ns.Env) }) {
		return nil, err
	}
	reply, err := r.afterAction(ctx, call, imp, r.Store.Cancel(ctx, imp.Seq, call.Actor()), cancelling)
	if err != nil {
		return nil, err
	}
	if visible, err := r.may(ctx, call.Principal, auth.Read, imp); visible || err != nil {
		return reply, err
	}
	return httpapi.Reply(events.Import{
		ID: imp.ID, Kind: imp.Kind, Status: events.Cancelled, Phase: events.PhaseDone,
		Namespaces: []events.NamespaceRef{}, Errors: []events.RowError{}, Warnings: []string{},
	}, nil)
}
