package api

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/ingest/outcome"
)

func planGone(err error) error {
	if blobs.Missing(err) {
		return model.Refuse(events.CodeGone, "plan_removed",
			"retention has removed this import's plan; its counts and first errors remain")
	}
	return err
}

func (r routes) listErrors(ctx context.Context, call *httpapi.Call, in *struct {
	ImportPath
	httpapi.Paging
	Query string `query:"q" doc:"Only errors whose row number is this text, or whose sheet, \"app/env key\" or message holds it"`
}) (*httpapi.Body[events.Page[events.RowError]], error) {
	imp, err := r.visibleImport(ctx, call, in.ID)
	var from outcome.Position
	if err := errors.Join(err, httpapi.ReadCursor(in.Cursor, &from)); err != nil {
		return nil, err
	}
	page := httpapi.NewPage[events.RowError]()
	err = r.Outcomes.Errors(ctx, callerOf(call), imp, from, in.Query, func(e events.RowError, at outcome.Position) bool {
		if len(page.Items) == in.Limit {
			page.NextCursor = httpapi.Cursor(at)
			return false
		}
		page.Items = append(page.Items, e)
		return true
	})
	if err != nil {
		return nil, planGone(err)
	}
	return httpapi.Reply(page, r.Outcomes.ShowErrors(ctx, callerOf(call), imp, page.Items))
}

func callerOf(call *httpapi.Call) outcome.Caller {
	return outcome.Caller{Principal: call.Principal, Language: call.Language()}
}

func (r routes) fixIt(ctx context.Context, call *httpapi.Call, in *struct {
	ImportPath
	httpapi.RevealQuery
}) (*huma.StreamResponse, error) {
	imp, err := r.importFor(ctx, call, in.Action(), in.ID)
	if err != nil {
		return nil, err
	}
	if err := needRows(call, imp); err != nil {
		return nil, err
	}
	publishedAtOnce := imp.Kind == events.KindEvent && imp.Status == events.Success
	if !imp.Status.Settled() || imp.Plan == "" && !publishedAtOnce {
		return nil, conflict(imp, "no_fixit", "there is a fix-it workbook only once its rows have been read and it has settled")
	}
	rows, err := r.Outcomes.Open(ctx, imp)
	if err != nil {
		return nil, planGone(err)
	}
	return httpapi.Spool(ctx, r.SpoolDir, "fixit-"+imp.ID+".xlsx", httpapi.XLSX, func(w io.Writer) error {
		viewer := in.Viewer(call)
		if err := rows.WriteFixIt(ctx, w, callerOf(call), viewer, r.SpoolDir); err != nil {
			return err
		}
		record := model.AuditRecord{Actor: call.Actor(), Action: model.AuditDownload, Ref: imp.ID, Detail: "fix-it workbook"}
		if err := r.Audit.Reveal(ctx, viewer, record); err != nil {
			return err
		}
		return r.Store.AuditImport(ctx, imp, record)
	})
}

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
