package secret

import (
	"context"
	"errors"
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/pkg/events"
)

// Now returns which of keys, in key order, are secrets at the published revision. A key
// that was made secret later is masked in its past too, since the value is often the same.
func Now(ctx context.Context, db *store.Store, name model.Name, keys []string) (map[string]bool, error) {
	secret := map[string]bool{}
	ns, err := db.Namespace(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		return secret, nil
	} else if err != nil {
		return nil, err
	}
	err = db.Match(ctx, *ns, keys, func(at int, item *model.Item) error {
		secret[keys[at]] = item.Secret
		return nil
	})
	return secret, err
}

// MaskPast masks those of a namespace's items, given in key order, whose key is now a secret.
func MaskPast(ctx context.Context, db *store.Store, name model.Name, items []*events.Item) error {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = item.Key
	}
	secret, err := Now(ctx, db, name, slices.Compact(keys))
	for _, item := range items {
		if secret[item.Key] && !item.Deleted {
			item.Value, item.Masked = nil, true
		}
	}
	return err
}
