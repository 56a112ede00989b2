package source

import (
	"context"
	"errors"
	"strings"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/secret/credential"
	"github.com/sluice/sluice/internal/store/search"
	"github.com/sluice/sluice/pkg/events"
)

// Replacement makes a row for each value that contains a text. Each row has its item's version, so it never undoes a later edit.
// It is the blob of the request, whose texts may be secrets.
type Replacement string

func (Replacement) name() string { return "replacement" }

func (blob Replacement) read(ctx context.Context, r *reading) error {
	var asked events.Replacement
	if err := r.decodeRequest(ctx, string(blob), &asked); err != nil {
		return err
	}
	viewer := secret.ViewerFor(r.table.Operator, asked.Reveal)
	query := search.Query{Text: asked.Old, Within: r.table.Operator.ReadableAmong(asked.App, asked.Env), Viewer: viewer}
	found := false
	matches := map[credential.Match]*model.Sample{credential.PartOnly: {}, credential.WholeValue: {}, credential.WholeField: {}}
	var failure error
	err := search.Run(ctx, r.Store, query, func(ns model.Namespace, item *model.PublishedItem) bool {
		if !model.Match(asked.Key, item.Key) || viewer.Hides(ns.Name, secret.Facts{Flagged: item.Secret}) ||
			!strings.Contains(item.Value, asked.Old) {
			return true
		}
		found = true
		kept := strings.Split(item.Value, asked.Old)
		if item.Secret || credential.InText(item.Value) {
			offsets, match := credential.Find(item.Value, asked.Old)
			if matches[match].Add("%s %s", ns, item.Key); match == credential.PartOnly {
				return true
			}
			kept = around(item.Value, offsets, len(asked.Old))
		}
		if failure = r.needWritable(ctx, ns.Name); failure == nil {
			failure = r.table.AddNext(replaced(ns.Name, &item.Item, kept, asked))
		}
		return failure == nil
	})
	r.warnOfMatches(matches)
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

func (r *reading) warnOfMatches(matches map[credential.Match]*model.Sample) {
	if keys := *matches[credential.WholeValue]; keys.Count > 0 {
		r.table.Warn("secrets_replaced.value", "the text is the whole value of these secrets: {keys}", "keys", keys)
	}
	if keys := *matches[credential.WholeField]; keys.Count > 0 {
		r.table.Warn("secrets_replaced.field", "the text is a whole field of a URL or a document in these secrets: {keys}", "keys", keys)
	}
	// Those are not among the import's namespaces, so others who may see the import must not learn which they are.
	if count := matches[credential.PartOnly].Count; count > 0 {
		r.table.Warn("secrets_left", "secrets that hold the text only as a part of a value or a field are left as they are ({count}); "+
			"`sluice search --reveal` lists them", "count", count)
	}
}

// around returns what is left of a value without the texts of one length at some offsets.
func around(value string, offsets []int, length int) (kept []string) {
	from := 0
	for _, at := range offsets {
		kept, from = append(kept, value[from:at]), at+length
	}
	return append(kept, value[from:])
}

// replaced returns the change that puts the new text between the parts of an item's value that are kept.
func replaced(name model.Name, item *model.Item, kept []string, asked events.Replacement) *model.Change {
	change := &model.Change{Name: name, Key: item.Key, Version: model.Some(item.Version), FromSecret: item.Secret}
	// A short text that is everywhere, and a long one in its place, could make a value of half a gigabyte.
	if len(item.Value)+(len(kept)-1)*(len(asked.New)-len(asked.Old)) > plan.MaxValue {
		change.Value = model.Some(item.Value)
		change.Faults = []model.Fault{{
			Field: model.FieldValue.String(), Code: "grows_too_long",
			Message: "the value would grow past its limit of 128 KiB; replace a longer text, or edit this one by itself",
		}}
		return change
	}
	change.Value = model.Some(strings.Join(kept, asked.New))
	return change
}
