package instances

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/sluice/sluice/internal/model"
	stored "github.com/sluice/sluice/internal/store/instances"
	"github.com/sluice/sluice/services/reader"
)

// The most bytes of each text, as the table has room for, and the most layers of one instance.
const (
	maxName      = 128
	maxPrincipal = 256
	maxClient    = 32
	maxApp       = 256
	maxEnv       = 128
	maxEnvs      = 512
	maxLayers    = 64
)

func instanceOf(q reader.Read) stored.Instance {
	return stored.Instance{
		Name: cmp.Or(clean(q.Instance, maxName), "?"), Principal: clean(q.Principal.Name, maxPrincipal), Client: clean(q.Client, maxClient),
		App: clean(q.Name().App, maxApp), Envs: clean(strings.Join(slices.Concat(q.Envs, q.Clusters), ","), maxEnvs),
	}
}

// storable leaves out repeats, and names that no namespace can have. Either would fail a whole batch of other instances.
func storable(given []model.Namespace) []model.Namespace {
	given = given[:min(len(given), maxLayers)]
	layers := make([]model.Namespace, 0, len(given))
	for _, layer := range given {
		fits := clean(layer.App, maxApp) == layer.App && clean(layer.Env, maxEnv) == layer.Env
		repeated := slices.ContainsFunc(layers, func(earlier model.Namespace) bool { return earlier.Name == layer.Name })
		if fits && !repeated {
			layers = append(layers, model.Namespace{Name: layer.Name, Revision: layer.Revision})
		}
	}
	return layers
}

// clean cuts a caller's text to a length, and drops what is not UTF-8 or does not print.
func clean(text string, bytes int) string {
	printable := func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return -1
	}
	return strings.Map(printable, strings.ToValidUTF8(text[:min(len(text), bytes)], ""))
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
