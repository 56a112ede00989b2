//go:build stack

package clients

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/model"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/stacktest"
)

// seen is what testdata/client reports of one application.
type seen struct {
	Properties    map[string]string
	Hosts, Routes []string
	Failure       string
}

// probe starts an application for each list of arguments, all in one JVM.
func probe(t *testing.T, classpath string, applications [][]string) (results []seen) {
	t.Helper()
	in, out := filepath.Join(t.TempDir(), "in.json"), filepath.Join(t.TempDir(), "out.json")
	text, err := json.Marshal(applications)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(in, text, 0o600))
	startJava(t, classpath, []string{"SPRING_MAIN_BANNERMODE=off", "LOGGING_LEVEL_ROOT=warn"}, "Probe", in, out).finish()
	text, err = os.ReadFile(out)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &results))
	require.Len(t, results, len(applications))
	return results
}

// startConfigServer serves a folder with Spring's own server, and returns its URL.
func startConfigServer(t *testing.T, dir string) string {
	port := stacktest.FreePort(t)
	server := startJava(t, build(t, "test/clients/testdata/server"), nil, "org.springframework.cloud.config.server.ConfigServerApplication",
		"--spring.profiles.active=native", "--spring.cloud.config.server.native.search-locations=file:"+dir+"/",
		"--spring.cloud.config.enabled=false", "--server.address=127.0.0.1", fmt.Sprint("--server.port=", port))
	url := fmt.Sprint("http://127.0.0.1:", port)
	server.await("the Config Server answers", func() bool { return page(url+"/any/default") != "" })
	return url
}

func connect(url, token string, more ...string) []string {
	return append([]string{
		"--spring.config.import=configserver:" + url, "--spring.cloud.config.uri=" + url, "--spring.cloud.config.password=" + token,
	}, more...)
}

func TestTheClientSeesWhatTheConfigServerWouldGiveIt(t *testing.T) {
	t.Parallel()
	const cases = 60
	g, seed := newGenerator(t, 0)
	apps := []string{"billing", "shop", "order-service", "a.b", "bank", "mail"}
	layers := g.layers(append([]string{model.SharedApp}, apps...)...)

	node := nodetest.Start(t, nodetest.OnStack(t))
	require.Equal(t, events.Success, node.Import(asCSV(t, layers), events.ImportOptions{}).Status)
	configServer := startConfigServer(t, asFiles(t, layers))

	var applications [][]string
	for range cases {
		arguments := []string{
			"--spring.application.name=" + g.some(append(apps, "unknown"), 1, 2),
			"--spring.profiles.active=" + g.some(append(envs, "unknown"), 0, 3),
			"--spring.cloud.config.label=" + g.some([]string{"main"}, 0, 1),
		}
		if g.IntN(3) == 0 {
			arguments = append(arguments, "--spring.cloud.config.media-type=application/json")
		}
		// The application has files of its own too. Where the server's sources rank among them depends on their names.
		own := g.layers(model.SharedApp)
		inFile := g.IntN(2) == 0
		for _, url := range []string{configServer, node.URL + "/spring"} {
			applications = append(applications, slices.Concat(arguments, ownFiles(t, own, url, inFile)))
		}
	}
	results := probe(t, build(t, "test/clients/testdata/client"), applications)
	for i := 0; i < len(results); i += 2 {
		want, got := results[i], results[i+1]
		require.Empty(t, want.Failure, "seed %d: %s", seed, applications[i])
		require.NotEmpty(t, want.Properties, "seed %d: %s", seed, applications[i])
		require.Equal(t, want, got, "seed %d: %s", seed, applications[i+1])
	}
}

// ownFiles returns the arguments that give an application its own files and connect it, with the import
// either in its application.properties or on its command line.
func ownFiles(t *testing.T, own map[model.Name]layer, url string, inFile bool) []string {
	arguments := connect(url, nodetest.AdminToken)
	if inFile {
		base := model.Name{App: model.SharedApp, Env: model.BaseEnv}
		withImport := layer{"spring.config.import": "configserver:" + url}
		maps.Copy(withImport, own[base])
		own = maps.Clone(own)
		own[base] = withImport
		arguments = arguments[1:]
	}
	return append(arguments, "--spring.config.location=file:"+asFiles(t, own)+"/")
}

func TestTheClientSaysWhyItWasRefused(t *testing.T) {
	t.Parallel()
	node := startNode(t)
	start := func(token string, more ...string) []string {
		return connect(node.URL+"/spring", token, append(more, "--spring.application.name=billing", "--spring.profiles.active=prod")...)
	}
	results := probe(t, build(t, "test/clients/testdata/client"), [][]string{
		start("wrong"),
		start("own-only"),
		start("no-reveal"),
		start("full", "--spring.cloud.config.label=v2"),
		start("full", "--spring.cloud.config.label=v2,main"),
	})
	require.Contains(t, results[0].Failure, "401")
	require.Contains(t, results[1].Failure, "no read grant on application/base")
	require.Contains(t, results[2].Failure, "no reveal grant on billing/prod")
	require.Contains(t, results[3].Failure, "None of labels [v2] found")
	require.Equal(t, seen{Properties: map[string]string{"t.size": "2", "t.password": "hunter2"}, Hosts: []string{}}, results[4])
}
