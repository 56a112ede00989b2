// Package api is the adapter for Sluice's own routes that read configuration.
package api

import (
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader"
	"github.com/sluice/sluice/services/reader/internal/httpreply"
)

// Adapter serves them.
type Adapter struct{ Reader *reader.Service }

// Routes registers them.
func (a Adapter) Routes(api *httpapi.API) {
	op := httpapi.Op
	cached := func(id, route, summary string, body any) huma.Operation {
		return httpapi.SelfLimited(api.Conditional(op(id, route, summary), body, map[string]string{
			"ETag": "For If-None-Match", events.HeaderStale: "true if the answer is from memory, because the database is out of reach",
		}))
	}
	const namespace, resolved = "GET /configs/{app}/{env}", "GET /resolved/{app}/{envs}"
	httpapi.Route(api, op("listNamespaces", "GET /configs", "List namespaces"), a.listNamespaces)
	getNamespace := cached("getNamespace", namespace, "Read a namespace, or wait for a later revision", events.Namespace{})
	httpapi.Route(api, getNamespace, a.getNamespace)
	httpapi.Route(api, httpapi.SelfLimited(op("getItem", "GET "+httpapi.ItemRoute, "Read an item")), a.getItem)
	httpapi.Route(api, op("getHistory", namespace+"/history", "List an item's versions, newest first"), a.history)
	httpapi.Route(api, op("compareEnvs", namespace+"/compare", "Compare two envs or revisions of an app"), a.compare)
	httpapi.Route(api, op("listLayers", namespace+"/layers", "List what an app gets in an env, and from which layer"), a.listLayers)
	httpapi.Route(api, op("search", "GET /search", "Find keys and values across namespaces"), a.search)
	httpapi.Route(api, cached("getResolved", resolved, "Read an app's layers, or wait for a change", events.Resolved{}), a.getResolved)
	getFile := cached("getFile", resolved+"/files/{name...}", "Read a whole file from an app's layers", "")
	getFile.Responses["200"].Content = map[string]*huma.MediaType{"text/plain": {Schema: &huma.Schema{Type: huma.TypeString}}}
	httpapi.Route(api, getFile, a.getFile)
}

// callerOf returns who reads published values, whatever is being rolled out.
func callerOf(call *httpapi.Call) reader.Caller {
	c := httpreply.CallerOf(call, model.ClientAPI)
	c.Identified = false
	return c
}

// track lists a caller in `sluice instances` with what it says that it runs of some layers, if that can be of
// those. Call it only once a grant has been checked.
func (a Adapter) track(q reader.Read, names []model.Name, have *version) {
	if have == nil || (len(have.revisions) != len(names) && !have.none()) {
		return
	}
	running := make([]model.Namespace, len(names))
	for i, name := range names {
		running[i].Name, running[i].Overlay.Held = name, strings.Join(have.rollouts, ",")
		if !have.none() {
			running[i].Revision = have.revisions[i]
		}
	}
	a.Reader.Runs(q, running)
}

// isStarting is true of an instance that runs nothing yet. It is to be listed with what it is now given, since it may not ask again.
func isStarting(call *httpapi.Call, have *version) bool {
	if have == nil {
		return httpreply.Named(call)
	}
	return have.none()
}
