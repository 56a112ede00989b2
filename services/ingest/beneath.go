package ingest

import (
	"context"
	"maps"
	"slices"

	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/store"
)

// manyRows is how many rows above a layer cost more to look up in it than it costs to go through the layer.
const manyRows = 500

// markOverrides marks the rows of some closed tables whose keys are secrets in a lower layer, as stored or as the tables ask.
func (s *Service) markOverrides(ctx context.Context, includes layers.Includes, tables ...*plan.Table) error {
	var groups []*plan.Group
	for _, table := range tables {
		groups = append(groups, table.Groups()...)
	}
	above := groupsAbove(groups, includes)
	secrets, err := s.storedSecrets(ctx, above)
	if err != nil {
		return err
	}
	for _, g := range groups {
		for i := range g.Rows {
			if name := g.Namespace.Name; g.Rows[i].Secret {
				secrets[name] = append(secrets[name], g.Rows[i].Key)
			}
		}
	}
	for layer, keys := range secrets {
		for _, g := range above[layer] {
			g.MarkSecretBeneath(keys)
		}
	}
	return nil
}

// storedSecrets returns those secrets of each layer that the groups above it may override.
func (s *Service) storedSecrets(ctx context.Context, above map[model.Name][]*plan.Group) (map[model.Name][]string, error) {
	published, err := s.Store.Counters(ctx, slices.Collect(maps.Keys(above)))
	if err != nil {
		return nil, err
	}
	var candidates []store.KeyID
	names := map[int64]model.Name{}
	for name, ns := range published {
		keys, err := s.keysToLookUp(ctx, ns, above[name])
		if err != nil {
			return nil, err
		}
		for _, key := range keys {
			candidates = append(candidates, store.KeyID{Namespace: ns.ID, Key: key})
		}
		names[ns.ID] = name
	}
	found, err := s.Store.SecretsAmong(ctx, candidates)
	secrets := map[model.Name][]string{}
	for _, id := range found {
		name := names[id.Namespace]
		secrets[name] = append(secrets[name], id.Key)
	}
	return secrets, err
}

// groupsAbove returns the groups that override each layer, by the includes as they are and as the groups leave them.
func groupsAbove(groups []*plan.Group, includes layers.Includes) map[model.Name][]*plan.Group {
	after := layers.Includes{}
	for _, g := range groups {
		if rows := g.RowsOf(layers.IncludeKey); len(rows) == 1 && g.Namespace.Env == model.BaseEnv {
			after.Set(g.Namespace.App, new(rows[0].Item(0)))
		}
	}
	above := map[model.Name][]*plan.Group{}
	for _, g := range groups {
		beneath := includes.Beneath(g.Namespace.Name)
		if _, changes := after[g.Namespace.App]; changes {
			beneath = append(beneath, after.Beneath(g.Namespace.Name)...)
		}
		for _, layer := range beneath {
			above[layer] = append(above[layer], g)
		}
	}
	return above
}

// keysToLookUp returns keys that may be both secrets in a layer and in the groups above it.
func (s *Service) keysToLookUp(ctx context.Context, layer model.Namespace, above []*plan.Group) (keys []string, err error) {
	for _, g := range above {
		if !g.Whole() || len(keys)+len(g.Rows) > manyRows {
			return s.Store.EverSecret(ctx, layer)
		}
		for i := range g.Rows {
			if len(g.Rows[i].Key) <= 4*plan.MaxKey {
				keys = append(keys, g.Rows[i].Key)
			}
		}
	}
	return keys, nil
}
