package nacos

import (
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/sluice/sluice/internal/httpapi"
	"github.com/sluice/sluice/internal/layers"
	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/reader"
	"github.com/sluice/sluice/services/reader/nacos/payload"
)

// Adapter serves Nacos's protocols.
type Adapter struct {
	reader *reader.Service
	api    *httpapi.API
	// verdicts spare a listener the database while nothing changes.
	verdicts *lru.Cache[verdictKey, verdict]
	answers  *lru.Cache[answerKey, payload.Encoded]
	// turns holds a token for each request of gRPC that is being worked on.
	turns chan struct{}

	// mu guards the sessions and the topics, and all that is in them.
	mu       sync.Mutex
	sessions map[connection]*session
	topics   map[topicKey]*topic
}

// maxTurns keeps a fleet that fetches at once from having all its answers in memory, and from starving the database's.
const maxTurns = 128

// New returns an adapter that serves nothing until Routes or Serve.
func New(service *reader.Service, api *httpapi.API) *Adapter {
	a := &Adapter{
		reader: service, api: api, turns: make(chan struct{}, maxTurns), sessions: map[connection]*session{}, topics: map[topicKey]*topic{},
	}
	// Each fails only for a size below 1.
	a.verdicts, _ = lru.New[verdictKey, verdict](maxVerdicts)
	a.answers, _ = lru.New[answerKey, payload.Encoded](maxAnswers)
	return a
}

// config is a data id, as a client writes it.
type config struct {
	DataID string `json:"dataId"`
	Group  string `json:"group"`
	Tenant string `json:"tenant"`
}

// maxNameBytes is twice what Nacos allows a data id, a group and a namespace id together.
const maxNameBytes = 1024

func (c config) check() error {
	if c.DataID == "" || len(c.DataID)+len(c.Group)+len(c.Tenant) > maxNameBytes {
		return model.RefuseField("dataId", "bad_data_id", "must be given and, with the group and the namespace, have at most 1,024 bytes")
	}
	return nil
}

func (c config) id() layers.DataID { return layers.DataIDOf(c.Tenant, c.Group, c.DataID) }

var (
	errReadOnly = model.Refuse(events.CodeForbidden, "nacos_read_only",
		"Sluice takes no changes through Nacos's protocol; use `sluice set`, `sluice import` or its API")
	errNotServed = model.Refuse(events.CodeForbidden, "nacos_not_served",
		"Sluice serves only Nacos's login, get and listen; keep service discovery on Nacos, with spring.cloud.nacos.discovery.server-addr")
)
