package spring

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/render"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader"
)

// A nested file is made in memory, so it is bounded.
const (
	maxNestedKeys  = 20_000
	maxNestedBytes = 8 << 20
)

// textOf returns an item's value as Spring would have read it from its file.
func textOf(item *model.PublishedItem) string {
	if item.Form == model.FormPlain {
		if reading, typed := model.SpringReading(item.Value); typed {
			return reading
		}
	}
	return item.Value
}

// isProperty is false of the items that Spring would have no property for.
func isProperty(item *model.PublishedItem) bool {
	return item.Form != model.FormFile && item.Form != model.FormEmptyMap
}

func writeProperties(ctx context.Context, w io.Writer, stack []*reader.Snapshot) error {
	out := bufio.NewWriter(w)
	var writeErr error
	err := reader.InOrder(ctx, stack, func(_ *reader.Snapshot, item *model.PublishedItem) bool {
		if isProperty(item) {
			writeErr = render.Write(out, render.Properties, []events.ResolvedItem{{Key: item.Key, Value: textOf(item)}})
		}
		return writeErr == nil
	})
	return cmp.Or(err, writeErr, out.Flush())
}

// writeNested leaves descriptions out, as Spring's server does comments.
func writeNested(ctx context.Context, w io.Writer, format render.Format, stack []*reader.Snapshot) error {
	var items []events.ResolvedItem
	size, fits := 0, true
	err := reader.InOrder(ctx, stack, func(_ *reader.Snapshot, item *model.PublishedItem) bool {
		if item.Form == model.FormFile {
			return true
		}
		items = append(items, events.ResolvedItem{Key: item.Key, Value: textOf(item), Form: item.Form.Name()})
		// Each level of nesting costs about as much as a short value.
		size += len(item.Key) + len(item.Value) + 64*(strings.Count(item.Key, ".")+strings.Count(item.Key, "["))
		fits = len(items) <= maxNestedKeys && size <= maxNestedBytes
		return fits
	})
	if err != nil {
		return err
	}
	if !fits {
		return model.Refuse(events.CodeTooLarge, "reply_too_large.nested",
			"YAML and JSON are served for up to {keys} keys and about {size} MiB; ask for .properties",
			"keys", maxNestedKeys, "size", maxNestedBytes>>20)
	}
	return render.WriteNested(w, format, items)
}
