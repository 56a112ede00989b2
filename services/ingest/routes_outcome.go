package ingest

import (
	"context"
	"errors"
	"strings"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

func planGone(err error) error {
	if blobs.Missing(err) {
		return httpapi.Errorf(events.CodeGone, "retention has removed this import's plan; its counts and first errors remain")
	}
	return err
}

func (r routes) listChanges(ctx context.Context, call *httpapi.Call, in *struct {
	ImportPath
	httpapi.Paging
	httpapi.RevealQuery
	Query   string `query:"q" doc:"Only changes whose \"app/env key\" holds this text"`
	Outcome string `query:"outcome" enum:"added,updated,deleted" doc:"Only such changes; deleted includes pruned"`
}) (*httpapi.Body[events.Page[events.Diff]], error) {
	page := httpapi.NewPage[events.Diff]()
	imp, err := r.importFor(ctx, call, in.Action(), in.ID)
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
	shown, bytes := map[model.Name][]*events.Item{}, 0
	err = walk(ctx, imp, selection{at, strings.ToLower(in.Query), in.Outcome}, func(c diff) bool {
		if len(page.Items) == in.Limit || bytes > httpapi.PageBytes {
			page.NextCursor = httpapi.Cursor(at)
			return false
		}
		d := c.view(imp.ID, in.Reveal)
		bytes += httpapi.ValueBytes(d.Old, d.New)
		for _, item := range []*events.Item{d.Old, d.New} {
			if item != nil && !in.Reveal {
				shown[c.in.Name] = append(shown[c.in.Name], item)
			}
		}
		page.Items = append(page.Items, d)
		at = c.after
		return true
	})
	for name, items := range shown {
		err = errors.Join(err, secret.MaskPast(ctx, r.Store, name, items))
	}
	return httpapi.Reply(page, planGone(err))
}

func (c diff) view(importID string, reveal bool) events.Diff {
	d := events.Diff{App: c.in.App, Env: c.in.Env, Key: c.item.Key, Outcome: plan.Added.String()}
	hide := !reveal && (c.item.Secret || (c.old != nil && c.old.Secret))
	if c.old != nil {
		d.Outcome, d.Old = plan.Updated.String(), new(view.Item(&c.old.Item, c.old.ImportID, hide))
	}
	switch {
	case c.pruned:
		d.Outcome = plan.Pruned.String()
	case c.item.Deleted:
		d.Outcome = plan.Deleted.String()
	default:
		d.New = new(view.Item(&c.item, importID, hide))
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
		err = o.rows(ctx, pieces[i], func(in model.Namespace, row *plan.Row) error {
			all = append(all, view.RowErrors(in.Name, row)...)
			return nil
		})
		add(i, all)
	}
	return httpapi.Reply(page, err)
}
