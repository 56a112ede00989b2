package ingest

import (
	"context"
	"errors"
	"strings"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

func (r routes) listChanges(ctx context.Context, call *httpapi.Call, in *struct {
	ImportPath
	httpapi.Paging
	httpapi.RevealQuery
	Query   string `query:"q" doc:"Only changes whose \"app/env key\" holds this text"`
	Outcome string `query:"outcome" enum:"added,updated,deleted" doc:"Only such changes; deleted includes pruned"`
}) (*httpapi.Body[events.Page[events.Diff]], error) {
	page := httpapi.NewPage[events.Diff]()
	imp, err := r.importToReview(ctx, call, in.RevealQuery, in.ID)
	var from position
	if err := errors.Join(err, httpapi.ReadCursor(in.Cursor, &from)); err != nil {
		return nil, err
	}
	walk := r.published
	if !imp.Published() {
		if imp.Plan == "" {
			return httpapi.Reply(page, nil)
		}
		walk = r.planned
	}
	var diffs []diff
	bytes := 0
	err = walk(ctx, imp, selection{from, strings.ToLower(in.Query), in.Outcome}, func(d diff) bool {
		if !call.Can(in.Action(), d.in.App, d.in.Env) {
			return true
		}
		if len(diffs) == in.Limit || bytes > httpapi.PageBytes {
			page.NextCursor = httpapi.Cursor(diffs[len(diffs)-1].after)
			return false
		}
		diffs = append(diffs, d)
		bytes += d.valueBytes()
		return true
	})
	if err != nil {
		return nil, planGone(err)
	}
	viewer := in.Viewer(call)
	for len(diffs) > 0 {
		n := 1
		for n < len(diffs) && diffs[n].in == diffs[0].in {
			n++
		}
		shown, err := r.showDiffs(ctx, viewer, imp, diffs[:n])
		if err != nil {
			return nil, err
		}
		page.Items, diffs = append(page.Items, shown...), diffs[n:]
	}
	return httpapi.Reply(page, r.Audit.Reveal(ctx, viewer, model.AuditRecord{Actor: call.Actor(), Ref: imp.ID, Detail: "changes"}))
}

// importToReview returns an import if the caller may list its changes. An approver may, in the namespaces that they can read.
func (s *Service) importToReview(ctx context.Context, call *httpapi.Call, q httpapi.RevealQuery, id string) (*store.Import, error) {
	imp, err := s.visibleImport(ctx, call, id)
	if err != nil {
		return nil, err
	}
	if ok, err := s.isApprover(ctx, call.Principal, imp); (ok && !q.Reveal) || err != nil {
		return imp, err
	}
	if err := s.needAll(ctx, call, q.Action(), imp); err != nil || imp.Published() {
		return imp, err
	}
	return imp, needSource(call, imp)
}

// showDiffs returns diffs of one namespace as a viewer is shown them.
func (s *Service) showDiffs(ctx context.Context, viewer *secret.Viewer, imp *store.Import, diffs []diff) ([]events.Diff, error) {
	hides, err := s.masking(ctx, viewer, imp, diffs[0].in.Name, keysOfDiffs(diffs), !imp.Published())
	if err != nil {
		return nil, err
	}
	shown := make([]events.Diff, len(diffs))
	for i, d := range diffs {
		facts := secret.Facts{Flagged: d.item.Secret || d.hidden, OtherSide: d.old != nil && d.old.Secret}
		shown[i] = d.view(imp.ID, hides(d.item.Key, facts))
	}
	return shown, nil
}

func (d diff) view(importID string, hide bool) events.Diff {
	shown := events.Diff{App: d.in.App, Env: d.in.Env, Key: d.item.Key, Outcome: plan.Added.String(), KeepsSecret: d.keepsSecret}
	if d.old != nil {
		shown.Outcome, shown.Old = plan.Updated.String(), new(view.Item(&d.old.Item, d.old.ImportID, hide))
	}
	switch {
	case d.pruned:
		shown.Outcome = plan.Pruned.String()
	case d.item.Deleted:
		shown.Outcome = plan.Deleted.String()
	default:
		shown.New = new(view.Item(&d.item, importID, hide))
	}
	return shown
}
