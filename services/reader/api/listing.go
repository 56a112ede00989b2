package api

import (
	"context"
	"errors"
	"io"
	"strconv"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/services/reader"
	"github.com/sluice/sluice/services/reader/internal/httpreply"
)

// A listing holds no more than this between reading items and writing them.
const (
	groupItems = 500
	groupBytes = 1 << 20
)

// itemCursor pins the revision, so that the pages of one read are one whole.
type itemCursor struct {
	Revision int64  `json:"r"`
	Key      string `json:"k"`
}

// listing writes the answer to a namespace read, an events.Namespace.
type listing struct {
	store  *store.Store
	view   *reader.View
	ns     model.Namespace
	each   func(ctx context.Context, after string, visit func(*model.PublishedItem) bool) error
	viewer *secret.Viewer
	// query is in lower case.
	query, after string
	// key, unless it is empty, is the only one to list.
	key   string
	limit int
	since int64
	// recorded is true once the audit log has all that the listing can reveal.
	recorded bool
}

func (l *listing) past() bool { return l.ns.Revision < l.view.Namespaces[0].Revision }

// whole reports whether the listing is all of the published revision.
func (l *listing) whole() bool {
	return !l.past() && l.query == "" && l.key == "" && l.after == "" && l.limit == 0
}

// narrowToChanges leaves the listing whole if the changes cannot be told.
func (l *listing) narrowToChanges(ctx context.Context, since int64) error {
	delta, err := l.view.Delta(ctx, l.ns, since)
	if delta == nil {
		return err
	}
	l.since = since
	l.each = func(_ context.Context, _ string, visit func(*model.PublishedItem) bool) error {
		for _, item := range delta.Items {
			if !visit(item) {
				break
			}
		}
		return nil
	}
	return nil
}

// sendShared sends a listing that is the same for everyone who is shown as much.
func (l *listing) sendShared(ctx context.Context, call *httpapi.Call, source *reader.Snapshot, etag string) (*httpapi.Written, error) {
	reply := reader.Reply{Variant: "masked", Write: l.write, NeedsNoLayers: l.since > 0}
	if l.since > 0 {
		reply.Since = strconv.FormatInt(l.since, 10)
	}
	if l.viewer.Reveals(l.ns.Name) {
		reply.Variant = "revealed"
		holds, err := source.HasSecret(ctx)
		if err == nil && holds {
			err = l.view.RecordReveal(ctx, l.ns, "")
		}
		if err != nil {
			return nil, err
		}
	}
	l.recorded = true
	return httpreply.Send(call, l.view, reply, etag)
}

// sendPart sends a search, a page or a past revision.
func (l *listing) sendPart(ctx context.Context, call *httpapi.Call, source *reader.Snapshot) (*httpapi.Written, error) {
	// A search among secrets tells about them even if it finds nothing.
	if l.query != "" && l.viewer.Reveals(l.ns.Name) {
		if err := l.view.RecordReveal(ctx, l.ns, ""); err != nil {
			return nil, err
		}
	}
	return httpreply.Send(call, l.view, reader.Reply{Write: func(ctx context.Context, w io.Writer) error {
		// Any lookup finds out that retention has removed the revision, while that can still be the answer.
		if l.past() {
			if _, err := source.Lookup(ctx, ""); err != nil {
				return err
			}
		}
		return l.write(ctx, w)
	}}, "")
}

func (l *listing) write(ctx context.Context, w io.Writer) error {
	out := newJSONWriter(w)
	out.value(`{"app":`, l.ns.App)
	out.value(`,"env":`, l.ns.Env)
	out.value(`,"revision":`, l.ns.Revision)
	out.text(`,"items":[`)
	var group []model.PublishedItem
	var last, nextCursor string
	var groupErr error
	listed, bytes := 0, 0
	err := l.each(ctx, l.after, func(item *model.PublishedItem) bool {
		if !l.matches(item) || (l.key != "" && item.Key != l.key) {
			return true
		}
		if l.limit > 0 && listed == l.limit {
			nextCursor = httpapi.Cursor(itemCursor{l.ns.Revision, last})
			return false
		}
		group, last = append(group, *item), item.Key
		listed, bytes = listed+1, bytes+len(item.Value)
		if len(group) == groupItems || bytes > groupBytes {
			groupErr = l.writeGroup(ctx, out, group)
			group, bytes = group[:0], 0
		}
		return groupErr == nil
	})
	if err := errors.Join(err, groupErr); err != nil {
		return err
	}
	if err := l.writeGroup(ctx, out, group); err != nil {
		return err
	}
	out.text("]")
	if nextCursor != "" {
		out.value(`,"nextCursor":`, nextCursor)
	}
	if l.since > 0 {
		out.value(`,"since":`, l.since)
	}
	if rollouts := model.RolloutsIn(l.ns); rollouts != nil {
		out.value(`,"rollouts":`, rollouts)
	}
	return out.end()
}

func (l *listing) writeGroup(ctx context.Context, out *jsonWriter, group []model.PublishedItem) (err error) {
	var secretNow map[string]bool
	if l.past() {
		keys := make([]string, len(group))
		for i := range group {
			keys[i] = group[i].Key
		}
		secretNow, err = l.store.SecretKeys(ctx, l.ns.Name, keys)
		if err != nil {
			return err
		}
	}
	for _, item := range group {
		facts := secret.Facts{Flagged: item.Secret, KeyNow: secretNow[item.Key]}
		hide := item.Deleted || l.viewer.Hides(l.ns.Name, facts)
		if facts.Secret() && !hide && !l.recorded {
			if err := l.view.RecordReveal(ctx, l.ns, ""); err != nil {
				return err
			}
			l.recorded = true
		}
		out.element(view.Item(&item.Item, item.ImportID, hide))
	}
	return out.err
}

// matches never matches on a value that would be masked, and any value of the past may be a secret now.
func (l *listing) matches(item *model.PublishedItem) bool {
	if l.query == "" || model.Contains(item.Key, l.query) || model.Contains(item.Description, l.query) {
		return true
	}
	mayBeSecret := secret.Facts{Flagged: item.Secret, KeyNow: l.past()}.Secret()
	return (!mayBeSecret || l.viewer.Reveals(l.ns.Name)) && model.Contains(item.Value, l.query)
}

// sendEmpty answers with a revision that has no items, which is all that makes a cache let go of its values.
func sendEmpty(call *httpapi.Call, v *reader.View, ns model.Namespace) (*httpapi.Written, error) {
	empty := &listing{view: v, ns: ns, each: func(context.Context, string, func(*model.PublishedItem) bool) error { return nil }}
	return httpreply.Send(call, v, reader.Reply{Write: empty.write}, "")
}
