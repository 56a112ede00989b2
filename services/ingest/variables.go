package ingest

import (
	"context"
	"errors"
	"maps"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/internal/plan"
	"github.com/sluice/sluice/internal/render"
	"github.com/sluice/sluice/internal/store"
)

// keysOfVariables returns the stored keys that each variable of an env file is the name of. It looks in the layers
// under the import's namespace too, since POOL_SIZE above a lower layer's pool.size could not be rendered.
func (s *Service) keysOfVariables(ctx context.Context, t *plan.Table, variables []string) (map[string][]string, error) {
	wanted := make(map[string]bool, len(variables))
	for _, variable := range variables {
		wanted[variable] = true
	}
	keys := map[string][]string{}
	for _, layer := range model.Layers(model.Canonical(t.Options.App), []string{model.Canonical(t.Options.Env)}) {
		if !t.Operator.Can(auth.Read, layer.App, layer.Env) {
			continue
		}
		ns, err := s.Store.Namespace(ctx, layer)
		if errors.Is(err, store.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, err
		}
		inLayer := map[string][]string{}
		err = s.Store.Items(ctx, *ns, "", func(item *model.PublishedItem) bool {
			if name := render.VariableName(item.Key); wanted[name] {
				inLayer[name] = append(inLayer[name], item.Key)
			}
			return true
		})
		if err != nil {
			return nil, err
		}
		maps.Copy(keys, inLayer)
	}
	return keys, nil
}
