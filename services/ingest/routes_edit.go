package ingest

import (
	"context"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

// EditPath names an item, and the version that an edit starts from.
type EditPath struct {
	httpapi.ItemPath
	IfMatch string `header:"If-Match" doc:"The version that the item must have; 0 if it must not exist"`
}

func (r routes) setItem(ctx context.Context, call *httpapi.Call, in *struct {
	EditPath
	Body events.Edit
}) (*httpapi.ItemReply, error) {
	return r.edit(ctx, call, in.IfMatch, &model.Change{
		Name: in.Name(), Key: in.Key, Value: model.ParseValue(in.Body.Value), Description: model.Maybe(in.Body.Description),
		HotReload: model.Maybe(in.Body.HotReload), Secret: model.Maybe(in.Body.Secret),
	})
}

func (r routes) deleteItem(ctx context.Context, call *httpapi.Call, in *EditPath) (*httpapi.ItemReply, error) {
	return r.edit(ctx, call, in.IfMatch, &model.Change{Name: in.Name(), Key: in.Key, Delete: true})
}

// edit runs one change through the same checks as a file's, and publishes it at once.
func (r routes) edit(ctx context.Context, call *httpapi.Call, header string, change *model.Change) (*httpapi.ItemReply, error) {
	if err := call.Need(auth.Write, change.Name); err != nil {
		return nil, err
	}
	precondition, err := parseIfMatch(header)
	if err != nil {
		return nil, err
	}
	edit, err := plan.NewEdit(r.Policy, call.Principal, change)
	if err != nil {
		return nil, err
	}
	if edit.Row.Outcome == plan.Failed {
		return nil, model.InvalidRequest(edit.Row.Faults()...)
	}
	imp := newImport(events.KindEdit, call.Actor(), call.TraceParent, events.ImportOptions{})
	var row plan.Row
	item, err := r.Store.Edit(ctx, imp, change.Name, edit.Row.Key, func(stored model.Item) (*model.Item, error) {
		if err := precondition.check(stored); err != nil {
			return nil, err
		}
		row = edit.Decide(stored)
		switch {
		case row.Outcome == plan.Failed:
			return nil, model.InvalidRequest(row.Faults()...)
		case row.Outcome.Writes() && !row.Marks.Has(plan.Same):
			return new(row.Item(0)), nil
		case row.Delete:
			return nil, httpapi.NoSuchKey(change.Name, row.Key)
		}
		return nil, nil
	})
	if err != nil {
		return nil, err
	}
	shown := view.Masked(item)
	shown.Warning = row.Overruled()
	return httpapi.ReplyItem(shown), nil
}

// ifMatch is an edit's precondition.
type ifMatch struct {
	header  string
	version int64
}

func parseIfMatch(header string) (ifMatch, error) {
	if header == "" || header == "*" {
		return ifMatch{header: header}, nil
	}
	version, err := strconv.ParseUint(strings.Trim(strings.TrimPrefix(header, "W/"), `"`), 10, 63)
	if err != nil {
		return ifMatch{}, httpapi.Invalid("If-Match", `must be the item's version, such as "3"`)
	}
	return ifMatch{header, int64(version)}, nil
}

func (m ifMatch) check(stored model.Item) error {
	var have int64
	if stored.Live() {
		have = stored.Version
	}
	switch {
	case m.header == "", m.header == "*" && have > 0, m.header != "*" && have == m.version:
		return nil
	}
	return httpapi.Errorf(events.CodeVersionMismatch, "version conflict: the item is at version %d (0 means absent), not %.20s; "+
		"someone changed it, so read it again and redo the edit", have, m.header)
}
