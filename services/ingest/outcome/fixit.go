package outcome

import (
	"context"
	"errors"
	"io"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/services/ingest/workbook"
)

// WriteFixIt writes the unapplied rows as a workbook, each with the reasons why.
func (o *Rows) WriteFixIt(ctx context.Context, w io.Writer, caller Caller, viewer *secret.Viewer, spoolDir string) error {
	var columns []model.Field
	for column := range model.NumFields {
		if column <= model.FieldValue || o.Fields.Has(column) {
			columns = append(columns, column)
		}
	}
	book, err := workbook.NewFixIt(w, columns, spoolDir, caller.Language)
	if err != nil {
		return err
	}
	err = o.Unapplied(ctx, func(g *plan.Group) error {
		hides, err := o.reader.masking(ctx, viewer, o.imp, g.Namespace.Name, KeysOf(g.Rows), true)
		// Nobody knows what a stray's value is a value of, except whoever typed it.
		unknown := IsStray(g) && o.imp.AuthorName() != caller.Name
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
	return errors.Join(err, book.Close())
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
				reason = f.AsMessage()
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
