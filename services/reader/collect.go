package reader

import (
	"context"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
)

// maxCollected bounds the answers that cannot be streamed.
const maxCollected = 16 << 20

// Collect returns the winning items of a resolved view all at once, in key order.
func (v *View) Collect(ctx context.Context) ([]events.ResolvedItem, error) {
	var items []events.ResolvedItem
	bytes := 0
	err := v.Merge(ctx, func(layer *Snapshot, item *model.PublishedItem) bool {
		items = append(items, resolvedItem(layer, item))
		bytes += len(item.Key) + len(item.Value)
		return bytes <= maxCollected
	})
	if bytes > maxCollected {
		return nil, model.RefuseRequest(model.TooLarge, "reply_too_large",
			"this form holds at most 16 MiB of keys and values; use `sluice render`, or /api/v1/resolved with no format")
	}
	return items, err
}

func resolvedItem(layer *Snapshot, item *model.PublishedItem) events.ResolvedItem {
	return events.ResolvedItem{Key: item.Key, Value: item.Value, From: layer.String(), HotReload: item.HotReload, Secret: item.Secret}
}
