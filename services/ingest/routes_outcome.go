package ingest

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

func planGone(err error) error {
	if blobs.Missing(err) {
		return httpapi.Errorf(events.CodeGone, "plan_removed",
			"retention has removed this import's plan; its counts and first errors remain")
	}
	return err
}

func (r routes) listErrors(ctx context.Context, call *httpapi.Call, in *struct {
	ImportPath
	httpapi.Paging
	Query string `query:"q" doc:"Only errors whose row number is this text, or whose sheet, \"app/env key\" or message holds it"`
}) (*httpapi.Body[events.Page[events.RowError]], error) {
	page := httpapi.NewPage[events.RowError]()
	imp, err := r.visibleImport(ctx, call, in.ID)
	var from position // Piece counts failed pieces, and Row the errors within one
	if err := errors.Join(err, httpapi.ReadCursor(in.Cursor, &from)); err != nil {
		return nil, err
	}
	add := func(piece int, all []events.RowError) {
		for i, e := range view.ShownErrors(all, call.Language()) {
			if (piece == from.Piece && i < from.Row) || !holds(withoutHiddenNames(call, imp, e), in.Query) {
				continue
			}
			if len(page.Items) == in.Limit {
				page.NextCursor = httpapi.Cursor(position{Piece: piece, Row: i})
				return
			}
			page.Items = append(page.Items, e)
		}
	}
	if imp.Plan == "" || (imp.Counts.Failed == 0 && len(imp.Errors) == 0) {
		add(0, imp.Errors)
		return httpapi.Reply(page, r.showErrors(ctx, call, imp, page.Items))
	}
	o, err := r.openOutcome(ctx, imp)
	if err != nil {
		return nil, planGone(err)
	}
	pieces := o.failedPieces()
	for i := max(from.Piece, 0); i < len(pieces) && page.NextCursor == "" && err == nil; i++ {
		var all []events.RowError
		err = o.groups(ctx, pieces[i], func(g *plan.Group) error {
			for i := range g.Rows {
				all = append(all, view.RowErrors(g.Namespace.Name, &g.Rows[i])...)
			}
			return nil
		})
		add(i, all)
	}
	if err != nil {
		return nil, err
	}
	return httpapi.Reply(page, r.showErrors(ctx, call, imp, page.Items))
}

func holds(e events.RowError, query string) bool {
	text := e.Sheet + "\n" + e.App + "/" + e.Env + " " + e.Key + "\n" + e.Message
	return query == strconv.Itoa(e.Row) || httpapi.Holds(text, strings.ToLower(query))
}
