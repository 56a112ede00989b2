package doctor

import (
	"context"
	"slices"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/secret"
	"github.com/sluice/sluice/internal/secret/credential"
	"github.com/sluice/sluice/internal/secret/sealing"
	"github.com/sluice/sluice/internal/store/keys"
)

func (in Installation) secrets(ctx context.Context) []Finding {
	found := check(ctx, "secrets", in.sealed)
	if found[0].Level == Problem { // no value can be read
		return found
	}
	return append(found, check(ctx, "secrets", in.suspects)...)
}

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

// suspects lists the public items that would be secrets if they were written today.
func (in Installation) suspects(ctx context.Context, n *notes) {
	found := model.Sample{Most: maxListed}
	err := in.eachSuspect(ctx, func(name model.Name, key, why string) { found.Add("%s %s (%s)", name, key, why) })
	if err != nil && ctx.Err() != nil {
		n.add(Warning, "Look through an export of CONFIG_ITEMS.", "not every key could be looked at within %s", timeLimit)
	} else {
		n.failed(err)
	}
	if found.Count > 0 {
		n.add(Warning, "For each that is one, set a new value with `sluice set APP ENV KEY --stdin --secret`.",
			"public items that look like credentials:\n%s", lines(found))
	}
}

func (in Installation) eachSuspect(ctx context.Context, visit func(name model.Name, key, why string)) error {
	includes, err := in.Store.Includes(ctx)
	if err != nil {
		return err
	}
	secrets := map[model.Name]map[string]bool{}
	err = in.Store.EachNamespace(ctx, "", func(ns model.Namespace) error {
		keys, err := in.Store.EverSecret(ctx, ns)
		if err == nil {
			secrets[ns.Name], err = in.Store.SecretKeys(ctx, ns.Name, keys)
		}
		return err
	})
	if err != nil {
		return err
	}
	patterns := secret.PatternsWith(in.Settings.Import.SecretKeys)
	return in.Store.EachNamespace(ctx, "", func(ns model.Namespace) error {
		beneath := includes.Beneath(ns.Name)
		return in.Store.Items(ctx, ns, "", func(item *model.PublishedItem) bool {
			switch {
			case item.Secret:
			case patterns.Match(item.Key), credential.InName(ns.App, item.Key, item.Value):
				visit(ns.Name, item.Key, "by its name")
			case credential.InText(item.Value):
				visit(ns.Name, item.Key, "by its value")
			case slices.ContainsFunc(beneath, func(layer model.Name) bool { return secrets[layer][item.Key] }):
				visit(ns.Name, item.Key, "a secret in a lower layer")
			}
			return true
		})
	})
}
