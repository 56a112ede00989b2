package doctor

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/store"
	"github.com/sluice/sluice/internal/store/followers"
)

// maxLayersListed is how many namespaces a finding names. Each may need a step of its own.
const maxLayersListed = 200

// layers looks for namespaces that may not be read as their authors expect.
func (in Installation) layers(ctx context.Context, n *notes) {
	includes, err := in.Store.Includes(ctx)
	if n.failed(err) {
		return
	}
	stored := inventory{byName: map[model.Name]model.Namespace{}, apps: map[string]bool{}}
	err = in.Store.EachNamespace(ctx, "", func(ns model.Namespace) error {
		stored.all, stored.byName[ns.Name], stored.apps[ns.App] = append(stored.all, ns), ns, true
		return nil
	})
	if n.failed(err) || n.failed(in.openLayers(ctx, n, stored, includes)) || n.failed(in.partialClusters(ctx, n, stored)) {
		return
	}
	unlinkedOverrides(n, stored, includes)
	n.okIfEmpty("no unprotected layer is read along with a protected one, and none of Apollo's hides another's keys")
}

// inventory is the published namespaces.
type inventory struct {
	all    []model.Namespace
	byName map[model.Name]model.Namespace
	apps   map[string]bool
}

// openLayers names the layers that need no approval, although a follower of a protected app and env reads them.
func (in Installation) openLayers(ctx context.Context, n *notes, stored inventory, includes layers.Includes) error {
	all, err := followers.Recent(ctx, in.Store)
	rules := in.Settings.Protect
	open, named := model.Sample{Most: maxLayersListed}, map[model.Name]bool{}
	for _, f := range all {
		own := f.Stack.LayersOf(f.Stack.Apps...)
		at := slices.IndexFunc(own, func(name model.Name) bool { return name.Env != model.BaseEnv && rules.Cover(name) })
		if at < 0 {
			continue
		}
		for _, layer := range f.Stack.Layers(includes, func(name model.Name) bool { return stored.byName[name].Revision > 0 }) {
			if !named[layer] && rules.Needs(includes.Reach(layer)) == 0 {
				named[layer] = true
				open.Add("%s, which %s reads with %s", layer, f.Actor.Name, own[at])
			}
		}
	}
	if open.Count > 0 {
		n.add(Warning, "Add a rule for each to protect, even if it has no keys yet.",
			"these layers need no approval, and are read along with a protected one:\n%s", lines(open))
	}
	return err
}

// partialClusters names the clusters that lack keys of the default cluster, which they replace.
func (in Installation) partialClusters(ctx context.Context, n *notes, stored inventory) error {
	partial := model.Sample{Most: maxLayersListed}
	for _, cluster := range stored.all {
		env, _, isCluster := strings.Cut(cluster.Env, ".")
		replaced := stored.byName[model.Name{App: cluster.App, Env: env}]
		if !isCluster || replaced.Revision == 0 {
			continue
		}
		own, lacking := map[string]bool{}, model.Sample{Most: 3}
		err := in.Store.EachKey(ctx, cluster, store.AllKeys, func(item *model.Item) {
			if !item.Deleted {
				own[item.Key] = true
			}
		})
		if err == nil && len(own) > 0 {
			err = in.Store.EachKey(ctx, replaced, store.AllKeys, func(item *model.Item) {
				if !item.Deleted && !own[item.Key] {
					lacking.Add("%s", item.Key)
				}
			})
		}
		if err != nil {
			return err
		}
		if lacking.Count > 0 {
			partial.Add("%s lacks keys of %s: %s", cluster.Name, replaced.Name, lacking)
		}
	}
	if partial.Count > 0 {
		n.add(Warning, "If a cluster needs them, run `sluice promote APP ENV ENV.CLUSTER --on-existing skip`, and set its secrets.",
			"Apollo's clients receive a cluster in place of the default one:\n%s", lines(partial))
	}
	return nil
}

// unlinkedOverrides names the apps that look like overrides of a public namespace, and do not say whether they include it.
func unlinkedOverrides(n *notes, stored inventory, includes layers.Includes) {
	unlinked := model.Sample{Most: maxLayersListed}
	for _, ns := range stored.all {
		if _, stated := includes[ns.App]; stated {
			continue
		}
		for _, public := range layers.Publics(ns.App) {
			if stored.apps[public] {
				unlinked.Add("%s, without the app %s", ns.Name, public)
			}
		}
	}
	if unlinked.Count > 0 {
		n.add(Warning, "If one overrides that public namespace, run `sluice set APP base sluice.include PUBLIC`. If it is private, "+
			"set that key to ''.", "Apollo's clients receive these by themselves:\n%s", lines(unlinked))
	}
}
