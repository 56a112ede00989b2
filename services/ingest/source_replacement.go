package ingest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// readReplacement makes a row for each value that holds a text. Each row has its item's version, so it never undoes a later edit.
func (s *Service) readReplacement(ctx context.Context, imp *store.Import, t *plan.Table) error {
	var request bytes.Buffer
	var r events.Replacement
	if err := s.copyInput(ctx, imp.Input.Replacement, &request); err != nil {
		return err
	}
	if err := json.Unmarshal(request.Bytes(), &r); err != nil {
		return err
	}
	viewer := secret.ViewerFor(t.Operator, r.Reveal)
	search := store.Search{Text: r.Old, Within: t.Operator.ReadableAmong(r.App, r.Env), Viewer: viewer}
	found := false
	var failure error
	err := s.Store.Search(ctx, search, func(ns model.Namespace, item *model.PublishedItem) bool {
		if viewer.Hides(ns.Name, secret.Facts{Flagged: item.Secret}) || !strings.Contains(item.Value, r.Old) {
			return true
		}
		found = true
		if failure = s.needWritable(ctx, imp, ns.Name, t); failure == nil {
			failure = t.AddNext(replaced(ns.Name, &item.Item, r))
		}
		return failure == nil
	})
	// Which secrets hold the text tells about them, even if none does.
	recordErr := s.Audit.Reveal(ctx, viewer, model.AuditRecord{Actor: imp.Actor, Ref: imp.ID, Detail: "replacement"})
	if !found {
		t.Warn("text_not_found", "no value in the chosen namespaces holds the text, in that case")
	}
	if !r.Reveal {
		t.Warn("secrets_not_searched", "secrets were not searched; to change those too, add --reveal")
	}
	return errors.Join(err, recordErr, failure)
}

func replaced(name model.Name, item *model.Item, r events.Replacement) *model.Change {
	change := &model.Change{Name: name, Key: item.Key, Version: model.Some(item.Version), FromSecret: item.Secret}
	// A short text that is everywhere, and a long one in its place, could make a value of half a gigabyte.
	if len(item.Value)+strings.Count(item.Value, r.Old)*(len(r.New)-len(r.Old)) > plan.MaxValue {
		change.Value = model.Some(item.Value)
		change.Faults = []model.Fault{{
			Field: model.FieldValue.String(), Code: "grows_too_long",
			Message: "the value would grow past its limit of 128 KiB; replace a longer text, or edit this one by itself",
		}}
		return change
	}
	change.Value = model.Some(strings.ReplaceAll(item.Value, r.Old, r.New))
	return change
}
