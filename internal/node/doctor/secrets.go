package doctor

import (
	"context"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/secret/sealing"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/keys"
)

// sealed checks that secrets are sealed, and that this process's key opens them.
func (in Installation) sealed(ctx context.Context, n *notes) {
	byOldKey, err := sealing.Unlock(ctx, in.Store, in.Settings.Secrets)
	switch {
	case err != nil:
		n.add(Problem, "No service starts until it has the key.", "%v", err)
		return
	case byOldKey:
		n.add(Warning, "Run `sluice rekey` to finish the move.", "the secrets are still under secrets.oldKey, or the data folder's own key")
	}
	if inTheClear, err := keys.HasClearSecrets(ctx, in.Store); err != nil && ctx.Err() != nil {
		n.add(Warning, "Run `sluice rekey`, which reads them all.", "the stored versions could not be searched within %s", timeLimit)
	} else if !n.failed(err) && inTheClear {
		n.add(Warning, "Ingest seals them once it runs, and `sluice rekey` does so at once.",
			"some secrets that an earlier release stored are still in the clear")
	}
	n.okIfEmpty("sealed, and the key opens them")
}

// suspects lists public keys that are named like credentials.
func (in Installation) suspects(ctx context.Context, n *notes) {
	patterns := in.Settings.Import.SecretKeyPatterns()
	found := model.Sample{Most: maxListed}
	err := in.Store.EachNamespace(ctx, "", func(ns model.Namespace) error {
		return in.Store.EachKey(ctx, ns, store.AllKeys, func(item *model.Item) {
			if !item.Secret && !item.Deleted && (secret.Suspect(item.Key) || patterns.Match(item.Key)) {
				found.Add("%s %s", ns, item.Key)
			}
		})
	})
	if err != nil && ctx.Err() != nil {
		n.add(Warning, "Look through an export of CONFIG_ITEMS.", "not every key could be looked at within %s", timeLimit)
	} else {
		n.failed(err)
	}
	if found.Count > 0 {
		n.add(Warning, "For each that is one, set a new value with `sluice set APP ENV KEY --stdin --secret`.",
			"public keys that are named like credentials:\n%s", lines(found))
	}
}
