package api

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/ingest"
)

// EditPath names an item, and the version that an edit starts from.
type EditPath struct {
	httpapi.ItemPath
	IfMatch string `header:"If-Match" doc:"The version that the item must have; 0 if it must not exist"`
	OnceHeader
	ReasonQuery
	ForceQuery
	events.Release
}

// editReply has the item, or else with 202 the import that is to publish it later.
type editReply struct {
	Status int
	ETag   string `header:"ETag"`
	Body   any
}

func describeEdit(api *httpapi.API, op huma.Operation) huma.Operation {
	op.Responses = map[string]*huma.Response{
		"200":     {Description: "OK", Content: api.JSON(events.Item{})},
		"202":     {Description: "The edit needs approval, or has steps or a time, and so is an import", Content: api.JSON(events.Import{})},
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
	File        bool    `json:"file,omitempty" doc:"Make the item a whole file, whose name is its key"`
}

func (r routes) setItem(ctx context.Context, call *httpapi.Call, in *struct {
	EditPath
	Body Edit
}) (*editReply, error) {
	change := &model.Change{
		Name: in.Name(), Key: in.Key, Description: model.Maybe(in.Body.Description),
		HotReload: model.Maybe(in.Body.HotReload), Secret: model.Maybe(in.Body.Secret), KeepsValue: in.Body.Value == nil,
	}
	if in.Body.Value != nil {
		change.Value = model.ParseValue(*in.Body.Value)
	}
	if in.Body.File {
		change.Form = model.Some(model.FormFile)
	}
	return r.edit(ctx, call, in.EditPath, change)
}

func (r routes) deleteItem(ctx context.Context, call *httpapi.Call, in *EditPath) (*editReply, error) {
	return r.edit(ctx, call, *in, &model.Change{Name: in.Name(), Key: in.Key, Delete: true})
}

// editWait is how long an edit waits for an earlier import that goes first.
const editWait = 10 * time.Second

// edit runs one change through the same checks as a file's, and publishes it at once unless it needs approval.
func (r routes) edit(ctx context.Context, call *httpapi.Call, in EditPath, change *model.Change) (*editReply, error) {
	precondition, err := parseIfMatch(in.IfMatch)
	if err := cmp.Or(needPropose(call, change.Name), err); err != nil {
		return nil, err
	}
	imp := ingest.NewImport(events.KindEdit, call.Actor(), call.TraceParent,
		events.ImportOptions{Reason: in.Reason, Force: in.Force, Release: in.Release})
	change.Origin.Line = 1
	edit := ingest.Edit{Import: imp, Operator: call.Principal, Change: *change, OnceKey: in.onceKey(call), Check: precondition.check}
	var fingerprint string
	if edit.OnceKey != nil {
		fingerprint = fingerprintOf(in, change)
		if first, err := r.Store.ImportByKey(ctx, edit.OnceKey...); err == nil {
			return r.repeatEdit(ctx, call, change.Name, first, fingerprint)
		}
		if err := r.keepFingerprint(imp, fingerprint); err != nil {
			return nil, err
		}
	}
	if err := checkRelease(in.Release); err != nil {
		return nil, err
	}
	edited, err := r.editInTurn(ctx, call, edit)
	if err != nil && edit.OnceKey != nil {
		// The first may have been under way until now.
		if first, err := r.Store.ImportByKey(ctx, edit.OnceKey...); err == nil {
			return r.repeatEdit(ctx, call, change.Name, first, fingerprint)
		}
	}
	if err != nil {
		return nil, err
	}
	return r.replyEdited(ctx, call, edit, edited)
}

func (r routes) replyEdited(ctx context.Context, call *httpapi.Call, edit ingest.Edit, edited ingest.Edited) (*editReply, error) {
	imp := edit.Import
	if edited.Item == nil {
		return r.held(ctx, call, imp.Seq)
	}
	shown := view.Masked(edited.Item)
	if shown.Version == 1 && shown.ImportID == imp.ID {
		edited.Warnings = append(edited.Warnings, r.newNamespaceWarning(ctx, call.Principal, edit.Change.Name))
	}
	shown.Warning = call.Language().Text(model.Join("; ", edited.Warnings...))
	// The edit has been published, so a failure costs only its effects.
	if effects, _ := r.Judge.Show(ctx, call.Principal, call.Language(), edited.Effects); effects != nil {
		shown.Effects = &effects
	}
	return &editReply{http.StatusOK, httpapi.ReplyItem(shown).ETag, shown}, nil
}

func fingerprintOf(in EditPath, c *model.Change) string {
	request, _ := json.Marshal([]any{in, c.Delete, c.KeepsValue, c.Value, c.Description, c.HotReload, c.Secret, c.Form}) // plain data
	return fmt.Sprintf("%x", sha256.Sum256(request))
}

// repeatEdit answers an edit that has been sent before with the import that the first made, or else with the item as it is.
func (r routes) repeatEdit(
	ctx context.Context, call *httpapi.Call, name model.Name, first *model.Import, fingerprint string,
) (*editReply, error) {
	if err := r.checkRepeat(first, fingerprint); err != nil {
		return nil, err
	}
	if first.Input != nil {
		return r.held(ctx, call, first.Seq)
	}
	ns, err := r.Store.Latest(ctx, name)
	if err != nil {
		return nil, err
	}
	item, err := r.Store.Lookup(ctx, ns, first.Key)
	if err != nil {
		return nil, err
	}
	shown := view.Masked(cmp.Or(item, &model.PublishedItem{Item: model.Item{Key: first.Key, Deleted: true}}))
	return &editReply{http.StatusOK, httpapi.ReplyItem(shown).ETag, shown}, nil
}

// editInTurn refuses an edit at once if its namespace is held. Behind an import that has yet to take it, the edit waits a while.
func (r routes) editInTurn(ctx context.Context, call *httpapi.Call, edit ingest.Edit) (ingest.Edited, error) {
	edited, err := r.Edit(ctx, edit)
	var first *model.QueueError
	if errors.As(err, &first) && !first.Held {
		// However the wait ends, the answer is that of the last try.
		_ = call.Wait(ctx, editWait, &r.Store.Changed, func() (bool, error) {
			edited, err = r.Edit(ctx, edit)
			return !errors.As(err, &first), nil
		})
	}
	return edited, err
}

func (r routes) held(ctx context.Context, call *httpapi.Call, seq int64) (*editReply, error) {
	imp, err := r.Store.ImportBySeq(ctx, seq)
	if err != nil {
		return nil, err
	}
	shown, err := r.describeWhole(ctx, call, imp)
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
		return ifMatch{}, model.RefuseField("If-Match", "bad_if_match", `must be the item's version, such as "3"`)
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
	return model.Refuse(events.CodeVersionMismatch, "version_mismatch",
		"version conflict: the item is at version {stored} (0 means absent), not {version}; "+
			"someone changed it, so read it again and redo the edit", "stored", have, "version", model.Cut(m.header, 20))
}
