package chaos

import (
	"bytes"
	"context"
	"database/sql"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/chaos/history"
	"github.com/sluice/sluice/test/internal/cluster"
	"github.com/sluice/sluice/test/wait"
)

var (
	seed     = flag.Uint64("seed", rand.Uint64N(1e9), "seeds the faults and the traffic")
	patience = flag.Duration("patience", 3*time.Minute, "how long a fault may take to fire, and work to resume")
)

// batchRows is small, so that an import of a hundred rows has many batches and outruns its send window.
const batchRows = 10

// partitions is how many each topic has.
const partitions = 3

// rig is one Sluice under traffic, and the record of what was seen.
type rig struct {
	t       *testing.T
	cluster *cluster.Cluster
	// processes are by service. The embedded default's one process is under every name.
	processes map[string][]*cluster.Process
	// readers are those that serve reads beside ingest.
	readers []*cluster.Process
	// db and bus reach the servers directly, whatever befalls Sluice's connections. bus is nil when embedded.
	db  *sql.DB
	bus bus

	admin     *client.Client
	callbacks *httptest.Server
	// While refusing is set the callback server fails, and counts in refused.
	refusing atomic.Bool
	refused  atomic.Int64

	actors                 []*actor
	writing, watching      context.Context
	stopWriting, stopWatch context.CancelFunc
	writers, watchers      sync.WaitGroup
	caches                 map[string]*client.Cache
	layeredCaches          []*client.Cache

	mu sync.Mutex
	h  history.History
	// published and announced hold each namespace's highest revision that was read, and that was in an event.
	published, announced map[string]int64
	// completed holds the ids of the request events whose completion has arrived.
	completed map[string]bool
	// taskSince holds published as it was before each export request, by task or event id.
	taskSince map[string]map[string]int64
}

// bus is the traffic's side of Kafka.
type bus interface {
	send(ctx context.Context, topic, source, id string, data any) error
	// sendGarbage puts a message that is no event on a partition of import-requested.
	sendGarbage(key string, partition int) error
	// caughtUp reports whether every event so far has been recorded.
	caughtUp() bool
}

// newRig configures a cluster whose processes have yet to start.
func newRig(t *testing.T, c *cluster.Cluster) *rig {
	r := &rig{
		t: t, cluster: c, processes: map[string][]*cluster.Process{}, caches: map[string]*client.Cache{},
		published: map[string]int64{}, announced: map[string]int64{}, completed: map[string]bool{}, taskSince: map[string]map[string]int64{},
		h: history.History{
			Requests: map[string]*history.Request{}, Watched: map[string][]history.LayeredRead{}, BatchRows: batchRows, Protected: protected,
		},
	}
	r.callbacks = httptest.NewServer(http.HandlerFunc(r.receiveCallback))
	t.Cleanup(r.callbacks.Close)
	r.admin = r.client(cluster.AdminToken)
	r.writing, r.stopWriting = context.WithCancel(t.Context())
	r.watching, r.stopWatch = context.WithCancel(t.Context())
	t.Cleanup(func() { r.writers.Wait(); r.watchers.Wait() })
	r.configure()
	return r
}

// settingsFile is for configure to fill in. A slow applier leaves time to cancel an import, and makes a sweeper
// pause between its steps. History is old enough for retention once the clock has jumped.
const settingsFile = `
logFormat: json
shutdownGrace: 10s
kafka: {partitions: 3}
import: {batchRows: BATCH_ROWS, sendWindow: 4}
applier: {rowsPerSecond: 1000}
callbacks: {allowedPrefixes: ["CALLBACKS"], secret: whsec_c2lnbnMgdGhlIGNhbGxiYWNrcyBvZiBmYXVsdCB0ZXN0cw==}
retention: {interval: 5s, history: 1h, keepRevisions: 100, files: 1h, previews: 0s, exports: 0s}
principals:
SENDERS
- {name: proposer, tokens: [TOKEN_OF_proposer], sources: [proposer], grants: [{app: payments, env: "*", allow: [write, approve]}]}
- {name: approver, tokens: [TOKEN_OF_approver], grants: [{app: payments, env: "*", allow: [approve]}, {app: "shared-*", env: "*", allow: [approve]}]}
- {name: viewer, tokens: [TOKEN_OF_viewer], grants: [{app: "*", env: "*", allow: [read]}]}
- {name: vandal, tokens: [TOKEN_OF_vandal], grants: [{app: vandal, env: "*", allow: [write]}]}
protect: [{app: payments, env: prod}]
`

// configure writes the settings.
func (r *rig) configure() {
	var admins strings.Builder
	for _, name := range senders() {
		fmt.Fprintf(&admins, "- {name: %[1]s, admin: true, sources: [%[1]s], tokens: [TOKEN_OF_%[1]s]}\n", name)
	}
	settings := strings.NewReplacer("BATCH_ROWS", fmt.Sprint(batchRows), "CALLBACKS", r.callbacks.URL, "SENDERS", admins.String()).Replace(settingsFile)
	r.cluster.Configure(regexp.MustCompile(`TOKEN_OF_[a-z-]+`).ReplaceAllStringFunc(settings, func(found string) string {
		return strconv.Quote(auth.Hash(token(strings.TrimPrefix(found, "TOKEN_OF_"))))
	}))
}

func token(sender string) string { return "token-of-" + sender }

// client returns a client whose calls are spread over the processes, dead ones too.
func (r *rig) client(token string) *client.Client {
	c, err := client.New("http://127.0.0.1", token)
	require.NoError(r.t, err)
	c.HTTP.Transport = r
	return c
}

// RoundTrip is the load balancer.
func (r *rig) RoundTrip(request *http.Request) (*http.Response, error) {
	processes := r.processes[node.Ingest]
	switch route := request.Method + " " + request.URL.Path; {
	case strings.Contains(route, " /api/v1/reports"):
		processes = r.processes[node.Exporter]
	case strings.HasPrefix(route, "GET /api/v1/configs/"), strings.HasPrefix(route, "GET /api/v1/resolved/"):
		processes = slices.Concat(processes, r.readers)
	}
	request = request.Clone(request.Context())
	request.URL.Host = strings.TrimPrefix(processes[rand.IntN(len(processes))].URL, "http://")
	return http.DefaultTransport.RoundTrip(request)
}

// record changes or reads the rig's record.
func (r *rig) record(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

// watchFor records a leak if some bytes that have left a process hold a secret.
func (r *rig) watchFor(place string, data []byte) {
	if bytes.Contains(data, []byte(canary)) {
		r.record(func() { r.h.Leaks = append(r.h.Leaks, place) })
	}
}

// owe notes that the audit log must have a record.
func (r *rig) owe(record events.AuditRecord) {
	r.record(func() { r.h.Owed = append(r.h.Owed, record) })
}

// await fails the run if what a fault needs does not happen.
func (r *rig) await(what string, done func() bool) {
	if !wait.Within(*patience, done) {
		r.t.Errorf("a fault did not fire: waited %s for %s", *patience, what)
	}
}

// number runs a query for one number. It returns false while the database is away.
func (r *rig) number(query string, args ...any) (n int64, ok bool) {
	ctx, cancel := context.WithTimeout(r.t.Context(), callTimeout)
	defer cancel()
	err := r.db.QueryRowContext(ctx, query, args...).Scan(&n)
	return n, err == nil
}

// awaitRow waits until a table has a row that meets a condition.
func (r *rig) awaitRow(tableWhere string) {
	r.await("a row in "+tableWhere, func() bool { _, ok := r.number("SELECT 1 FROM " + tableWhere + " LIMIT 1"); return ok })
}
