package reader

import (
	"github.com/sluice/sluice/internal/audit"
	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/store"
)

// Config is what the service needs.
type Config struct {
	Store *store.Store
	Audit *audit.Log
}

// Service is the reader.
type Service struct{ Config }

// New returns a service that does nothing until its routes are called.
func New(cfg Config) *Service { return &Service{cfg} }

// routes are the service's HTTP handlers.
type routes struct {
	*Service
	api *httpapi.API
}

// Routes registers the routes that read configuration.
func (s *Service) Routes(api *httpapi.API) {
	r, op := routes{s, api}, httpapi.Op
	const namespace = "GET /configs/{app}/{env}"
	httpapi.Route(api, op("listNamespaces", "GET /configs", "List namespaces"), r.listNamespaces)
	httpapi.Route(api, op("getNamespace", namespace, "Read a namespace, or wait for a later revision"), r.getNamespace)
	httpapi.Route(api, op("getItem", "GET "+httpapi.ItemRoute, "Read an item"), r.getItem)
	httpapi.Route(api, op("getHistory", namespace+"/history", "List an item's versions, newest first"), r.history)
	httpapi.Route(api, op("compareEnvs", namespace+"/compare", "Compare a namespace with another env of its app"), r.compare)
}
