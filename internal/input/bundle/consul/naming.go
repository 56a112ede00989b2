package consul

import (
	"strings"

	"github.com/sluice/sluice/internal/model"
)

// naming decides the namespaces of one export.
type naming struct {
	options model.Name
	// hasApp and hasEnv are true if some key has the option's name as its own.
	hasApp, hasEnv bool
	// sources are the prefixes that namespaces are filled from. Two prefixes never merge into one.
	sources map[model.Name]string
}

func (n *naming) survey(path string) {
	if own, _, ok := n.split(path); ok && !strings.HasSuffix(path, "/") {
		n.hasApp = n.hasApp || (own.App != "" && own.App == n.options.App)
		n.hasEnv = n.hasEnv || (own.Env != "" && own.Env == n.options.Env)
	}
}

func (n *naming) selects(own model.Name) bool {
	otherApp := n.hasApp && own.App != "" && own.App != n.options.App
	otherEnv := n.hasEnv && own.Env != "" && own.Env != n.options.Env
	return !otherApp && !otherEnv
}

// split returns the names that a path holds, and its key. The options make up for parts that it lacks.
func (n *naming) split(path string) (own model.Name, key string, ok bool) {
	parts := strings.SplitN(path, "/", 3)
	first := model.Canonical(parts[0])
	appGiven, envGiven := n.options.App != "", n.options.Env != ""
	switch {
	case len(parts) == 3:
		return model.Name{App: first, Env: model.Canonical(parts[1])}, parts[2], true
	case len(parts) == 2 && envGiven && (!appGiven || first == n.options.App):
		return model.Name{App: first}, parts[1], true
	case len(parts) == 2 && appGiven && !envGiven && first != n.options.App:
		return model.Name{Env: first}, parts[1], true
	}
	return model.Name{}, path, appGiven && envGiven
}
