//go:build stack

package ops

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

type prometheus struct {
	t   *testing.T
	url string
}

// startPrometheus scrapes the processes under the alert rules as they are shipped.
func startPrometheus(t *testing.T, processes map[string]*cluster.Process) prometheus {
	var targets []string
	for _, p := range processes {
		targets = append(targets, strings.TrimPrefix(p.URL, "http://"))
	}
	dir, address := t.TempDir(), fmt.Sprint("127.0.0.1:", stacktest.FreePort(t))
	config := fmt.Sprintf(`global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [%q]
scrape_configs: [{job_name: sluice, static_configs: [{targets: ["%s"]}]}]
`, filepath.Join(cluster.Root(), "deploy/monitoring/alerts.yaml"), strings.Join(targets, `", "`))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "config.yaml"), []byte(config), 0o600))
	background(t, tool(t, "prometheus", "--config.file", filepath.Join(dir, "config.yaml"), "--storage.tsdb.path", dir, "--web.listen-address", address))
	p := prometheus{t, "http://" + address}
	wait.Until(t, "Prometheus", func() bool { status, _ := get(p.url + "/-/ready"); return status == http.StatusOK })
	return p
}

// has reports whether a query, which must be valid, finds any series.
func (p prometheus) has(query string) bool {
	p.t.Helper()
	status, body := get(p.url + "/api/v1/query?query=" + url.QueryEscape(query))
	require.Equal(p.t, http.StatusOK, status, "%s: %s", query, body)
	var reply struct{ Data struct{ Result []any } }
	require.NoError(p.t, json.Unmarshal([]byte(body), &reply))
	return len(reply.Data.Result) > 0
}

func (p prometheus) await(query string) {
	p.t.Helper()
	wait.Until(p.t, query, func() bool { return p.has(query) })
}

func dashboardQueries(t *testing.T) (queries []string) {
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	require.NoError(t, json.Unmarshal([]byte(read(t, "deploy/monitoring/dashboard.json")), &dashboard))
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, strings.NewReplacer("$namespace", ".*", "$__rate_interval", "1m").Replace(target.Expr))
		}
	}
	require.NotEmpty(t, queries)
	return queries
}

var (
	metricName = regexp.MustCompile(`\b(?:sluice|process|go)_[a-z_]*[a-z]\b`)
	family     = regexp.MustCompile(`(?m)^# TYPE (sluice_\w+)`)
)

func TestPrometheusWatchesARunningStack(t *testing.T) {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(receiver.Close)
	c := newCluster(t, "SLUICE_CALLBACK_ALLOWED_PREFIXES="+receiver.URL, "SLUICE_CALLBACK_SECRET=whsec_"+strings.Repeat("A", 44))
	processes := map[string]*cluster.Process{}
	for _, service := range node.Services {
		processes[service] = c.Start(service)
	}
	prom, api := startPrometheus(t, processes), processes[node.Ingest].Admin
	file := upload(10, "1")
	file.Options.CallbackURL = receiver.URL
	mustImport(t, api, file)
	_, err := processes[node.Exporter].Admin.Export(t.Context(), itemsReport, io.Discard)
	require.NoError(t, err)
	prom.await(`count(sluice_database_up == 1) == 4`)
	prom.await(`sum(sluice_import_rows_total{outcome="added"}) == 10`)
	prom.await(`sum(sluice_callbacks_total{outcome="delivered"}) == 1`)
	prom.await(`sum(sluice_exports_total{outcome="success"}) == 1`)
	prom.await(`sum(sluice_commit_to_event_seconds_count) == 1`)
	prom.await(`count(count_over_time(sluice_http_request_seconds_count{route="createImport"}[1m]) > 2) > 0`)

	manual, queries := read(t, "docs/operations.md"), dashboardQueries(t)
	for _, r := range alertRules(t) {
		queries = append(queries, r.Expr)
	}
	for _, query := range queries {
		prom.has(query)
		for _, name := range metricName.FindAllString(query, -1) {
			assert.True(t, prom.has(name), "no service exposes %s", name)
		}
	}
	exposed := map[string]bool{}
	for _, p := range processes {
		_, text := get(p.URL + "/metrics")
		lint := tool(t, "promtool", "check", "metrics")
		lint.Stdin = strings.NewReader(text)
		require.Empty(t, output(t, lint))
		for _, match := range family.FindAllStringSubmatch(text, -1) {
			exposed[match[1]] = true
		}
	}
	for name := range exposed {
		assert.True(t, strings.Contains(manual, "`"+name+"`") || strings.HasPrefix(name, "sluice_go_sql_"), "docs/operations.md lacks %s", name)
	}
	for _, name := range metricName.FindAllString(manual+read(t, "docs/runbook.md"), -1) {
		assert.True(t, exposed[name] || !strings.HasPrefix(name, "sluice_"), "the docs name %s, which no service exposes", name)
	}

	const stalled = `ALERTS{alertname="SluiceOutboxStalled", alertstate="firing"}`
	require.False(t, prom.has(`ALERTS{alertstate="firing"}`), "a healthy stack raised an alert")
	require.Zero(t, processes[node.Notifier].Stop())
	mustImport(t, api, upload(10, "2"))
	// The rule allows a minute, and the test skips most of it.
	execute(t, openMySQL(t, c.DSN), "UPDATE outbox SET created_at = created_at - 58000")
	prom.await(stalled)
	prom.await(`max(sluice_outbox_depth) == 2`)
	prom.await(`ALERTS{alertname="SluiceServiceDown", component="notifier"}`)
	processes[node.Notifier].Launch()
	prom.await("absent(" + stalled + ")")
}
