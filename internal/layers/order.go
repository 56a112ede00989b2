package layers

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"unsafe"

	"github.com/sluice/sluice/internal/model"
)

// Positioned is a Sorted layer that can tell whether any of its items may have a position.
type Positioned interface {
	Sorted
	HasPositions(ctx context.Context) (bool, error)
	// InMemory reports whether holding its items costs nothing more.
	InMemory() bool
}

// maxHeld bounds the text that InOrder holds of layers that are not in memory.
const maxHeld = 128 << 20

// ErrTooManyToOrder means that InOrder would have to hold too much.
var ErrTooManyToOrder = errors.New("there is too much to put in order")

// InOrder is Merge in the order in which applications get keys: that of the files, from the top layer down, as Spring binds
// a map. Keys with no position come last, by name.
func InOrder[L Positioned](ctx context.Context, stack []L, visit func(L, *model.PublishedItem) bool) error {
	byLayer, err := positioned(ctx, stack)
	if err != nil {
		return err
	}
	for at, items := range slices.Backward(byLayer) {
		slices.SortStableFunc(items, func(a, b *model.PublishedItem) int { return cmp.Compare(a.Position, b.Position) })
		for _, item := range items {
			if !visit(stack[at], item) {
				return nil
			}
		}
	}
	return Merge(ctx, stack, "", func(layer L, item *model.PublishedItem) bool { return item.Position != "" || visit(layer, item) })
}

// positioned returns each layer's winning items that have a position, in key order.
func positioned[L Positioned](ctx context.Context, stack []L) (byLayer [][]*model.PublishedItem, err error) {
	hasAny := false
	for i := 0; i < len(stack) && !hasAny; i++ {
		if hasAny, err = stack[i].HasPositions(ctx); err != nil {
			return nil, err
		}
	}
	if !hasAny {
		return nil, nil
	}
	byLayer = make([][]*model.PublishedItem, len(stack))
	held := 0
	err = merge(ctx, stack, "", func(at int, item *model.PublishedItem) bool {
		if item.Position == "" {
			return true
		}
		if !stack[at].InMemory() {
			item, held = new(*item), held+int(unsafe.Sizeof(*item))+len(item.Key)+len(item.Value)+len(item.Description)
		}
		byLayer[at] = append(byLayer[at], item)
		return held <= maxHeld
	})
	if held > maxHeld {
		return nil, ErrTooManyToOrder
	}
	return byLayer, err
}
