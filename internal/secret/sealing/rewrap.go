package sealing

import (
	"context"
	"errors"
	"fmt"

	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/keys"
)

// Rewrap wraps the data keys afresh. Under the same master key, that takes up the newest version that a key service has of it.
func Rewrap(ctx context.Context, db *store.Store, masters settings.Secrets, fromOldKey bool) error {
	from := masters.Key
	if fromOldKey {
		from = masters.OldKey
	}
	old, err := keys.Wrapped(ctx, db)
	if err != nil {
		return err
	}
	var fresh secret.Wrapped
	err = withMaster(ctx, from, func(from *secret.Master) error {
		return withMaster(ctx, masters.Key, func(to *secret.Master) (err error) {
			if fresh, err = old.Rewrap(ctx, from, to); err != nil {
				return err
			}
			return new(secret.Keys).Unwrap(ctx, fresh, to)
		})
	})
	if err != nil {
		return fmt.Errorf("wrap the data keys with secrets.key: %w; they are still under the key that they had", err)
	}
	if err := keys.Rewrap(ctx, db, *old, fresh); !errors.Is(err, store.ErrMovedOn) {
		return err
	}
	return errors.New("another `sluice rekey` has just changed the master key; let it finish, and run this again if need be")
}

// Adopt returns the data keys of one installation, with those of another added. Each is given with the master key that opens it.
func Adopt(ctx context.Context, db *store.Store, master string, other *store.Store, othersMaster string) (both secret.Wrapped, err error) {
	own, ownErr := keys.Wrapped(ctx, db)
	others, othersErr := keys.Wrapped(ctx, other)
	if err := errors.Join(ownErr, othersErr); err != nil {
		return both, err
	}
	err = withMaster(ctx, master, func(master *secret.Master) error {
		return withMaster(ctx, othersMaster, func(othersMaster *secret.Master) (err error) {
			both, err = own.Adopt(ctx, master, *others, othersMaster)
			return err
		})
	})
	return both, err
}
