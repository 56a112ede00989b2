package api

import (
	"context"
	"errors"
	"io"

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
