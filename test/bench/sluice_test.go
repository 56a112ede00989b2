//go:build bench

package bench

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/bus"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/wait"
)

// sluice is the four services as separate processes, and a consumer of their events.
type sluice struct {
	t        *testing.T
	cluster  *cluster.Cluster
	services map[string]*cluster.Process
	api      *client.Client
	db       *sql.DB
	kafka    *bus.Kafka

	mu sync.Mutex
	// arrivals has, by import id, when each of its config-changed events came.
	arrivals map[string][]time.Time
	// delays are from each event's commit to its arrival, in milliseconds.
	delays []float64
}

const otherToken = "another-principal"

// plainQuery is a scan, which both a registered report and MySQL's own client are given.
const plainQuery = "SELECT app, env, k AS `key`, value, description FROM plain"

func startSluice(t *testing.T) *sluice { return startBinary(t, cluster.Binary(t)) }

func startBinary(t *testing.T, binary string) *sluice {
	reports := filepath.Join(t.TempDir(), "reports.yaml")
	require.NoError(t, os.WriteFile(reports, fmt.Appendf(nil, `{sources: {own: {mysqlDsnEnv: SLUICE_MYSQL_DSN}}, reports: [{code: PLAIN, source: own, query: %q,
  fields: [{name: app}, {name: env}, {name: key}, {name: value}, {name: description}]}]}`, plainQuery), 0o600))
	c := cluster.New(t, "SLUICE_REPORTS="+reports)
	c.Binary = binary
	db := openDurable(t, c.DSN)
	run(t, db, plainTable)
	c.Configure("principals: [{name: erp, sources: [erp0, erp1, erp2, erp3, erp4, erp5, erp6, erp7, erp8, erp9], tokens: ['" + auth.Hash(otherToken) + "'], grants: [{app: '*', env: '*', allow: [write]}]}]")
	s := &sluice{t: t, cluster: c, services: map[string]*cluster.Process{}, arrivals: map[string][]time.Time{}}
	for _, name := range []string{"ingest", "applier", "notifier", "exporter"} {
		s.services[name] = c.Start(name)
	}
	s.api, s.db = s.services["ingest"].Admin, db
	var err error
	s.kafka, err = bus.NewKafka(bus.KafkaConfig{Brokers: c.Brokers, TopicPrefix: c.Prefix}, slog.New(slog.DiscardHandler), nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.kafka.Close() })
	messages, err := s.kafka.Subscriber("bench").Subscribe(t.Context(), bus.ConfigChanged)
	require.NoError(t, err)
	go func() {
		for m := range messages {
			var e struct {
				Time time.Time
				Data struct{ ImportID string }
			}
			now := time.Now()
			assert.NoError(t, json.Unmarshal(m.Payload, &e))
			s.mu.Lock()
			s.arrivals[e.Data.ImportID] = append(s.arrivals[e.Data.ImportID], now)
			s.delays = append(s.delays, now.Sub(e.Time).Seconds()*1000)
			s.mu.Unlock()
			m.Ack()
		}
	}()
	s.load(table{app: "warm-up", rows: 2 * perNamespace}.csv(t), 2*perNamespace, 2)
	return s
}

// load is the time from the start of an upload until the consumer has the last of its
// events or, if it changes nothing, until the API says that it has settled.
func (s *sluice) load(path string, changes, namespaces int) time.Duration {
	return s.loadAs(s.api, path, changes, namespaces)
}

func (s *sluice) loadAs(api *client.Client, path string, changes, namespaces int) time.Duration {
	start := time.Now()
	imp := upload(s.t, api, path, changes)
	if namespaces == 0 {
		return time.Since(start)
	}
	return s.lastEvent(imp.ID, namespaces).Sub(start)
}

func (s *sluice) lastEvent(id string, of int) time.Time {
	var arrivals []time.Time
	require.True(s.t, wait.Within(5*time.Minute, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		arrivals = s.arrivals[id]
		return len(arrivals) >= of
	}), "events are missing")
	return arrivals[of-1]
}

func upload(t *testing.T, api *client.Client, path string, changes int) *events.Import {
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	imp, err := api.Import(t.Context(), client.Upload{Content: file})
	require.NoError(t, err)
	imp, err = api.Await(t.Context(), imp.ID, nil)
	require.NoError(t, err)
	require.Equal(t, events.Success, imp.Status, imp.ErrorMessage)
	require.Equal(t, changes, imp.Counts.Changed())
	return imp
}

func number(t *testing.T, text []byte, pattern string) float64 {
	found := regexp.MustCompile(pattern).FindSubmatch(text)
	require.NotNil(t, found, pattern)
	n, err := strconv.ParseFloat(string(found[1]), 64)
	require.NoError(t, err)
	return n
}

func (s *sluice) metrics(service string) []byte {
	response, err := http.Get(s.services[service].URL + "/metrics")
	require.NoError(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return text
}

// stageP99 is the bound, in milliseconds, of the bucket that holds the 99th percentile of batch transactions.
func (s *sluice) stageP99() float64 {
	text := s.metrics("applier")
	total := number(s.t, text, `sluice_write_transaction_seconds_count\{op="stage"\} (\S+)`)
	for _, line := range regexp.MustCompile(`sluice_write_transaction_seconds_bucket\{op="stage".*`).FindAll(text, -1) {
		if number(s.t, line, `\} (\S+)`) >= 0.99*total {
			return 1000 * number(s.t, line, `le="(.*)"`)
		}
	}
	s.t.Fatal("the histogram has no buckets")
	return 0
}

func proc(t *testing.T, p *cluster.Process, file string) []byte {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.Pid(), file))
	require.NoError(t, err, "the benchmarks need Linux")
	return text
}

func peakMB(t *testing.T, p *cluster.Process) float64 {
	return number(t, proc(t, p, "status"), `VmHWM:\s+(\d+)`) * 1024 / 1e6
}

func cpuSeconds(t *testing.T, p *cluster.Process) float64 {
	stat := proc(t, p, "stat")
	return (number(t, stat, `\) (?:\S+ ){11}(\d+)`) + number(t, stat, `\) (?:\S+ ){12}(\d+)`)) / 100
}
