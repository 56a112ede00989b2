package instances

import (
	"cmp"
	"database/sql"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/model"
	stored "github.com/sluice/sluice/internal/store/instances"
	"github.com/sluice/sluice/services/reader"
)

// The most bytes of each text, as the table has room for, and the most layers of one instance.
const (
	maxPrincipal = 256
	maxClient    = 32
	maxApp       = 256
	maxEnv       = 128
	maxEnvs      = 512
	maxLayers    = 64
)

func nameOf(c reader.Caller) string { return cmp.Or(model.InstanceName(c.Instance), "?") }

// rolloutsOf returns what stored.Running says of them.
func rolloutsOf(c reader.Caller, layers []model.Namespace) sql.NullString {
	takesPart := c.Identified && model.InstanceName(c.Instance) != ""
	return sql.NullString{String: strings.Clone(strings.Join(model.RolloutsIn(layers...), ",")), Valid: takesPart}
}

func instanceOf(q reader.Read) stored.Instance {
	return stored.Instance{
		Name: nameOf(q.Caller), Principal: model.Printable(q.Principal.Name, maxPrincipal), Client: model.Printable(q.Client, maxClient),
		App:  model.Printable(q.Name().App, maxApp),
		Envs: model.Printable(strings.Join(slices.Concat(q.Envs, q.Clusters), ","), maxEnvs),
	}
}

// storable leaves out repeats, and names that no namespace can have. Either would fail a whole batch of other instances.
func storable(given []model.Namespace) []model.Namespace {
	given = given[:min(len(given), maxLayers)]
	layers := make([]model.Namespace, 0, len(given))
	for _, layer := range given {
		fits := model.Printable(layer.App, maxApp) == layer.App && model.Printable(layer.Env, maxEnv) == layer.Env
		repeated := slices.ContainsFunc(layers, func(earlier model.Namespace) bool { return earlier.Name == layer.Name })
		if fits && !repeated {
			layers = append(layers, model.Namespace{Name: layer.Name, Revision: layer.Revision})
		}
	}
	return layers
}

// detach copies the texts that are to be kept, since each may be a slice of a whole request.
func detach(i stored.Instance) stored.Instance {
	for _, text := range []*string{&i.Name, &i.Principal, &i.Client, &i.App, &i.Envs} {
		*text = strings.Clone(*text)
	}
	return i
}

func detachLayers(layers []model.Namespace) []model.Namespace {
	for i := range layers {
		layers[i].App, layers[i].Env = strings.Clone(layers[i].App), strings.Clone(layers[i].Env)
	}
	return layers
}
