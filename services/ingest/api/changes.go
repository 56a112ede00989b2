package api

import (
	"context"
	"errors"
	"strings"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/ingest/outcome"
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
	var from outcome.Position
	if err := errors.Join(err, httpapi.ReadCursor(in.Cursor, &from)); err != nil {
		return nil, err
	}
	var diffs []outcome.Diff
	bytes := 0
	pick := outcome.Selection{From: from, Text: strings.ToLower(in.Query), Outcome: in.Outcome}
	err = r.Outcomes.Changes(ctx, imp, pick, func(d outcome.Diff) bool {
		if !call.Can(in.Action(), d.In.App, d.In.Env) {
			return true
		}
		if len(diffs) == in.Limit || bytes > httpapi.PageBytes {
			page.NextCursor = httpapi.Cursor(diffs[len(diffs)-1].After)
			return false
		}
		diffs = append(diffs, d)
		bytes += d.ValueBytes()
		return true
	})
	if err != nil {
		return nil, planGone(err)
	}
	viewer := in.Viewer(call)
	for len(diffs) > 0 {
		n := 1
		for n < len(diffs) && diffs[n].In == diffs[0].In {
			n++
		}
		shown, err := r.Outcomes.ShowDiffs(ctx, viewer, imp, diffs[:n])
		if err != nil {
			return nil, err
		}
		page.Items, diffs = append(page.Items, shown...), diffs[n:]
	}
	return httpapi.Reply(page, r.Audit.Reveal(ctx, viewer, model.AuditRecord{Actor: call.Actor(), Ref: imp.ID, Detail: "changes"}))
}

// importToReview returns an import if the caller may list its changes. An approver may, in the namespaces that they can read.
func (r routes) importToReview(ctx context.Context, call *httpapi.Call, q httpapi.RevealQuery, id string) (*model.Import, error) {
	imp, err := r.visibleImport(ctx, call, id)
	if err != nil {
		return nil, err
	}
	if ok, err := r.isApprover(ctx, call.Principal, imp); (ok && !q.Reveal) || err != nil {
		return imp, err
	}
	if err := r.needAll(ctx, call, q.Action(), imp); err != nil || imp.Published() {
		return imp, err
	}
	return imp, needSource(call, imp)
}
