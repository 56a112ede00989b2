package ingest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/input/items"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
)

// EditPath names an item, and the version that an edit starts from.
type EditPath struct {
	httpapi.ItemPath
	IfMatch string `header:"If-Match" doc:"The version that the item must have; 0 if it must not exist"`
	ReasonQuery
}

// editReply has the item, or else with 202 the import that proposes the edit.
type editReply struct {
	Status int
	ETag   string `header:"ETag"`
	Body   any
}

func describeEdit(api *httpapi.API, op huma.Operation) huma.Operation {
	op.Responses = map[string]*huma.Response{
		"200":     {Description: "OK", Content: api.JSON(events.Item{})},
		"202":     {Description: "The namespace is protected, so the edit is proposed", Content: api.JSON(events.Import{})},
		"default": {Description: "Error", Content: api.JSON(events.Error{})},
	}
	return op
}

// Edit is events.Edit, in which the value may be absent too.
type Edit struct {
	Value       *string `json:"value,omitempty" doc:"Needed only for a new key"`
	Description *string `json:"description,omitempty"`
	HotReload   *bool   `json:"hotReload,omitempty"`
	Secret      *bool   `json:"secret,omitempty"`
}

func (r routes) setItem(ctx context.Context, call *httpapi.Call, in *struct {
	EditPath
	Body Edit
}) (*editReply, error) {
	change := &model.Change{
		Name: in.Name(), Key: in.Key, Description: model.Maybe(in.Body.Description),
		HotReload: model.Maybe(in.Body.HotReload), Secret: model.Maybe(in.Body.Secret),
	}
	if in.Body.Value != nil {
		change.Value = model.ParseValue(*in.Body.Value)
	}
	return r.edit(ctx, call, in.EditPath, change, in.Body.Value == nil)
}

func (r routes) deleteItem(ctx context.Context, call *httpapi.Call, in *EditPath) (*editReply, error) {
	return r.edit(ctx, call, *in, &model.Change{Name: in.Name(), Key: in.Key, Delete: true}, false)
}

// edit runs one change through the same checks as a file's, and publishes it at once unless it needs approval.
func (r routes) edit(ctx context.Context, call *httpapi.Call, in EditPath, change *model.Change, keepValue bool) (*editReply, error) {
	if err := needPropose(call, change.Name); err != nil {
		return nil, err
	}
	policy := r.Policy()
	gate := policy.Gate(call.Principal, []model.Namespace{{Name: change.Name}})
	if len(gate.Barred) > 0 {
		return nil, barred(call.Name, change.Name)
	}
	precondition, err := parseIfMatch(in.IfMatch)
	if err != nil {
		return nil, err
	}
	edit, err := plan.NewEdit(policy, call.Principal, change)
	if err != nil {
		return nil, err
	}
	if edit.Row.Outcome == plan.Failed {
		return nil, model.InvalidRequest(edit.Row.Faults()...)
	}
	imp := newImport(events.KindEdit, call.Actor(), call.TraceParent, events.ImportOptions{Reason: in.Reason})
	var row plan.Row
	item, err := r.Store.Edit(ctx, imp, change.Name, edit.Row.Key, func(stored model.Item) (*model.Item, error) {
		if err := precondition.check(stored); err != nil {
			return nil, err
		}
		if keepValue {
			if err := keep(edit, change, stored); err != nil {
				return nil, err
			}
		}
		row = edit.Decide(stored)
		switch {
		case row.Outcome == plan.Failed:
			return nil, model.InvalidRequest(row.Faults()...)
		case row.Outcome.Writes() && !gate.Clear():
			return nil, errNeedsApproval
		case row.Outcome.Writes() && !row.Marks.Has(plan.Same):
			return new(row.Item(0)), nil
		case row.Delete:
			return nil, httpapi.NoSuchKey(change.Name, row.Key)
		}
		return nil, nil
	})
	if errors.Is(err, errNeedsApproval) {
		change.Version = cmp.Or(change.Version, precondition.exactly())
		return r.proposeEdit(ctx, call, imp, change)
	} else if err != nil {
		return nil, err
	}
	shown := view.Masked(item)
	warnings := row.Overruled()
	if item.Version == 1 && item.ImportID == imp.ID {
		warnings = append(warnings, r.newNamespaceWarning(ctx, call.Principal, change.Name))
	}
	shown.Warning = call.Language().Text(model.Join("; ", warnings...))
	return &editReply{http.StatusOK, httpapi.ReplyItem(shown).ETag, shown}, nil
}

// keep gives an edit that has no value the stored one. If it is proposed, it holds only for that version.
func keep(edit *plan.Edit, change *model.Change, stored model.Item) error {
	if !stored.Live() {
		return httpapi.Invalid("value", "value_needed", "is needed, because the key does not exist yet")
	}
	// A change with no value keeps a secret by itself.
	change.Value, change.Version = model.Optional[string]{}, model.Some(stored.Version)
	if !stored.Secret {
		change.Value = model.Some(stored.Value)
	}
	edit.SetValue(change.Value)
	return nil
}

var errNeedsApproval = errors.New("the edit needs approval")

// proposeEdit makes an edit an import of one item, which meets the gate as any other does. It waits a little for that.
func (r routes) proposeEdit(ctx context.Context, call *httpapi.Call, imp *store.Import, change *model.Change) (*editReply, error) {
	if err := r.checkRoom(ctx, call.Principal); err != nil {
		return nil, err
	}
	input, err := items.Encode(change)
	if err != nil {
		return nil, err
	}
	if imp.Input.Items, _, err = r.storeInput(ctx, imp, bytes.NewReader(input)); err != nil {
		return nil, err
	}
	if imp, err = r.accept(ctx, imp); err != nil {
		return nil, err
	}
	// The import has been accepted, so the answer is the same if this wait fails.
	_ = r.api.Wait(ctx, "5s", &r.Store.Changed, func() (bool, error) {
		now, err := r.Store.ImportBySeq(ctx, imp.Seq)
		if err == nil {
			imp = now
		}
		return imp.Status.Settled(), err
	})
	shown, err := r.describe(ctx, call, imp)
	return &editReply{Status: http.StatusAccepted, Body: shown}, err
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
		return ifMatch{}, httpapi.Invalid("If-Match", "bad_if_match", `must be the item's version, such as "3"`)
	}
	return ifMatch{header, int64(version)}, nil
}

// exactly returns the one version that the precondition allows, if it names one.
func (m ifMatch) exactly() model.Optional[int64] {
	return model.Optional[int64]{Value: m.version, Given: m.header != "" && m.header != "*"}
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
	return httpapi.Errorf(events.CodeVersionMismatch, "version_mismatch",
		"version conflict: the item is at version %d (0 means absent), not %.20s; "+
			"someone changed it, so read it again and redo the edit", have, m.header)
}
