package source

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/store/search"
	"github.com/sluice/sluice/pkg/events"
)

// Replacement makes a row for each value that contains a text. Each row has its item's version, so it never undoes a later edit.
// It is the blob of the request, whose texts may be secrets.
type Replacement string

func (Replacement) name() string { return "replacement" }

func (blob Replacement) read(ctx context.Context, r *reading) error {
	var request bytes.Buffer
	var asked events.Replacement
	if err := r.copyInput(ctx, string(blob), &request); err != nil {
		return err
	}
	if err := json.Unmarshal(request.Bytes(), &asked); err != nil {
		return err
	}
	viewer := secret.ViewerFor(r.table.Operator, asked.Reveal)
	query := search.Query{Text: asked.Old, Within: r.table.Operator.ReadableAmong(asked.App, asked.Env), Viewer: viewer}
	found := false
	var failure error
	err := search.Run(ctx, r.Store, query, func(ns model.Namespace, item *model.PublishedItem) bool {
		if viewer.Hides(ns.Name, secret.Facts{Flagged: item.Secret}) || !strings.Contains(item.Value, asked.Old) {
			return true
		}
		found = true
		if failure = r.needWritable(ctx, ns.Name); failure == nil {
			failure = r.table.AddNext(replaced(ns.Name, &item.Item, asked))
		}
		return failure == nil
	})
	// Which secrets hold the text tells about them, even if none does.
	recordErr := r.Audit.Reveal(ctx, viewer, model.AuditRecord{Actor: r.imp.Actor, Ref: r.imp.ID, Detail: "replacement"})
	if !found {
		r.table.Warn("text_not_found", "no value in the chosen namespaces holds the text, in that case")
	}
	if !asked.Reveal {
		r.table.Warn("secrets_not_searched", "secrets were not searched; to change those too, add --reveal")
	}
	return errors.Join(err, recordErr, failure)
}

func replaced(name model.Name, item *model.Item, asked events.Replacement) *model.Change {
	change := &model.Change{Name: name, Key: item.Key, Version: model.Some(item.Version), FromSecret: item.Secret}
	// A short text that is everywhere, and a long one in its place, could make a value of half a gigabyte.
	if len(item.Value)+strings.Count(item.Value, asked.Old)*(len(asked.New)-len(asked.Old)) > plan.MaxValue {
		change.Value = model.Some(item.Value)
		change.Faults = []model.Fault{{
			Field: model.FieldValue.String(), Code: "grows_too_long",
			Message: "the value would grow past its limit of 128 KiB; replace a longer text, or edit this one by itself",
		}}
		return change
	}
	change.Value = model.Some(strings.ReplaceAll(item.Value, asked.Old, asked.New))
	return change
}
