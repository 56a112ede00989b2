package export

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/examples/reports/shop"
	"github.com/sluice/sluice/internal/auth"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/wait"
)

// The example's data at a size that gives each day five regions, and PAIRS 1,800,000 rows.
const salesRows, orderRows = 1800, 1000

// engine is a way to run Sluice, and the kind of database that its reports read.
type engine struct {
	name string
	// store is nil for the embedded default.
	store func(testing.TB) nodetest.Option
	// source makes an empty database. dir holds the report definitions.
	source func(t *testing.T, dir string) (driver, dsn string)
	// lock keeps everyone else from reading the customers, until unlock.
	lock, unlock string
}

var embedded = engine{
	name: "embedded", lock: "BEGIN EXCLUSIVE", unlock: "ROLLBACK",
	source: func(_ *testing.T, dir string) (string, string) {
		return "sqlite", filepath.Join(dir, "shop.db") + "?_pragma=busy_timeout(60000)"
	},
}

var engines = []engine{embedded}

func onEachEngine(t *testing.T, test func(*testing.T, engine)) {
	t.Parallel()
	for _, e := range engines {
		t.Run(e.name, func(t *testing.T) { test(t, e) })
	}
}

// source is the example shop, and the definitions of the reports on it.
type source struct {
	engine
	db  *sql.DB
	dir string
}

// newSource copies the example's definitions, with more keys for their source.
func newSource(t *testing.T, e engine, keys ...string) *source {
	s := &source{engine: e, dir: t.TempDir()}
	driver, dsn := e.source(t, s.dir)
	var err error
	s.db, err = sql.Open(driver, dsn)
	require.NoError(t, err)
	t.Cleanup(func() { s.db.Close() })
	require.NoError(t, shop.Create(t.Context(), s.db, salesRows, orderRows))
	where := "sqlite: shop.db"
	if driver == "mysql" {
		where = fmt.Sprintf("mysqlDsn: %q", dsn)
	}
	point := strings.NewReplacer("sqlite: shop.db", where, "mysqlDsnEnv: SHOP_DSN", strings.Join(keys, "\n    "))
	for _, path := range []string{"../../examples/reports/reports.yaml", "testdata/more.yaml"} {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		s.define(t, filepath.Base(path), point.Replace(string(text)))
	}
	return s
}

func (s *source) define(t *testing.T, name, yaml string) {
	require.NoError(t, os.WriteFile(filepath.Join(s.dir, name), []byte(yaml), 0o600))
}

// stall holds up every export that needs the customers, until it is released.
func (s *source) stall(t *testing.T) (release func()) {
	conn, err := s.db.Conn(t.Context())
	require.NoError(t, err)
	_, err = conn.ExecContext(t.Context(), s.lock)
	require.NoError(t, err)
	release = sync.OnceFunc(func() {
		_, err := conn.ExecContext(context.Background(), s.unlock)
		require.NoError(t, err)
		require.NoError(t, conn.Close())
	})
	t.Cleanup(release)
	return release
}

func (s *source) count(t *testing.T, query string, args ...any) (n int) {
	require.NoError(t, s.db.QueryRow("SELECT COUNT(*) FROM "+query, args...).Scan(&n))
	return n
}

// Each principal's token is its name.
var principals = []auth.Principal{
	{Name: "east", Sources: []string{"bi"}, Exports: []auth.ExportGrant{{Report: "*", Scope: map[string][]string{"region": {"华东"}}}}},
	{Name: "billing", Grants: []auth.Grant{
		{App: "Bill*", Env: "*", Allow: []auth.Action{auth.Write}},
		{App: "billing", Env: "dev", Allow: []auth.Action{auth.Reveal}},
		{App: "a_c", Env: "*", Allow: []auth.Action{auth.Read}},
	}},
}

type rig struct {
	*nodetest.Node
	t *testing.T
}

// start runs a node with the reports of a source, which may be nil.
func start(t *testing.T, e engine, src *source, options ...nodetest.Option) rig {
	base := []nodetest.Option{func(s *settings.Settings) {
		for _, p := range principals {
			p.Tokens = []string{auth.Hash(p.Name)}
			s.Principals = append(s.Principals, p)
		}
		if src != nil {
			s.Export.Reports = []string{src.dir}
		}
	}}
	if e.store != nil {
		base = append(base, e.store(t))
	}
	return rig{nodetest.Start(t, append(base, options...)...), t}
}

// on lets a subtest share a node.
func (r rig) on(t *testing.T) rig { return rig{r.Node, t} }

type answer struct {
	status int
	header http.Header
	body   []byte
}

func send(t *testing.T, method, url, body string, header ...string) answer {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return answer{response.StatusCode, response.Header, content}
}

// post sends JSON as the admin to a path under /reports/export.
func (r rig) post(path, body string, header ...string) answer {
	r.t.Helper()
	return send(r.t, http.MethodPost, r.URL+"/api/v1/reports/export"+path, body, append(header, "Authorization", "Bearer "+nodetest.AdminToken)...)
}

func decode[T any](t *testing.T, a answer, status int) (value T) {
	t.Helper()
	require.Equal(t, status, a.status, "%.500s", a.body)
	require.NoError(t, json.Unmarshal(a.body, &value))
	return value
}

func (r rig) metrics() string { return string(send(r.t, http.MethodGet, r.URL+"/metrics", "").body) }

func begin(t *testing.T, c *client.Client, request events.ExportRequest) (id string) {
	t.Helper()
	task, err := c.StartExport(t.Context(), request)
	require.NoError(t, err)
	return task.TaskID
}

func settle(t *testing.T, c *client.Client, id string, want events.Status) *events.Task {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), wait.Patience)
	defer cancel()
	task, err := c.AwaitTask(ctx, id, nil)
	require.NoError(t, err)
	require.Equal(t, want, task.Status, task.ErrorMessage)
	return task
}

func taskOf(t *testing.T, c *client.Client, id string) *events.Task {
	task, err := c.Task(t.Context(), id, 0)
	require.NoError(t, err)
	return task
}

func download(t *testing.T, c *client.Client, task *events.Task) []byte {
	t.Helper()
	var file bytes.Buffer
	_, err := c.Download(t.Context(), task, &file)
	require.NoError(t, err)
	return file.Bytes()
}

func export(t *testing.T, c *client.Client, request events.ExportRequest) []byte {
	t.Helper()
	var file bytes.Buffer
	_, err := c.Export(t.Context(), request, &file)
	require.NoError(t, err)
	return file.Bytes()
}

// parse returns a CSV file's rows without its header.
func parse(t *testing.T, file []byte) [][]string {
	t.Helper()
	records, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(file, []byte("\ufeff")))).ReadAll()
	require.NoError(t, err)
	return records[1:]
}

// rowsOf exports as CSV.
func rowsOf(t *testing.T, c *client.Client, request events.ExportRequest) [][]string {
	t.Helper()
	request.Format = events.FormatCSV
	return parse(t, export(t, c, request))
}

func refusal(t *testing.T, c *client.Client, request events.ExportRequest, code int) string {
	t.Helper()
	_, err := c.Export(t.Context(), request, io.Discard)
	require.Equal(t, code, client.Code(err), "%v", err)
	return err.Error()
}

// pairs asks for that many thousand rows of PAIRS.
func pairs(thousands int) events.ExportRequest {
	var ids []int
	for id := range thousands {
		ids = append(ids, id+1)
	}
	return events.ExportRequest{ReportCode: "PAIRS", Format: events.FormatCSV, Filters: map[string]any{"id": ids}}
}

// requirePairs checks that a file holds each pair once, with the right customer.
func requirePairs(t *testing.T, file []byte, thousands int) {
	t.Helper()
	rows, seen := parse(t, file), map[[2]string]bool{}
	for _, row := range rows {
		if seen[[2]string{row[0], row[5]}] = true; row[7] != "customer"+row[6]+"@example.com" {
			t.Fatalf("the lookup filled in %v", row)
		}
	}
	require.Equal(t, []int{thousands * orderRows, thousands * orderRows}, []int{len(rows), len(seen)})
}
