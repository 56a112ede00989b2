package ingest

import (
	"context"
	"errors"
	"io"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/ingest/workbook"
)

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
	o, err := r.openOutcome(ctx, imp)
	if err != nil {
		return nil, planGone(err)
	}
	var columns []model.Field
	for column := range model.NumFields {
		if column <= model.FieldValue || o.Fields.Has(column) {
			columns = append(columns, column)
		}
	}
	return httpapi.Spool(ctx, r.SpoolDir, "fixit-"+imp.ID+".xlsx", httpapi.XLSX, func(w io.Writer) error {
		book, err := workbook.NewFixIt(w, columns, r.SpoolDir, call.Language())
		if err != nil {
			return err
		}
		viewer := in.Viewer(call)
		err = o.unapplied(ctx, func(g *plan.Group) error {
			hides, err := r.masking(ctx, viewer, imp, g.Namespace.Name, keysOf(g.Rows), true)
			// Nobody knows what a stray's value is a value of, except whoever typed it.
			unknown := isStray(g) && imp.AuthorName() != call.Name
			for i := 0; i < len(g.Rows) && err == nil; i++ {
				row := &g.Rows[i]
				hasValue := !row.KeepsSecret() && (!row.Delete || row.Value != "")
				change, reasons := fixItRow(g.Namespace.Name, row, hasValue && hides(row.Key, secret.Facts{Flagged: row.Hide || unknown}))
				if unknown && row.Garbled() {
					change.Name = model.Name{}
				}
				err = book.Add(change, reasons...)
			}
			return err
		})
		if err := errors.Join(err, book.Close()); err != nil {
			return err
		}
		record := model.AuditRecord{Actor: call.Actor(), Action: model.AuditDownload, Ref: imp.ID, Detail: "fix-it workbook"}
		if err := r.Audit.Reveal(ctx, viewer, record); err != nil {
			return err
		}
		return r.Store.AuditImport(ctx, imp, record)
	})
}

// workbookAdvice replaces advice on a text file's syntax. In a cell, its quotes and commas would become part of the value.
var workbookAdvice = map[string]model.Message{
	"extra_cells": model.Say("fixit.extra_cells", "the row had more cells than the header, so the extra ones are joined to the value; "+
		"make each cell just what should be stored, with no quotes around it, and remove #FIX"),
	"stray_quote": model.Say("fixit.stray_quote", "the cell had text after its closing quote; "+
		"make it just what should be stored, with no quotes around it and none doubled, and remove #FIX"),
	"short_row": model.Say("fixit.short_row",
		"the row ended before the value column; fill in its cells and remove #FIX, or delete the row"),
}

var (
	notApplied = model.Say("fixit.not_applied", "not applied: the row is valid, but its import was not published")
	typeSecret = model.Say("fixit.secret", "the value is a secret: type it again, because ****** keeps the stored one")
)

// fixItRow returns a row as the workbook shows it, and the reasons why it was not applied.
func fixItRow(name model.Name, row *plan.Row, hide bool) (*model.Change, []model.Message) {
	change := row.Change(name)
	if !change.Description.Given && row.Description != "" {
		// If the workbook has the column for other rows' sake, it shows the description that would stay.
		change.Description = model.Some(row.Description)
	}
	reasons := []model.Message{notApplied}
	if row.Outcome == plan.Failed {
		reasons = nil
		for _, f := range row.Faults() {
			reason, replaced := workbookAdvice[f.Code]
			if !replaced {
				reason = f.Said()
			}
			reasons = append(reasons, reason)
		}
	}
	switch {
	case hide && row.Delete:
		change.Value = model.Some("")
	case hide:
		change.Value = model.Optional[string]{}
		reasons = append(reasons, typeSecret)
	}
	return change, reasons
}
