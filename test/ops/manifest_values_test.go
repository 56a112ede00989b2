//go:build stack

package ops

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func mebibytes(t *testing.T, quantity string) int {
	t.Helper()
	unit := 1
	if strings.Contains(quantity, "Gi") {
		unit = 1024
	}
	n, err := strconv.Atoi(strings.TrimRight(quantity, "MGiB"))
	require.NoError(t, err, "%q is not in MiB or GiB", quantity)
	return n * unit
}

// GOMEMLIMIT is soft, and covers only Go's own memory. At the container's limit, the kernel kills before it has any effect.
func TestGoIsToldOfLessMemoryThanItsContainerHas(t *testing.T) {
	objects := render(t, "deploy/k8s")
	for _, service := range deployed {
		container := objects["Deployment/sluice-"+service].Spec.Template.Spec.Containers[0]
		env := map[string]string{}
		for _, variable := range container.Env {
			env[variable.Name] = variable.Value
		}
		require.True(t, strings.HasSuffix(env["GOMEMLIMIT"], "iB"), "%s has no GOMEMLIMIT of its own that Go can read", service)
		assert.LessOrEqual(t, mebibytes(t, env["GOMEMLIMIT"]), mebibytes(t, container.Resources.Limits.Memory)*8/10, service)
	}
}

// TestEachServiceStartsAsItsManifestSays follows the Ingress's paths to running services.
func TestTheGatewayRouteHasTheIngressesPaths(t *testing.T) {
	type target struct {
		service string
		prefix  bool
	}
	want, got := map[string]target{}, map[string]target{}
	for _, path := range render(t, "deploy/k8s")["Ingress/sluice"].Spec.Rules[0].HTTP.Paths {
		want[path.Path] = target{path.Backend.Service.Name, path.PathType == "Prefix"}
	}
	// Only the route can send the reads of this path one way and its writes another.
	want["/api/v1/configs"] = target{"sluice-reader", true}
	example := render(t, "deploy/example")
	for _, rule := range example["HTTPRoute/sluice"].Spec.Rules {
		require.NotEmpty(t, rule.Matches, "a rule without a match would expose /metrics")
		backend := rule.BackendRefs[0]
		assert.Equal(t, example["Service/"+backend.Name].Spec.Ports[0].Port, backend.Port)
		for _, match := range rule.Matches {
			// Nacos's clients log in and listen with POST.
			assert.Equal(t, backend.Name == "sluice-reader" && match.Path.Value != "/nacos", match.Method == "GET", match.Path.Value)
			got[match.Path.Value] = target{backend.Name, match.Path.Type == "PathPrefix"}
		}
	}
	assert.Equal(t, want, got)
	assert.NotContains(t, example, "Ingress/sluice")
}
