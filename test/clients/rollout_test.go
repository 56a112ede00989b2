//go:build stack

package clients

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

const apolloSecret = "0123456789abcdef0123456789abcdef"

// fleet has, for each running client of billing, a function that returns its pool.size.
type fleet struct {
	mu      sync.Mutex
	clients []func() string
}

func (f *fleet) add(poolSize func() string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.clients = append(f.clients, poolSize)
}

func (f *fleet) count(poolSize string) (n int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, has := range f.clients {
		if has() == poolSize {
			n++
		}
	}
	return n
}

// lastIn returns a function that gives the last number that follows a text in a file.
func lastIn(path, before string) func() string {
	pattern := regexp.MustCompile(regexp.QuoteMeta(before) + `(\d+)`)
	return func() string {
		text, _ := os.ReadFile(path) // it may not exist yet
		if all := pattern.FindAllSubmatch(text, -1); all != nil {
			return string(all[len(all)-1][1])
		}
		return ""
	}
}

// startOthers starts five clients of other systems. They share one machine, so most are told an address of their own.
func (f *fleet) startOthers(t *testing.T, server, nacos string, env []string, topic string) {
	port := stacktest.FreePort(t)
	spring := startJava(t, build(t, "examples/spring"), append(env, "SLUICE_SERVER="+server), "example.Billing",
		fmt.Sprint("--server.port=", port), "--spring.cloud.bus.destination="+topic, "--spring.cloud.config.headers.Sluice-Instance=spring")
	f.add(func() string {
		return strings.Trim(page(fmt.Sprintf("http://127.0.0.1:%d/pool", port)), "pol.size \n")
	})
	f.add(lastIn(startJava(t, build(t, "examples/apollo"), nil, "-Dapp.id=billing", "-Dapollo.cache-dir="+t.TempDir(), "-Dhost.ip=127.0.0.2",
		"-Dapollo.meta="+server+"/apollo/prod", "-Dapollo.access-key.secret="+apolloSecret, "Follow").logPath, "pool.size="))
	f.add(lastIn(startProcess(t, nil, buildGo(t, "agollo"), server+"/apollo/prod", apolloSecret).logPath, "has ["))
	for _, version := range []string{"1.4.8", "2.5.1"} {
		f.add(lastIn(startJava(t, build(t, "test/clients/testdata/nacos", "-Dnacos.version="+version), nil,
			"-Dcom.alibaba.nacos.client.local.ip=127.0.0.3", "Follow", nacos, nodetest.AdminToken).logPath, "pool.size="))
	}
	spring.prints("partitions assigned: [" + topic)
}

// startOwn starts five each of run, render and the Go cache, shared out among some readers.
func (f *fleet) startOwn(t *testing.T, env []string, readers ...*nodetest.Node) {
	binary := cluster.Binary(t)
	for i := range 5 {
		reader, rendered := readers[i%len(readers)], filepath.Join(t.TempDir(), "app.properties")
		env := append([]string{"SLUICE_SERVER=" + reader.URL}, env...)
		run := startProcess(t, env, binary, "run", "billing", "prod", "--restart", "--", "sh", "-c", "echo size=$POOL_SIZE; exec sleep 600")
		f.add(lastIn(run.logPath, "size="))
		startProcess(t, env, binary, "render", "billing", "prod", "--watch", "-o", rendered)
		f.add(lastIn(rendered, "pool.size="))
		cache := client.NewCache(reader.Admin, client.CacheConfig{App: "billing", Env: "base", Layers: i > 1, Instance: fmt.Sprint("go-", i)})
		go cache.Poll(t.Context())
		f.add(func() string { entry, _ := cache.Snapshot().Get("pool.size"); return entry.Value })
	}
}

// startPrometheus scrapes a fleet, which has errors once two of its clients run a pool of 0.
func (f *fleet) startPrometheus(t *testing.T, address string) *process {
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		fmt.Fprintf(w, "pool_errors{app=\"billing\"} %d\n", f.count("0")/2)
	}))
	t.Cleanup(target.Close)
	config := filepath.Join(t.TempDir(), "prometheus.yaml")
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil,
		"scrape_configs: [{job_name: fleet, scrape_interval: 1s, static_configs: [{targets: [%q]}]}]", target.Listener.Addr()), 0o600))
	return startProcess(t, nil, "prometheus", "--config.file", config, "--web.listen-address", address)
}

func TestARolloutReachesEveryKindOfClientAndIsUndoneByItsCheck(t *testing.T) {
	t.Setenv("BILLING_APOLLO_SECRET", apolloSecret)
	brokers, prefix := stacktest.Kafka(t)
	topic, prometheus := prefix+"springCloudBus", fmt.Sprint("127.0.0.1:", stacktest.FreePort(t))
	same := []nodetest.Option{nodetest.OnStack(t), func(s *settings.Settings) {
		s.SpringBus.Topic = topic
		s.Rollouts = settings.Rollouts{Prometheus: "http://" + prometheus, Checks: []settings.Check{
			{Name: "errors", Env: "prod", Query: `pool_errors{app="$app"} > 0`}, {Name: "elsewhere", App: "shop", Query: "vector(1)"},
		}}
		s.Principals = []auth.Principal{{
			Name: "apollo", ApolloSecrets: []string{"env:BILLING_APOLLO_SECRET"},
			Grants: []auth.Grant{{App: "*", Env: "*", Allow: []auth.Action{auth.Read}}},
		}}
	}}
	nacos, ports := onNacosPorts(t)
	writer := nodetest.Start(t, same...)
	first, second := nodetest.StartOnly(t, []string{node.Reader}, append(same, ports)...), nodetest.StartOnly(t, []string{node.Reader}, same...)
	writer.Import(header+"billing,base,pool.size,10\nbilling,prod,greeting,hello\n", events.ImportOptions{})
	f, env := &fleet{}, []string{"SLUICE_TOKEN=" + nodetest.AdminToken, "SLUICE_KAFKA_BROKERS=" + brokers[0]}
	f.startOthers(t, second.URL, nacos, env, topic)
	f.startOwn(t, env[:1], first, second)
	wait.Until(t, "all have started", func() bool { return f.count("10") == 20 })

	roll := func(size string, release events.Release) (imp *events.Import, now func() *events.Import) {
		imp = writer.Import(header+"billing,base,pool.size,"+size+"\n", events.ImportOptions{Release: release})
		require.Equal(t, events.Rolling, imp.Status, imp.ErrorMessage)
		return imp, func() *events.Import {
			latest, err := writer.Admin.GetImport(t.Context(), imp.ID, 0)
			require.NoError(t, err)
			return latest
		}
	}
	inSteps := events.Release{Rollout: "10%,50%", Bake: "2s"}
	_, now := roll("20", inSteps)
	wait.Until(t, "it pauses, since Prometheus is down", func() bool { return now().Rollout.PausedCode == "check_unknown" })
	wait.Until(t, "two have it", func() bool { return now().Rollout.PickedUp == 2 })
	assert.Never(t, func() bool { return now().Rollout.Step > 1 }, 8*time.Second, 100*time.Millisecond)

	f.startPrometheus(t, prometheus)
	reached := map[int]int{}
	wait.Until(t, "the good change is published", func() bool {
		count, imp := f.count("20"), now()
		if imp.Status == events.Rolling {
			reached[imp.Rollout.Step] = max(reached[imp.Rollout.Step], count)
		}
		return imp.Status == events.Success && count == 20
	})
	assert.Equal(t, map[int]int{1: 2, 2: 10}, reached)

	returnsRows := func(query string) bool {
		return strings.Contains(page("http://"+prometheus+"/api/v1/query?query="+url.QueryEscape(query)), `"value"`)
	}
	wait.Until(t, "Prometheus scrapes the fleet", func() bool { return returnsRows("pool_errors") })
	inSteps.Bake = "10m"
	_, now = roll("0", inSteps)
	most := 0
	wait.Until(t, "the check fails", func() bool { most = max(most, f.count("0")); return returnsRows("pool_errors > 0") })
	failedAt := time.Now()
	wait.Until(t, "the bad change is undone", func() bool { return f.count("20") == 20 })
	t.Log("from the check's failing until all were restored:", time.Since(failedAt))
	assert.Equal(t, 2, most)
	assert.Contains(t, now().ErrorMessage, "the check errors failed for billing/prod at 20")

	// Those two were chosen by chance, so now every kind gets a change and loses it again.
	wait.Until(t, "the check passes again", func() bool { return !returnsRows("pool_errors > 0") })
	imp, now := roll("30", events.Release{Rollout: "99%"})
	wait.Until(t, "all have picked it up", func() bool { return f.count("30") == 20 && now().Rollout.PickedUp == 20 })
	_, err := writer.Admin.Cancel(t.Context(), imp.ID)
	require.NoError(t, err)
	wait.Until(t, "all are restored", func() bool { return f.count("20") == 20 })
}
