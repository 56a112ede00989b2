package ingest

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// RevealQuery asks for secret values.
type RevealQuery struct {
	Reveal bool `query:"reveal" doc:"Show secrets; needs the reveal grant"`
}

func planGone(err error) error {
	if blobs.Missing(err) {
		return httpapi.Errorf(events.CodeGone, "retention has removed this import's plan; its counts and first errors remain")
	}
	return err
}

func (r routes) listChanges(ctx context.Context, call *httpapi.Call, in *struct {
	ImportPath
	httpapi.Paging
	RevealQuery
	Query   string `query:"q" doc:"Only changes whose \"app/env key\" holds this text"`
	Outcome string `query:"outcome" enum:"added,updated,deleted" doc:"Only such changes; deleted includes pruned"`
}) (*httpapi.Body[events.Page[events.Diff]], error) {
	page := httpapi.NewPage[events.Diff]()
	imp, err := r.importFor(ctx, call, readAction(in.Reveal), in.ID)
	var at position
	if err := errors.Join(err, httpapi.ReadCursor(in.Cursor, &at)); err != nil {
		return nil, err
	}
	walk := r.planned
	if imp.Published() {
		walk = r.published
	} else if imp.Plan == "" {
		return httpapi.Reply(page, nil)
	}
	shown := map[store.Name][]*events.Item{}
	err = walk(ctx, imp, selection{at, strings.ToLower(in.Query), in.Outcome}, func(c change) bool {
		if len(page.Items) == in.Limit {
			page.NextCursor = httpapi.Cursor(at)
			return false
		}
		diff := c.diff(imp.ID, in.Reveal)
		for _, item := range []*events.Item{diff.Old, diff.New} {
			if item != nil && !in.Reveal {
				shown[c.in.Name] = append(shown[c.in.Name], item)
			}
		}
		page.Items, at = append(page.Items, diff), c.after
		return true
	})
	for name, items := range shown {
		err = errors.Join(err, r.maskIfSecretNow(ctx, name, items))
	}
	return httpapi.Reply(page, planGone(err))
}

func (c change) diff(importID string, reveal bool) events.Diff {
	d := events.Diff{App: c.in.App, Env: c.in.Env, Key: c.item.Key, Outcome: batch.Added.String()}
	hide := !reveal && (c.item.Secret || (c.old != nil && c.old.Secret))
	if c.old != nil {
		d.Outcome, d.Old = batch.Updated.String(), new(show(&c.old.Item, c.old.ImportID, hide))
	}
	switch {
	case c.pruned:
		d.Outcome = batch.Pruned.String()
	case c.item.Deleted:
		d.Outcome = batch.Deleted.String()
	default:
		d.New = new(show(&c.item, importID, hide))
	}
	return d
}

func (r routes) listErrors(ctx context.Context, call *httpapi.Call, in *struct {
	ImportPath
	httpapi.Paging
}) (*httpapi.Body[events.Page[events.RowError]], error) {
	page := httpapi.NewPage[events.RowError]()
	imp, err := r.importFor(ctx, call, auth.Read, in.ID)
	var from position // Piece counts failed pieces, and Row the errors within one
	if err := errors.Join(err, httpapi.ReadCursor(in.Cursor, &from)); err != nil {
		return nil, err
	}
	add := func(piece int, all []events.RowError) {
		for i, e := range all {
			if len(page.Items) == in.Limit {
				page.NextCursor = httpapi.Cursor(position{Piece: piece, Row: i})
				return
			} else if piece > from.Piece || i >= from.Row {
				page.Items = append(page.Items, e)
			}
		}
	}
	if imp.Plan == "" || (imp.Counts.Failed == 0 && len(imp.Errors) == 0) {
		add(0, imp.Errors)
		return httpapi.Reply(page, nil)
	}
	o, err := r.openOutcome(ctx, imp)
	if err != nil {
		return nil, planGone(err)
	}
	pieces := o.failedPieces()
	for i := max(from.Piece, 0); i < len(pieces) && page.NextCursor == "" && err == nil; i++ {
		var all []events.RowError
		err = o.rows(ctx, pieces[i], func(in store.Namespace, row *batch.Row) error {
			all = append(all, row.Errors(in.Name)...)
			return nil
		})
		add(i, all)
	}
	return httpapi.Reply(page, err)
}

func (r routes) fixIt(ctx context.Context, call *httpapi.Call, in *struct {
	ImportPath
	RevealQuery
}) (*huma.StreamResponse, error) {
	imp, err := r.importFor(ctx, call, readAction(in.Reveal), in.ID)
	if err != nil {
		return nil, err
	}
	if !imp.Status.Settled() || imp.Plan == "" {
		return nil, conflict(imp, "there is a fix-it workbook only once its rows have been read and it has settled")
	}
	o, err := r.openOutcome(ctx, imp)
	if err != nil {
		return nil, planGone(err)
	}
	var columns []sheet.Column
	for column := range sheet.NumColumns {
		if column <= sheet.Value || o.Columns.Has(column) {
			columns = append(columns, column)
		}
	}
	return httpapi.Spool(ctx, r.SpoolDir, "fixit-"+imp.ID+".xlsx", httpapi.XLSX, func(w io.Writer) error {
		book, err := sheet.NewFixIt(w, columns, r.SpoolDir)
		if err != nil {
			return err
		}
		err = o.unapplied(ctx, func(name store.Name, row *batch.Row) error {
			return book.Add(fixItRow(name, row, in.Reveal && call.Can(auth.Reveal, name.App, name.Env)))
		})
		return errors.Join(err, book.Close())
	})
}

func fixItRow(name store.Name, row *batch.Row, reveal bool) (*sheet.Row, string) {
	out := plan.Restate(name, row)
	if !out.Has[sheet.Description] {
		// If the workbook has the column for other rows' sake, a blank would erase the description.
		out.Cells[sheet.Description] = row.Description
	}
	reasons := []string{"not applied: the row is valid, but its import was not published"}
	if row.Outcome == batch.Failed {
		reasons = nil
		for _, f := range row.Extra.Faults {
			reasons = append(reasons, f.Message)
		}
	}
	if row.Hide && !reveal && !row.Delete && out.Cells[sheet.Value] != events.Mask {
		out.Cells[sheet.Value] = events.Mask
		reasons = append(reasons, "the value is a secret: type it again, because ****** keeps the stored one")
	}
	return out, strings.Join(reasons, "\n")
}
