package chaos

import (
	"context"
	"database/sql"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/loop"
	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/test/chaos/history"
	"github.com/sluice/sluice/test/cluster"
)

var (
	seed     = flag.Uint64("seed", rand.Uint64N(1e9), "seeds the faults and the traffic")
	patience = flag.Duration("patience", 3*time.Minute, "how long a fault may take to fire, and work to resume")
)

// batchRows is small, so that an import of a hundred rows has many batches and outruns its send window.
const batchRows = 10

// rig is one Sluice under traffic, and the record of what was seen.
type rig struct {
	t       *testing.T
	cluster *cluster.Cluster
	// processes are by service. The embedded default's one process is under every name.
	processes map[string][]*cluster.Process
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
	// caughtUp reports whether every event so far has been recorded.
	caughtUp() bool
}

// newRig configures a cluster whose processes have yet to start.
func newRig(t *testing.T, c *cluster.Cluster) *rig {
	r := &rig{
		t: t, cluster: c, processes: map[string][]*cluster.Process{}, caches: map[string]*client.Cache{},
		published: map[string]int64{}, announced: map[string]int64{}, completed: map[string]bool{}, taskSince: map[string]map[string]int64{},
		h: history.History{Requests: map[string]*history.Request{}, BatchRows: batchRows},
	}
	r.callbacks = httptest.NewServer(http.HandlerFunc(r.receiveCallback))
	t.Cleanup(r.callbacks.Close)
	r.admin = r.client(cluster.AdminToken)
	r.writing, r.stopWriting = context.WithCancel(t.Context())
	r.watching, r.stopWatch = context.WithCancel(t.Context())
	t.Cleanup(func() { r.writers.Wait(); r.watchers.Wait() })

	// A slow applier leaves time to cancel an import, and makes a sweeper pause between its steps.
	settings := fmt.Sprintf(`
logFormat: json
shutdownGrace: 10s
kafka: {partitions: 3}
import: {batchRows: %d, sendWindow: 4}
applier: {rowsPerSecond: 1000}
callbacks: {allowedPrefixes: [%q], secret: whsec_c2lnbnMgdGhlIGNhbGxiYWNrcyBvZiBmYXVsdCB0ZXN0cw==}
principals:
`, batchRows, r.callbacks.URL)
	for _, name := range senders() {
		settings += fmt.Sprintf("- {name: %[1]s, admin: true, sources: [%[1]s], tokens: [%q]}\n", name, auth.Hash(token(name)))
	}
	c.Configure(settings)
	return r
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
	if strings.HasPrefix(request.URL.Path, "/api/v1/reports") {
		processes = r.processes[node.Exporter]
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

// eventually reports whether done came true in time.
func (r *rig) eventually(done func() bool) bool {
	for deadline := time.Now().Add(*patience); !done(); {
		if time.Now().After(deadline) || !loop.Sleep(r.t.Context(), 50*time.Millisecond, nil) {
			return false
		}
	}
	return true
}

// await fails the run if what a fault needs does not happen.
func (r *rig) await(what string, done func() bool) {
	if !r.eventually(done) {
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
