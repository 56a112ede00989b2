package apollo

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/layers"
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
	DataCenter string `query:"dataCenter"`
	IP         string `query:"ip"`

	env string
}

func (c *Caller) setEnv(env string) { c.env = env }

// stackOf maps Apollo's names to ours. As in Apollo, a cluster replaces the data center, and that the default cluster.
func (c *Caller) stackOf(appID, cluster, namespace string) layers.Stack {
	s := layers.Of(model.Canonical(appID), c.env)
	for _, name := range slices.Compact([]string{model.Canonical(c.DataCenter), model.Canonical(cluster)}) {
		if name != "" && name != defaultCluster {
			s.Clusters = append(s.Clusters, c.env+"."+name)
		}
	}
	if namespace = strings.TrimSuffix(model.Canonical(namespace), ".properties"); namespace != defaultNamespace {
		s.Apps[0], s.Public = s.Apps[0]+"."+namespace, namespace
	}
	return s
}

// caller returns who a request is from. A client's ip names it, unless a header does.
func (c *Caller) caller(call *httpapi.Call) reader.Caller {
	caller := httpreply.CallerOf(call, model.ClientApollo)
	if c.IP != "" && !httpreply.Named(call) {
		caller.Instance, caller.Identified = c.IP, true
	}
	return caller
}

// read returns what a request for a stack asks of the reader.
func (c *Caller) read(call *httpapi.Call, stack layers.Stack) reader.Read {
	return reader.Read{Caller: c.caller(call), Stack: stack}
}
