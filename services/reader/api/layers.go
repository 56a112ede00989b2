package api

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/view"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader"
	"github.com/sluice/sluice/services/reader/internal/httpreply"
)

// listLayers is the resolved read for a person: it comes a page at a time, masks secrets, and shows what each value overrides.
func (a Adapter) listLayers(ctx context.Context, call *httpapi.Call, in *struct {
	httpapi.NamespacePath
	httpapi.Paging
	Query string `query:"q" doc:"Only keys that hold this text"`
}) (*httpapi.Body[events.Layered], error) {
	name, after := in.Name(), ""
	if err := errors.Join(call.Need(auth.Read, name), httpapi.ReadCursor(in.Cursor, &after)); err != nil {
		return nil, err
	}
	v, err := a.Reader.Browse(ctx, reader.Read{Caller: callerOf(call), Stack: layers.Of(name.App, name.Env)})
	if err != nil {
		return nil, httpreply.RetryLater(call, err)
	}
	defer v.Close()
	if !v.Exists() {
		return nil, model.NoSuchNamespace(name)
	}
	done, err := a.Reader.TakeTurn(ctx, call.Principal)
	if err != nil {
		return nil, err
	}
	defer done()
	httpreply.Describe(call, v, "")
	return httpapi.Reply(layeredPage(ctx, v, after, strings.ToLower(in.Query), in.Limit))
}

func layeredPage(ctx context.Context, v *reader.View, after, query string, limit int) (events.Layered, error) {
	page := events.Layered{Page: httpapi.NewPage[events.LayeredItem]()}
	for _, layer := range v.Layers {
		page.Layers = append(page.Layers, view.Namespace(layer.Namespace))
	}
	var lookupErr error
	bytes := 0
	err := layers.Merge(ctx, v.Layers, after, func(_ *reader.Snapshot, top *model.PublishedItem) bool {
		if !model.Contains(top.Key, query) {
			return true
		}
		if len(page.Items) == limit || bytes > httpapi.PageBytes {
			page.NextCursor = httpapi.Cursor(page.Items[len(page.Items)-1].Key)
			return false
		}
		item := events.LayeredItem{Key: top.Key}
		item.Values, lookupErr = valuesOf(ctx, v, top.Key)
		for i := range item.Values {
			bytes += httpapi.ValueBytes(&item.Values[i].Item)
		}
		page.Items = append(page.Items, item)
		return lookupErr == nil
	})
	return page, errors.Join(err, lookupErr)
}

// valuesOf returns a key's masked item in each layer that has one, from the top down.
func valuesOf(ctx context.Context, v *reader.View, key string) (values []events.Match, err error) {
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
