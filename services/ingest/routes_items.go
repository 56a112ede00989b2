package ingest

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/batch"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/sheet"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// ItemPath names an item in a route.
type ItemPath struct {
	NamespacePath
	Key string `path:"key" doc:"May hold /, written plainly or as %2F"`
}

// EditPath names an item, and the version that an edit starts from.
type EditPath struct {
	ItemPath
	IfMatch string `header:"If-Match" doc:"The version that the item must have; 0 if it must not exist"`
}

type itemReply struct {
	ETag string `header:"ETag"`
	Body events.Item
}

func replyItem(item *store.Authored, reveal bool) *itemReply {
	return &itemReply{fmt.Sprintf(`"%d"`, item.Version), show(&item.Item, item.ImportID, item.Secret && !reveal)}
}

func noSuchKey(name store.Name, key string) error {
	return httpapi.Errorf(events.CodeNotFound, "%s has no key %.255q; keys are case-sensitive", name, key)
}

func (r routes) getItem(ctx context.Context, call *httpapi.Call, in *struct {
	ItemPath
	RevisionQuery
	RevealQuery
}) (*itemReply, error) {
	latest, err := r.namespaceFor(ctx, call, readAction(in.Reveal), in.NamespacePath)
	if err != nil {
		return nil, err
	}
	ns, err := rewind(latest, in.Revision)
	if err != nil {
		return nil, err
	}
	key := strings.TrimSpace(in.Key)
	found, err := r.Store.Lookup(ctx, ns, []string{key})
	if err != nil {
		return nil, err
	}
	if found[key] == nil || found[key].Deleted {
		return nil, noSuchKey(ns.Name, key)
	}
	reply := replyItem(found[key], in.Reveal)
	if ns.Revision < latest.Revision && !in.Reveal {
		err = r.maskIfSecretNow(ctx, ns.Name, []*events.Item{&reply.Body})
	}
	return reply, err
}

func (r routes) history(ctx context.Context, call *httpapi.Call, in *struct {
	NamespacePath
	httpapi.Paging
	RevealQuery
	Key string `query:"key" required:"true"`
}) (*httpapi.Body[events.Page[events.Version]], error) {
	ns, err := r.namespaceFor(ctx, call, readAction(in.Reveal), in.NamespacePath)
	from, key := ns.Revision, strings.TrimSpace(in.Key)
	if err := errors.Join(err, httpapi.ReadCursor(in.Cursor, &from)); err != nil {
		return nil, err
	}
	versions, err := r.Store.History(ctx, ns.At(min(from, ns.Revision)), key, in.Limit+1)
	if err != nil {
		return nil, err
	}
	if len(versions) == 0 && in.Cursor == "" {
		return nil, noSuchKey(ns.Name, key)
	}
	secret, err := r.secretNow(ctx, ns.Name, []string{key})
	page := httpapi.NewPage[events.Version]()
	for i, v := range versions {
		if i == in.Limit {
			page.NextCursor = httpapi.Cursor(v.Version)
			break
		}
		page.Items = append(page.Items, events.Version{
			Item: show(&v.Item, v.ImportID, !in.Reveal && (v.Secret || secret[key])), Operator: v.Operator, CreatedAt: v.CreatedAt,
		})
	}
	return httpapi.Reply(page, err)
}

func (r routes) setItem(ctx context.Context, call *httpapi.Call, in *struct {
	EditPath
	Body events.Edit
}) (*itemReply, error) {
	row := plan.NewRow(in.name(), in.Key)
	row.Cells[sheet.Value] = in.Body.Value
	if in.Body.Description != nil {
		row.Has[sheet.Description], row.Cells[sheet.Description] = true, *in.Body.Description
	}
	for column, flag := range map[sheet.Column]*bool{sheet.HotReload: in.Body.HotReload, sheet.Secret: in.Body.Secret} {
		if flag != nil {
			row.Has[column], row.Cells[column] = true, strconv.FormatBool(*flag)
		}
	}
	return r.edit(ctx, call, in.EditPath, row)
}

func (r routes) deleteItem(ctx context.Context, call *httpapi.Call, in *EditPath) (*itemReply, error) {
	row := plan.NewRow(in.name(), in.Key)
	row.Has[sheet.Action], row.Cells[sheet.Action] = true, events.ActionDelete
	return r.edit(ctx, call, *in, row)
}

// edit runs one row through the same checks as a file's, and publishes it at once.
func (r routes) edit(ctx context.Context, call *httpapi.Call, path EditPath, input *sheet.Row) (*itemReply, error) {
	name := path.name()
	if err := call.Need(auth.Write, name.App, name.Env); err != nil {
		return nil, err
	}
	want, err := strconv.ParseUint(strings.Trim(strings.TrimPrefix(path.IfMatch, "W/"), `"`), 10, 63)
	if path.IfMatch != "" && path.IfMatch != "*" && err != nil {
		return nil, httpapi.Invalid(events.Detail{Field: "If-Match", Message: `must be the item's version, such as "3"`})
	}
	table := &plan.Table{Policy: r.Policy, Operator: call.Principal}
	if err := table.Add(input); err != nil {
		return nil, err
	}
	_, row := table.Only()
	if row.Outcome == batch.Failed {
		return nil, invalidRow(&row)
	}
	imp := newImport(events.KindEdit, call.Name, call.TraceParent, events.ImportOptions{})
	item, err := r.Store.Edit(ctx, imp, name, row.Key, func(stored store.Item) (*store.Item, error) {
		have := uint64(0)
		if stored.Live() {
			have = uint64(stored.Version)
		}
		if (path.IfMatch == "*" && have == 0) || (path.IfMatch != "" && path.IfMatch != "*" && have != want) {
			return nil, httpapi.Errorf(events.CodeVersionMismatch,
				"version conflict: the item is at version %d (0 means absent), not %.20s; someone changed it, so read it again and redo the edit", have, path.IfMatch)
		}
		switch row := table.DecideOnly(stored); {
		case row.Outcome == batch.Failed:
			return nil, invalidRow(&row)
		case row.Outcome.Changes():
			return new(row.Item(0)), nil
		case row.Delete:
			return nil, noSuchKey(name, row.Key)
		}
		return nil, nil
	})
	if err != nil {
		return nil, err
	}
	return replyItem(item, false), nil
}

func invalidRow(row *batch.Row) error {
	var faults []events.Detail
	for _, f := range row.Extra.Faults {
		faults = append(faults, events.Detail{Field: f.Field, Message: f.Message, Code: f.Code, Params: f.Params()})
	}
	return httpapi.Invalid(faults...)
}
