package reader

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/render"
	"github.com/sluice/sluice/pkg/events"
)

// maxCollected bounds the answers that cannot be streamed.
const maxCollected = 16 << 20

// InOrder is layers.InOrder, with its refusal.
func InOrder(ctx context.Context, stack []*Snapshot, visit func(*Snapshot, *model.PublishedItem) bool) error {
	err := layers.InOrder(ctx, stack, visit)
	if errors.Is(err, layers.ErrTooManyToOrder) {
		return model.Refuse(events.CodeTooLarge, "too_many_to_order",
			"the keys from config files come to over 128 MiB, which is too much to put in order; raise reader.memory, or split the app")
	}
	return err
}

// Collect returns the winning items of some layers all at once, in order. Whole files are among them.
func Collect(ctx context.Context, stack []*Snapshot) ([]events.ResolvedItem, error) {
	var items []events.ResolvedItem
	bytes := 0
	err := InOrder(ctx, stack, func(layer *Snapshot, item *model.PublishedItem) bool {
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
	return events.ResolvedItem{
		Key: item.Key, Value: item.Value, From: layer.String(), HotReload: item.HotReload, Secret: item.Secret,
		Description: item.Description, Form: item.Form.Name(), Position: string(item.Position),
	}
}

// AsFile returns the reply that is a resolved view's keys and values in a format.
func (v *View) AsFile(format render.Format) Reply {
	return Reply{ContentType: format.MediaType(), Variant: "file " + string(format), Write: func(ctx context.Context, w io.Writer) error {
		items, err := Collect(ctx, v.Layers)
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

// File returns a whole file of a resolved view, from the highest layer that has it, or nil.
func (v *View) File(ctx context.Context, name string) (*model.PublishedItem, error) {
	for _, layer := range slices.Backward(v.Layers) {
		if item, err := layer.Lookup(ctx, name); err != nil || (item != nil && item.Form == model.FormFile) {
			return item, err
		}
	}
	return nil, nil
}

// ErrNoFile is the answer to a read of a whole file that no layer has.
func (q Read) ErrNoFile(name string) error {
	return model.Refuse(events.CodeNotFound, "no_file",
		"{namespace} and the layers beneath it have no file {name}; `sluice get` lists their items",
		"namespace", model.Cut(q.Name(), 200), "name", model.Quote(name, 255))
}

// AsText returns the reply that is a text. It is plain whatever its kind, so that no browser runs it.
func AsText(text string) Reply {
	return Reply{ContentType: "text/plain; charset=utf-8", Write: func(_ context.Context, w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}}
}
