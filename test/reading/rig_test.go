package reading

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	header = "app,env,key,value\n"
	admin  = nodetest.AdminToken
)

// Each principal's token is its name.
func principals(s *settings.Settings) {
	grant := func(app, env string, action auth.Action) auth.Grant {
		return auth.Grant{App: app, Env: env, Allow: []auth.Action{action}}
	}
	s.Principals = []auth.Principal{
		{Name: "app", Grants: []auth.Grant{grant("shop", "*", auth.Reveal), grant("application", "*", auth.Reveal)}},
		{Name: "plain", Grants: []auth.Grant{grant("shop", "*", auth.Read), grant("application", "*", auth.Read)}},
		{Name: "narrow", Grants: []auth.Grant{grant("shop", "prod", auth.Reveal)}},
		{Name: "stranger", Grants: []auth.Grant{grant("other", "*", auth.Reveal), grant("application", "*", auth.Reveal)}},
	}
	for i, p := range s.Principals {
		s.Principals[i].Tokens = []string{auth.Hash(p.Name)}
	}
}

// server is a process's HTTP address.
type server struct {
	t   *testing.T
	url string
}

type rig struct {
	*nodetest.Node
	server
}

func start(t *testing.T, more ...nodetest.Option) *rig {
	t.Parallel()
	n := nodetest.Start(t, append([]nodetest.Option{principals, backend(t)}, more...)...)
	return &rig{n, server{t, n.URL}}
}

func (r *rig) publish(rows string) {
	r.t.Helper()
	imp := r.Import(header+rows, events.ImportOptions{})
	require.Equal(r.t, events.Success, imp.Status, imp.Errors)
}

func (r *rig) set(app, env, key, value string) {
	r.t.Helper()
	_, err := r.Admin.Set(r.t.Context(), app, env, key, events.Edit{Value: value}, client.AnyVersion)
	require.NoError(r.t, err)
}

// db opens the node's database, for a test to do what a restore or retention would.
func (r *rig) db() *sql.DB {
	driver, dsn := "mysql", r.Settings.MySQLDSN
	if r.Settings.Embedded() {
		driver, dsn = "sqlite", filepath.Join(r.Settings.DataDir, "sluice.db")+"?_pragma=busy_timeout(10000)"
	}
	db, err := sql.Open(driver, dsn)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { _ = db.Close() })
	return db
}

func (r *rig) execute(statements ...string) {
	db := r.db()
	for _, statement := range statements {
		_, err := db.Exec(statement)
		require.NoError(r.t, err)
	}
}

func manyRows(app string, n int, value string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "%s,prod,key.%06d,%s\n", app, i, value)
	}
	return text.String()
}

type answer struct {
	status     int
	etag, body string
	stale      bool
	compressed bool
}

// open sends a GET. headers are pairs.
func (s server) open(token, path string, headers ...string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.url+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return http.DefaultClient.Do(request)
}

// get calls the API, from any goroutine.
func (s server) get(token, path string, headers ...string) answer {
	s.t.Helper()
	return s.fetch(token, "/api/v1"+path, headers...)
}

func (s server) fetch(token, path string, headers ...string) answer {
	s.t.Helper()
	response, err := s.open(token, path, headers...)
	if !assert.NoError(s.t, err) {
		return answer{}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	assert.NoError(s.t, err)
	return answer{
		status: response.StatusCode, etag: response.Header.Get("ETag"), body: string(body),
		stale: response.Header.Get(events.HeaderStale) == "true", compressed: response.Uncompressed,
	}
}

// later is get in the background.
func (s server) later(token, path string, headers ...string) <-chan answer {
	result := make(chan answer, 1)
	go func() { result <- s.get(token, path, headers...) }()
	return result
}

func decode[T any](t *testing.T, a answer) (value T) {
	t.Helper()
	require.Equal(t, http.StatusOK, a.status, a.body)
	require.NoError(t, json.Unmarshal([]byte(a.body), &value))
	return value
}

func (s server) metric(name string) float64 {
	s.t.Helper()
	found := regexp.MustCompile(`(?m)^sluice_reader_` + regexp.QuoteMeta(name) + ` (\S+)`).FindStringSubmatch(s.fetch("", "/metrics").body)
	require.NotNil(s.t, found, name)
	value, err := strconv.ParseFloat(found[1], 64)
	require.NoError(s.t, err)
	return value
}

func (s server) awaitWatchers(n int) {
	s.t.Helper()
	wait.Until(s.t, fmt.Sprint(n, " are watching"), func() bool { return s.metric("watchers") == float64(n) })
}
