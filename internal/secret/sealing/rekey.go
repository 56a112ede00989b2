package sealing

import (
	"context"
	"errors"
	"fmt"

	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/crash"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/keys"
)

// Result is what Rekey did.
type Result struct {
	// Moved is true if the data keys went from the old master key to the new one.
	Moved bool `json:"moved"`
	// Versions and Files count what was in the clear and is now sealed.
	Versions int `json:"versions"`
	Files    int `json:"files"`
}

// Rekey is one run of `sluice rekey`.
type Rekey struct {
	Store   *store.Store
	Blobs   *blobs.Store
	Masters settings.Secrets
	// Migrate brings the schema up to date.
	Migrate func(context.Context) error
}

// Run puts the data keys under the master key, and seals whatever is in the clear.
func (r Rekey) Run(ctx context.Context) (result Result, err error) {
	if r.Masters.Key == "" {
		return result, errors.New(`no key is set; set SLUICE_SECRETS_KEY, for example to "base64key://$(openssl rand -base64 32)", ` +
			"and keep it safe: a lost key is lost secrets")
	}
	if result.Moved, err = Unlock(ctx, r.Store, r.Masters); err != nil {
		return result, err
	}
	if err := r.begin(ctx); err != nil {
		return result, err
	}
	if err := r.rewrap(ctx, result.Moved); err != nil {
		return result, err
	}
	var cursor keys.SealingCursor
	for done := false; !done; {
		var sealed int
		if sealed, done, err = keys.SealStored(ctx, r.Store, &cursor); err != nil {
			return result, err
		}
		result.Versions += sealed
		crash.At(crash.MidRekey)
	}
	if result.Files, err = r.sealFiles(ctx); err != nil {
		return result, err
	}
	return result, keys.Compact(ctx, r.Store)
}

func (r Rekey) begin(ctx context.Context) error {
	if !r.Store.Keys().Sealing() {
		// A service that had a key would have made the data keys.
		if served, err := keys.IsServed(ctx, r.Store); err != nil {
			return err
		} else if served {
			return errors.New("services are running without a key, and could not read what this would seal; " +
				"restart them all with SLUICE_SECRETS_KEY, or stop them, and then run this again")
		}
	}
	if err := r.Migrate(ctx); err != nil {
		return err
	}
	return Begin(ctx, r.Store, r.Masters)
}

// rewrap wraps the data keys afresh. Under the same master key, that takes up the newest version that a key service has of it.
func (r Rekey) rewrap(ctx context.Context, fromOldKey bool) error {
	from := r.Masters.Key
	if fromOldKey {
		from = r.Masters.OldKey
	}
	old, err := keys.Wrapped(ctx, r.Store)
	if err != nil {
		return err
	}
	var fresh secret.Wrapped
	err = withMaster(ctx, from, func(from *secret.Master) error {
		return withMaster(ctx, r.Masters.Key, func(to *secret.Master) (err error) {
			if fresh, err = old.Rewrap(ctx, from, to); err != nil {
				return err
			}
			return new(secret.Keys).Unwrap(ctx, fresh, to)
		})
	})
	if err != nil {
		return fmt.Errorf("wrap the data keys with secrets.key: %w; they are still under the key that they had", err)
	}
	if err := keys.Rewrap(ctx, r.Store, *old, fresh); !errors.Is(err, store.ErrMovedOn) {
		return err
	}
	return errors.New("another `sluice rekey` has just changed the master key; let it finish, and run this again if need be")
}
