package api

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/ingest"
	"github.com/sluice/sluice/services/ingest/source"
)

// conflict refuses what an import's status does not allow.
func conflict(imp *model.Import, code, advice string) error {
	heading := model.Say("import_status", "import {import} is {status}", "import", imp.ID, "status", imp.Status)
	return &model.Refusal{Code: events.CodeConflict, Message: model.Join("; ", heading, model.Worded(code, advice))}
}

func (r routes) apply(ctx context.Context, call *httpapi.Call, in *struct {
	ImportPath
	Partial string `query:"partial" enum:"true,false" doc:"Replaces the preview's own option"`
	ReasonQuery
	events.Release
}) (*importReply, error) {
	imp, err := r.importFor(ctx, call, auth.Propose, in.ID)
	if err != nil {
		return nil, err
	}
	if err := r.needGate(ctx, call, imp); err != nil {
		return nil, err
	}
	if err := r.CheckRoom(ctx, call.Principal); err != nil {
		return nil, err
	}
	if err := r.checkApply(ctx, call, imp); err != nil {
		return nil, err
	}
	if imp.Status == events.Previewed {
		if err := checkRelease(imp.Options.With(in.Release)); err != nil {
			return nil, err
		}
		if err := r.CheckFresh(ctx, imp); err != nil {
			return nil, planGone(err)
		}
	}
	amend := store.Amendments{Reason: in.Reason, Release: in.Release}
	if in.Partial != "" {
		amend.Partial = new(in.Partial == "true")
	}
	err = r.Store.Apply(ctx, imp.Seq, call.Actor(), amend)
	return r.afterAction(ctx, call, imp, err, action{"apply", "not_previewed", "only a PREVIEWED import can be applied"})
}

func (r routes) cancel(ctx context.Context, call *httpapi.Call, in *ImportPath) (*importReply, error) {
	if reply, err := r.abort(ctx, call, in.ID); reply != nil || err != nil {
		return reply, err
	}
	imp, err := r.importToSteer(ctx, call, in.ID)
	if err != nil {
		return nil, err
	}
	err = r.Store.Cancel(ctx, imp.Seq, call.Actor())
	return r.afterAction(ctx, call, imp, err, cancelling)
}

var cancelling = action{"cancel", "too_late_to_cancel", "it is too late to cancel it, but what it published can be rolled back"}

// importToSteer returns an import that the caller may cancel or advance. Whoever may only propose may steer only their own work.
func (r routes) importToSteer(ctx context.Context, call *httpapi.Call, id string) (*model.Import, error) {
	imp, err := r.importFor(ctx, call, auth.Propose, id)
	if err != nil || imp.IsOwn(call.Name) {
		return imp, err
	}
	return imp, r.needAll(ctx, call, auth.Write, imp)
}

// action is something done to an import, with what to say if its status does not allow it.
type action struct{ name, code, tooLate string }

// afterAction answers an action on an import with the import as it now is.
func (r routes) afterAction(ctx context.Context, call *httpapi.Call, imp *model.Import, failure error, a action) (*importReply, error) {
	if failure != nil && !errors.Is(failure, store.ErrMovedOn) {
		return nil, failure
	}
	imp, err := r.Store.ImportBySeq(ctx, imp.Seq)
	if err != nil {
		return nil, err
	}
	if failure != nil {
		return nil, conflict(imp, a.code, a.tooLate)
	}
	r.Log.Info("import acted on", "import", imp.ID, "action", a.name, "operator", call.Name)
	return r.reply(ctx, call, imp, nil)
}

// FollowUp is the input of the actions that make a new import from an old one.
type FollowUp struct {
	ImportPath
	Partial bool `query:"partial" doc:"Publish the valid rows even if others fail"`
	DryRun  bool `query:"dryRun" doc:"Preview only"`
	Force   bool `query:"force" doc:"Overwrite items that have changed since, empty secrets, or cut applications off"`
	ReasonQuery
	events.Release
}

func (r routes) retry(ctx context.Context, call *httpapi.Call, in *FollowUp) (*importReply, error) {
	parent, err := r.importFor(ctx, call, auth.Propose, in.ID)
	if err != nil {
		return nil, err
	}
	if !slices.Contains([]events.Status{events.Failed, events.Partial, events.Cancelled}, parent.Status) {
		return nil, conflict(parent, "not_retryable", "only a FAILED, PARTIAL or CANCELLED import can be retried")
	}
	if err := needRows(call, parent); err != nil {
		return nil, err
	}
	// The retry of a preview is a preview: nobody has agreed to publish it yet.
	options := parent.Options
	options.DryRun = options.DryRun || in.DryRun
	options.Partial, options.Force, options.CallbackURL = in.Partial, in.Force, ""
	options.Reason = cmp.Or(in.Reason, options.Reason)
	// It keeps its steps, and its time unless that has passed.
	if !parent.Release().At.After(parent.Now) {
		options.At = ""
	}
	options.Release = options.With(in.Release)
	// What a plan would have pruned is among its rows, and the rest must stay.
	options.Prune = options.Prune && parent.Plan == ""
	rows := source.ForRetry(parent)
	switch {
	case rows == nil:
		return nil, conflict(parent, "no_stored_rows", "its request was refused before any rows were stored, so send a new one")
	case parent.Plan != "" && !parent.Retires() && parent.Counts.Failed+parent.Counts.NotApplied == 0 && parent.Batches == 0:
		return nil, conflict(parent, "nothing_to_retry", "it has no rows left to apply")
	}
	imp := ingest.NewImport(events.KindRetry, call.Actor(), call.TraceParent, options)
	imp.ParentID, imp.FileName, imp.Large = parent.ID, parent.FileName, parent.Large
	imp.Authors, imp.CopiedFrom, imp.RetriesRollbackOf = parent.Contributors(), parent.PromotedFrom(), parent.Undoes()
	if imp.Key = parent.Key; parent.Plan == "" {
		imp.AsOf = cmp.Or(parent.AsOf, parent.FinishedAt)
	}
	return r.start(ctx, call, imp, rows)
}

func (r routes) rollback(ctx context.Context, call *httpapi.Call, in *FollowUp) (*importReply, error) {
	parent, err := r.importFor(ctx, call, auth.Propose, in.ID)
	if err != nil {
		return nil, err
	}
	if parent.Status.Unfinished() {
		return nil, conflict(parent, "not_published_yet", "it has published nothing yet; to undo it, use `sluice cancel`")
	}
	changes := parent.Counts.Changed() + parent.Counts.Pruned
	if !parent.Published() || changes == 0 {
		return nil, conflict(parent, "nothing_to_roll_back", "it has published no change, so there is nothing to roll back")
	}
	options := events.ImportOptions{Partial: in.Partial, DryRun: in.DryRun, Force: in.Force, Reason: in.Reason, Release: in.Release}
	imp := ingest.NewImport(events.KindRollback, call.Actor(), call.TraceParent, options)
	imp.ParentID, imp.Large = parent.ID, changes > ingest.LargeRows
	return r.start(ctx, call, imp, source.Rollback(parent.ID))
}

// start accepts an import whose rows come from the store.
func (r routes) start(ctx context.Context, call *httpapi.Call, imp *model.Import, rows source.Source) (*importReply, error) {
	if err := errors.Join(checkRelease(imp.Options.Release), r.CheckRoom(ctx, call.Principal)); err != nil {
		return nil, err
	}
	imp.Input = source.Input(rows)
	imp, err := r.Accept(ctx, imp)
	return r.reply(ctx, call, imp, err)
}
