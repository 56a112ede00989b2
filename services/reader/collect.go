package reader

import (
	"context"
	"errors"
	"io"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/render"
	"github.com/sluice/sluice/pkg/events"
)

// maxCollected bounds the answers that cannot be streamed.
const maxCollected = 16 << 20

// Collect returns the winning items of a resolved view all at once, in key order.
func (v *View) Collect(ctx context.Context) ([]events.ResolvedItem, error) {
	var items []events.ResolvedItem
	bytes := 0
	err := layers.Merge(ctx, v.Layers, "", func(layer *Snapshot, item *model.PublishedItem) bool {
		items = append(items, ResolvedItem(layer, item))
		bytes += len(item.Key) + len(item.Value)
		return bytes <= maxCollected
	})
	if bytes > maxCollected {
		return nil, model.Refuse(events.CodeTooLarge, "reply_too_large",
			"this form holds at most 16 MiB of keys and values; use `sluice render`, or /api/v1/resolved with no format")
	}
	return items, err
}

// ResolvedItem returns an item as a resolved read gives it.
func ResolvedItem(layer *Snapshot, item *model.PublishedItem) events.ResolvedItem {
	return events.ResolvedItem{Key: item.Key, Value: item.Value, From: layer.String(), HotReload: item.HotReload, Secret: item.Secret}
}

// AsFile returns the reply that is a resolved view's keys and values in a format.
func (v *View) AsFile(format render.Format) Reply {
	return Reply{ContentType: format.MediaType(), Variant: "file " + string(format), Write: func(ctx context.Context, w io.Writer) error {
		items, err := v.Collect(ctx)
		if err != nil {
			return err
		}
		err = render.Write(w, format, items)
		if unfit, ok := errors.AsType[*render.UnfitError](err); ok {
			return model.InvalidRequest(unfit.In("format"))
		}
		return err
	}}
}
