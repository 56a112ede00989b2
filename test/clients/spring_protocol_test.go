package clients

import (
	"encoding/base64"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

const v2 = "application/vnd.spring-cloud.config-server.v2+json"

func basic(token string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte("user:"+token))
}

// get takes further headers as names and values in turn.
func get(t *testing.T, node *nodetest.Node, path, authorization string, more ...string) answer {
	t.Helper()
	header := http.Header{"Authorization": {authorization}}
	for i := 0; i < len(more); i += 2 {
		header.Set(more[i], more[i+1])
	}
	got, err := fetch(node.URL+path, header)
	require.NoError(t, err)
	return got
}

func TestEachFormIsServed(t *testing.T) {
	node := startNode(t)
	for _, c := range []struct{ path, accept, contentType, holds string }{
		{"billing/prod", "application/json", "application/json", `"source":{"t.password":"hunter2","t.size":"2"}`},
		{"billing/prod", v2, v2, `"t.size":{"value":"2","origin":"billing/prod"}`},
		{"Billing/prod%2Ceu/main", v2, v2, `{"name":"Billing","profiles":["prod,eu"],"label":"main",`},
		{"billing-prod.properties", "*/*", "text/plain; charset=utf-8", "t.password=hunter2\nt.size=2\n"},
		{"billing-prod.yml", "*/*", "application/yaml", "t:\n  password: \"hunter2\"\n  size: \"2\"\n"},
		{"main/billing-prod.yaml?resolvePlaceholders=false", "*/*", "application/yaml", "size: \"2\"\n"},
		{"billing-prod.json", "*/*", "application/json; charset=utf-8", `"password": "hunter2",`},
	} {
		for _, authorization := range []string{basic("full"), "Bearer full"} {
			got := get(t, node, "/spring/"+c.path, authorization, "Accept", c.accept)
			require.Equal(t, http.StatusOK, got.status, "%s: %s", c.path, got.body)
			require.Equal(t, c.contentType, got.header.Get("Content-Type"), c.path)
			require.Contains(t, got.body, c.holds, c.path)
		}
	}
	node.Import(header+"billing,prod,t.size,3\n", events.ImportOptions{})
	require.Contains(t, get(t, node, "/spring/billing/prod", basic("full")).body, `"t.size":"3"`)
}

func TestRefusalsNameTheirCause(t *testing.T) {
	node := startNode(t)
	require.Equal(t, http.StatusOK, get(t, node, "/spring/billing/prod", basic("full"), "Accept", v2).status) // so it is in memory
	for _, c := range []struct {
		token, path string
		status      int
		holds       string
	}{
		{"wrong", "billing/prod", 401, "spring.cloud.config.password"},
		{"own-only", "billing/prod", 403, "no read grant on application/base"},
		{"own-only", "billing/default", 403, "no read grant on application/base"},
		{"no-reveal", "billing/prod", 403, "no reveal grant on billing/prod"},
		{"no-reveal", "billing-prod.yml", 403, "no reveal grant on billing/prod"},
		{"shared-only", "billing/default", 403, "no read grant on billing/default"},
		{"full", "absent,billing/prod", 403, "no read grant on absent/prod"},
		{"full", "billing/test", 403, "no read grant on billing/test"},
		{"full", "billing/prod/v2", 404, "spring.cloud.config.label"},
		{"full", "billing/prod/main/logback.xml", 404, "have no file"},
		{"full", "billing", 400, "APP/PROFILES"},
		{"full", "", 400, "path"},
		{"full", "billing-prod.yml?resolvePlaceholders=true", 400, "as they are stored"},
	} {
		got := get(t, node, "/spring/"+c.path, basic(c.token), "Accept", v2)
		require.Equal(t, c.status, got.status, "%v: %s", c, got.body)
		require.Contains(t, got.body, c.holds, c)
		require.NotContains(t, got.body, "hunter2", c)
	}
}

func TestOnlySpringsRoutesTakeBasic(t *testing.T) {
	node := startNode(t)
	require.Contains(t, get(t, node, "/spring/billing/prod", "").header.Get("WWW-Authenticate"), "Basic realm=")
	refused := get(t, node, "/api/v1/resolved/billing/prod", basic("full"))
	require.Equal(t, http.StatusUnauthorized, refused.status)
	require.Equal(t, "Bearer", refused.header.Get("WWW-Authenticate"))
}

func TestTheClientsFirstRequestNeedsNoGrantOfItsOwn(t *testing.T) {
	node := startNode(t)
	got := get(t, node, "/spring/billing/default", basic("full"))
	require.Equal(t, http.StatusOK, got.status, got.body)

	node.Import(header+"billing,default,t.size,5\n", events.ImportOptions{Force: true})
	require.Contains(t, get(t, node, "/spring/billing/default", basic("full")).body, "no read grant on billing/default")
}

func TestAnAppWithNoLayersHasAnEnvironmentButNoFile(t *testing.T) {
	node := nodetest.Start(t)
	require.Contains(t, get(t, node, "/spring/billing/prod", basic(nodetest.AdminToken)).body, `"propertySources":[]`)
	require.Equal(t, http.StatusNotFound, get(t, node, "/spring/billing-prod.yml", basic(nodetest.AdminToken)).status)
}

func TestACallerIsAuditedAndListed(t *testing.T) {
	node := startNode(t)
	get(t, node, "/spring/billing/prod", basic("no-reveal"), events.HeaderInstance, "refused")
	get(t, node, "/spring/billing-prod.yml", basic("full"))
	get(t, node, "/spring/Billing/prod", basic("full"), events.HeaderInstance, "pod-1")

	reveals, err := node.Admin.Audit(t.Context(), client.AuditQuery{Action: "reveal"})
	require.NoError(t, err)
	require.NotEmpty(t, reveals.Items)
	for _, record := range reveals.Items {
		require.Equal(t, []string{"full", "billing", "prod"}, []string{record.Principal, record.App, record.Env})
	}

	var listed []events.NamespaceInstance
	wait.Until(t, "the instance is listed", func() bool {
		found, err := node.Admin.Instances(t.Context(), "billing", "prod", client.InstanceQuery{})
		if err == nil {
			listed = found.Items
		}
		return len(listed) > 0
	})
	require.Len(t, listed, 1)
	require.Equal(t, events.Instance{Name: "pod-1", Principal: "full", Client: "spring", App: "billing", Envs: []string{"prod"}},
		listed[0].Instance)
	require.EqualValues(t, 1, listed[0].Revision)
}
