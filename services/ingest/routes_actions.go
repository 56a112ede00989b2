package ingest

import (
	"context"
	"errors"
	"slices"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

func conflict(imp *store.Import, advice string) error {
	return httpapi.Errorf(events.CodeConflict, "import %s is %s; %s", imp.ID, imp.Status, advice)
}

func (r routes) apply(ctx context.Context, call *httpapi.Call, in *struct {
	ImportPath
	Partial string `query:"partial" enum:"true,false" doc:"Replaces the preview's own option"`
}) (*importReply, error) {
	imp, err := r.importFor(ctx, call, auth.Write, in.ID)
	if err == nil {
		err = r.checkRoom(ctx, call.Principal)
	}
	if err != nil {
		return nil, err
	}
	var partial *bool
	if in.Partial != "" {
		partial = new(in.Partial == "true")
	}
	err = r.Store.Apply(ctx, imp.Seq, call.Name, partial)
	return r.acted(ctx, call, imp, "apply", err, "only a PREVIEWED import can be applied")
}

func (r routes) cancel(ctx context.Context, call *httpapi.Call, in *ImportPath) (*importReply, error) {
	imp, err := r.importFor(ctx, call, auth.Write, in.ID)
	if err != nil {
		return nil, err
	}
	err = r.Store.Cancel(ctx, imp.Seq, call.Name)
	return r.acted(ctx, call, imp, "cancel", err, "it is too late to cancel it, but what it published can be rolled back")
}

// acted answers an action on an import with the import as it now is.
func (r routes) acted(ctx context.Context, call *httpapi.Call, imp *store.Import, action string, outcome error, advice string) (*importReply, error) {
	if outcome != nil && !errors.Is(outcome, store.ErrMovedOn) {
		return nil, outcome
	}
	imp, err := r.Store.ImportBySeq(ctx, imp.Seq)
	if err != nil {
		return nil, err
	}
	if outcome != nil {
		return nil, conflict(imp, advice)
	}
	r.Log.Info("import acted on", "import", imp.ID, "action", action, "operator", call.Name)
	return r.reply(ctx, imp, nil)
}

// FollowUp is the input of the actions that make a new import from an old one.
type FollowUp struct {
	ImportPath
	Partial bool `query:"partial" doc:"Publish the valid rows even if others fail"`
	DryRun  bool `query:"dryRun" doc:"Preview only"`
	Force   bool `query:"force" doc:"Change items that have changed since"`
}

func (r routes) retry(ctx context.Context, call *httpapi.Call, in *FollowUp) (*importReply, error) {
	parent, err := r.importFor(ctx, call, auth.Write, in.ID)
	if err != nil {
		return nil, err
	}
	if !slices.Contains([]events.Status{events.Failed, events.Partial, events.Cancelled}, parent.Status) {
		return nil, conflict(parent, "only a FAILED, PARTIAL or CANCELLED import can be retried")
	}
	// The retry of a preview is a preview: nobody has agreed to publish it yet.
	options := parent.Options
	options.Partial, options.DryRun, options.Force, options.CallbackURL = in.Partial, options.DryRun || in.DryRun, options.Force || in.Force, ""
	imp := newImport(events.KindRetry, call.Name, call.TraceParent, options)
	imp.FileName, imp.Input = parent.FileName, parent.Input
	if parent.Plan != "" {
		// What the plan would have pruned is among its rows, and the rest must stay.
		imp.Options.Prune = false
		imp.Input = store.Input{UnappliedOf: parent.ID, Large: parent.Input.Large}
		if parent.Counts.Failed+parent.Counts.NotApplied == 0 && parent.Batches == 0 {
			return nil, conflict(parent, "it has no rows left to apply")
		}
	} else if imp.Input == (store.Input{}) {
		return nil, conflict(parent, "its request was refused before any rows were stored, so send a new one")
	} else if p := imp.Input.Promotion; p != nil {
		if err := call.Need(auth.Read, p.App, p.From); err != nil {
			return nil, err
		}
	}
	return r.follow(ctx, call, parent, imp)
}

func (r routes) rollback(ctx context.Context, call *httpapi.Call, in *FollowUp) (*importReply, error) {
	parent, err := r.importFor(ctx, call, auth.Write, in.ID)
	if err != nil {
		return nil, err
	}
	changes := parent.Counts.Changed() + parent.Counts.Pruned
	if !parent.Published() || changes == 0 {
		return nil, conflict(parent, "it has published no change, so there is nothing to roll back")
	}
	imp := newImport(events.KindRollback, call.Name, call.TraceParent, events.ImportOptions{Partial: in.Partial, DryRun: in.DryRun, Force: in.Force})
	imp.Input = store.Input{RollbackOf: parent.ID, Large: changes > largeRows}
	return r.follow(ctx, call, parent, imp)
}

func (r routes) follow(ctx context.Context, call *httpapi.Call, parent, imp *store.Import) (*importReply, error) {
	if err := r.checkRoom(ctx, call.Principal); err != nil {
		return nil, err
	}
	if parent != nil {
		imp.ParentID = parent.ID
	}
	imp, err := r.accept(ctx, imp)
	return r.reply(ctx, imp, err)
}

func (r routes) promote(ctx context.Context, call *httpapi.Call, in *httpapi.Body[events.Promotion]) (*importReply, error) {
	p := in.Body
	p.App, p.From, p.To = plan.Canonical(p.App), plan.Canonical(p.From), plan.Canonical(p.To)
	options := events.ImportOptions{DryRun: true, OnExisting: p.OnExisting}
	faults := slices.Concat(nameFaults("app", sheet.App, p.App), nameFaults("from", sheet.Env, p.From), nameFaults("to", sheet.Env, p.To), r.checkOptions(options))
	if p.From == p.To {
		faults = append(faults, events.Detail{Field: "to", Message: "must differ from the env that is copied"})
	}
	if err := errors.Join(httpapi.Invalid(faults...), call.Need(auth.Write, p.App, p.To)); err != nil {
		return nil, err
	}
	if _, err := r.namespaceFor(ctx, call, auth.Read, NamespacePath{p.App, p.From}); err != nil {
		return nil, err
	}
	imp := newImport(events.KindPromotion, call.Name, call.TraceParent, options)
	imp.Input = store.Input{Promotion: &p, Large: true} // its size is not known until it is read
	return r.follow(ctx, call, nil, imp)
}
