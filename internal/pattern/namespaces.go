package pattern

import (
	"cmp"

	"github.com/sluice/sluice/internal/model"
)

// Namespaces is a choice of namespaces, as a pattern for the app and one for the env.
type Namespaces model.Name

// Choose returns the choice that someone has typed. An empty app or env stands for all.
func Choose(app, env string) Namespaces {
	return Namespaces{App: cmp.Or(model.Canonical(app), "*"), Env: cmp.Or(model.Canonical(env), "*")}
}

// Has reports whether a namespace is chosen.
func (n Namespaces) Has(name model.Name) bool {
	return Match(n.App, name.App) && Match(n.Env, name.Env)
}
