package apollo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/services/reader"
	"github.com/sluice/sluice/services/reader/internal/httpreply"
)

// What Apollo calls an app's own namespace, and the cluster of an instance that names none.
const (
	defaultNamespace = "application"
	defaultCluster   = "default"
)

// Caller is what every signed request says about the instance that sends it.
type Caller struct {
	Env        string `path:"env"`
	DataCenter string `query:"dataCenter"`
	IP         string `query:"ip"`
}

// subject is one of Apollo's namespaces in our names.
type subject struct {
	// app is the one that holds the namespace, or a private override of it if it is public.
	app    string
	envs   []string
	layers []model.Name
}

// subjectOf maps Apollo's names to ours. A cluster's layer is above its data center's.
func (c Caller) subjectOf(appID, cluster, namespace string) subject {
	env := model.Canonical(c.Env)
	s := subject{app: model.Canonical(appID), envs: []string{env}}
	for _, name := range slices.Compact([]string{model.Canonical(c.DataCenter), model.Canonical(cluster)}) {
		if name != "" && name != defaultCluster {
			s.envs = append(s.envs, env+"."+name)
		}
	}
	namespace = strings.TrimSuffix(model.Canonical(namespace), ".properties")
	if namespace == defaultNamespace {
		s.layers = model.Layers(s.app, s.envs)
		return s
	}
	// The shared app is left out. A client stacks its namespaces, so a shared default
	// that came with this one could win over the app's own value in another.
	s.app += "." + namespace
	for _, app := range []string{namespace, s.app} {
		for _, env := range slices.Concat([]string{model.BaseEnv}, s.envs) {
			s.layers = append(s.layers, model.Name{App: app, Env: env})
		}
	}
	return s
}

// readable returns the layers that p may read.
func (s subject) readable(p *auth.Principal) []model.Name {
	return slices.DeleteFunc(slices.Clone(s.layers), func(layer model.Name) bool { return !p.Can(auth.Read, layer.App, layer.Env) })
}

// grantedApp returns the app for which p asks. A grant on a public namespace is enough, while nobody overrides it.
func (s subject) grantedApp(p *auth.Principal) string {
	if readable := s.readable(p); len(readable) > 0 && readable[len(readable)-1].App != model.SharedApp {
		return readable[len(readable)-1].App
	}
	return s.app
}

// read returns what a request for the subject asks of the reader.
func (s subject) read(call *httpapi.Call, from Caller) reader.Read {
	q := reader.Read{Caller: httpreply.CallerOf(call, reader.Apollo), App: s.app, Envs: s.envs, Layers: s.layers}
	q.Instance = cmp.Or(from.IP, q.Instance)
	return q
}
