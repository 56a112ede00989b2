package reader

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader/internal/snapshot"
)

// listLayers is the resolved read for a person: it comes a page at a time, masks secrets, and shows what each value overrides.
func (r routes) listLayers(ctx context.Context, call *httpapi.Call, in *struct {
	httpapi.NamespacePath
	httpapi.Paging
	Query string `query:"q" doc:"Only keys that hold this text"`
}) (*httpapi.Body[events.Layered], error) {
	name, after := in.Name(), ""
	if err := errors.Join(call.Need(auth.Read, name), httpapi.ReadCursor(in.Cursor, &after)); err != nil {
		return nil, err
	}
	v, err := r.Await(ctx, Query{Principal: call.Principal, App: name.App, Layers: model.Layers(name.App, []string{name.Env})})
	if err != nil {
		return nil, retryLater(call, err)
	}
	defer v.Close()
	if err := v.load(ctx); err != nil {
		return nil, err
	}
	// Loading may have fallen back on other layers.
	if err := (Query{Principal: call.Principal}).checkRead(v.Namespaces); err != nil {
		return nil, err
	}
	if !v.exists() {
		return nil, httpapi.NoSuchNamespace(name)
	}
	done, err := r.streams.Take(ctx, call.Name)
	if err != nil {
		return nil, err
	}
	defer done()
	v.describe(call.Response.Header(), "")
	return httpapi.Reply(v.layeredPage(ctx, after, strings.ToLower(in.Query), in.Limit))
}

func (v *View) layeredPage(ctx context.Context, after, query string, limit int) (events.Layered, error) {
	page := events.Layered{Page: httpapi.NewPage[events.LayeredItem]()}
	for _, layer := range v.Layers {
		page.Layers = append(page.Layers, view.Namespace(layer.Namespace))
	}
	var lookupErr error
	bytes := 0
	err := snapshot.Merge(ctx, v.Layers, after, func(_ *Snapshot, top *model.PublishedItem) bool {
		if !httpapi.Holds(top.Key, query) {
			return true
		}
		if len(page.Items) == limit || bytes > httpapi.PageBytes {
			page.NextCursor = httpapi.Cursor(page.Items[len(page.Items)-1].Key)
			return false
		}
		item := events.LayeredItem{Key: top.Key}
		item.Values, lookupErr = v.valuesOf(ctx, top.Key)
		for i := range item.Values {
			bytes += httpapi.ValueBytes(&item.Values[i].Item)
		}
		page.Items = append(page.Items, item)
		return lookupErr == nil
	})
	return page, errors.Join(err, lookupErr)
}

// valuesOf returns a key's masked item in each layer that has one, from the top down.
func (v *View) valuesOf(ctx context.Context, key string) (values []events.Match, err error) {
	for _, layer := range slices.Backward(v.Layers) {
		item, err := layer.Lookup(ctx, key)
		if err != nil {
			return nil, err
		}
		if item != nil {
			values = append(values, events.Match{App: layer.App, Env: layer.Env, Item: view.Masked(item)})
		}
	}
	return values, nil
}
