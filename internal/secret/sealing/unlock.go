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

var errKeyMissing = errors.New("this installation's secrets are sealed, and no key is set; set SLUICE_SECRETS_KEY (secrets.key) " +
	"to the key that sealed them, or put the data folder's file secrets-key back. Nothing was changed")

// Unlock gives the store its data keys, if the installation has any. It writes nothing, and works on any
// schema. byOldKey is true if it was the old master key that opened them.
func Unlock(ctx context.Context, db *store.Store, masters settings.Secrets) (byOldKey bool, err error) {
	wrapped, err := keys.Wrapped(ctx, db)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("read the database: %w; `sluice doctor` may name the fix", err)
	case masters.Key == "":
		return false, errKeyMissing
	}
	unwrap := func(master *secret.Master) error { return db.Keys().Unwrap(ctx, *wrapped, master) }
	err = withMaster(ctx, masters.Key, unwrap)
	if err == nil {
		return false, nil
	}
	if masters.OldKey != "" && withMaster(ctx, masters.OldKey, unwrap) == nil {
		return true, nil
	}
	// The cause is not wrapped, so that nobody takes a key service's outage for the database's.
	return false, fmt.Errorf("secrets.key does not open this installation's secrets (%s); set SLUICE_SECRETS_KEY to the key that "+
		"sealed them, and check that its key service can be reached. To move to a new key, also set SLUICE_SECRETS_OLD_KEY "+
		"and run `sluice rekey`. Nothing was changed", err.Error())
}

// Begin makes the data keys of an installation in which Unlock found none. The schema must be current.
func Begin(ctx context.Context, db *store.Store, masters settings.Secrets) error {
	var wrapped secret.Wrapped
	err := withMaster(ctx, masters.Key, func(master *secret.Master) (err error) {
		if wrapped, err = secret.NewWrapped(ctx, master); err != nil {
			return err
		}
		// A key that may encrypt but not decrypt would otherwise lock every later start out.
		return new(secret.Keys).Unwrap(ctx, wrapped, master)
	})
	if err != nil {
		return fmt.Errorf("secrets.key cannot be used (%s); check that the key exists, that Sluice may encrypt and decrypt "+
			"with it, and that its key service can be reached", err.Error())
	}
	if err := keys.Add(ctx, db, wrapped); err != nil {
		return err
	}
	_, err = Unlock(ctx, db, masters) // another process may have been first
	return err
}

func withMaster(ctx context.Context, url string, use func(*secret.Master) error) error {
	master, err := secret.OpenMaster(ctx, url)
	if err != nil {
		return err
	}
	return errors.Join(use(master), master.Close())
}
