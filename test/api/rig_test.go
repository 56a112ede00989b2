package api

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	header = "app,env,key,value\n"
	erp    = "urn:example:erp"
)

type options = events.ImportOptions

// Each principal's token is its name.
func principals(s *settings.Settings) {
	grant := func(app, env string, allow ...auth.Action) auth.Grant {
		return auth.Grant{App: app, Env: env, Allow: allow}
	}
	s.Principals = []auth.Principal{
		{Name: "erp", Sources: []string{erp}, Grants: []auth.Grant{grant("billing", "*", auth.Write)}, Exports: []auth.ExportGrant{{Report: "*"}}},
		{Name: "writer", Grants: []auth.Grant{grant("shop", "*", auth.Write)}},
		{Name: "reader", Grants: []auth.Grant{grant("shop", "prod", auth.Read)}},
		{Name: "stranger", Grants: []auth.Grant{grant("other", "*", auth.Write, auth.Reveal)}, Exports: []auth.ExportGrant{{Report: "CONFIG_CHANGES"}}},
	}
	for i, p := range s.Principals {
		s.Principals[i].Tokens = []string{auth.Hash(p.Name)}
	}
}

type rig struct {
	*nodetest.Node
	t   *testing.T
	ctx context.Context
	// settle takes the result of starting an import, and waits for the import.
	settle func(*events.Import, error) *events.Import
}

func start(t *testing.T, more ...nodetest.Option) *rig {
	t.Parallel()
	return startOn(t, append([]nodetest.Option{backend(t)}, more...)...)
}

func startOn(t *testing.T, all ...nodetest.Option) *rig {
	n := nodetest.Start(t, append([]nodetest.Option{principals}, all...)...)
	return &rig{n, t, t.Context(), nodetest.Settle(t, n.Admin)}
}

// must returns a function that unwraps a result.
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

func upload(csv string, o options) client.Upload {
	return client.Upload{Name: "test.csv", Content: strings.NewReader(csv), Options: o}
}

func manyRows(app string, n int, value string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "%s,prod,key.%06d,%s\n", app, i, value)
	}
	return text.String()
}

// values returns a namespace with its secrets revealed, or nil if it has no revision.
func (r *rig) values(app, env string) map[string]string {
	ns, err := r.Admin.Namespace(r.ctx, app, env, client.Read{Reveal: true})
	if client.Code(err) == events.CodeNotFound {
		return nil
	}
	require.NoError(r.t, err)
	values := map[string]string{}
	for _, item := range ns.Items {
		values[item.Key] = *item.Value
	}
	return values
}

func (r *rig) set(app, env, key, value string) *events.Item {
	r.t.Helper()
	return must(r.Admin.Set(r.ctx, app, env, key, events.Edit{Value: value}, client.AnyVersion))(r.t)
}

// raw sends a request, such as "GET /imports", as it is written. headers are pairs.
func (r *rig) raw(token, route, body string, headers ...string) (int, string) {
	r.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request := must(http.NewRequestWithContext(r.ctx, method, r.URL+"/api/v1"+path, strings.NewReader(body)))(r.t)
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(r.t, err)
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body))(r.t))
}

// get returns a page that needs no token.
func (r *rig) get(path string) string {
	response, err := http.Get(r.URL + path)
	require.NoError(r.t, err)
	defer response.Body.Close()
	return string(must(io.ReadAll(response.Body))(r.t))
}

// routes lists the API's routes, such as "GET /imports".
func (r *rig) routes() (routes []string) {
	var document struct{ Paths map[string]map[string]any }
	require.NoError(r.t, json.Unmarshal([]byte(r.get("/openapi.json")), &document))
	for path, methods := range document.Paths {
		for method := range methods {
			routes = append(routes, strings.ToUpper(method)+" "+strings.TrimPrefix(path, "/api/v1"))
		}
	}
	return routes
}

func (r *rig) publish(topic, key, body string, metadata message.Metadata) {
	m := message.NewMessageWithContext(r.ctx, "", []byte(body))
	for name, value := range metadata {
		m.Metadata[name] = value
	}
	m.Metadata[bus.KeyHeader] = key
	// An in-memory bus drops what is sent before the services have subscribed.
	wait.Until(r.t, "the bus is up", func() bool { return r.Bus.Ping(r.ctx) == nil })
	require.NoError(r.t, r.Bus.Publish(topic, m))
}

func (r *rig) request(source, id, data string) {
	r.publish(bus.ImportRequested, source,
		fmt.Sprintf(`{"specversion":"1.0","type":"sluice.import-requested.v1","source":%q,"id":%q,"data":%s}`, source, id, data), nil)
}

// tail collects a topic's events, and checks each against its schema.
type tail[T any] struct {
	*rig
	mu   sync.Mutex
	seen []event[T]
}

type event[T any] struct {
	events.Envelope
	data T
	body string
}

func follow[T any](r *rig, topic string) *tail[T] {
	tail, schema := &tail[T]{rig: r}, schemaOf(r.t, topic)
	subscriber := r.Bus.Subscriber("test-" + topic)
	messages := must(subscriber.Subscribe(r.ctx, topic))(r.t)
	var reading sync.WaitGroup
	r.t.Cleanup(func() { _ = subscriber.Close(); reading.Wait() })
	reading.Go(func() {
		for m := range messages {
			e := event[T]{body: string(m.Payload)}
			assert.NoError(r.t, validate(schema, m.Payload), e.body)
			assert.NoError(r.t, json.Unmarshal(m.Payload, &e.Envelope))
			assert.NoError(r.t, json.Unmarshal(e.Data, &e.data))
			tail.mu.Lock()
			tail.seen = append(tail.seen, e)
			tail.mu.Unlock()
			m.Ack()
		}
	})
	return tail
}

// await returns every event so far, once there are at least n.
func (t *tail[T]) await(n int) (seen []event[T]) {
	t.t.Helper()
	wait.Until(t.t, fmt.Sprint(n, " events have come"), func() bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		seen = t.seen
		return len(seen) >= n
	})
	return seen
}

func codes(imp *events.Import) (all []string) {
	for _, e := range imp.Errors {
		all = append(all, fmt.Sprint(e.Row, " ", e.Code))
	}
	return all
}
