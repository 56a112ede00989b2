//go:build stack

package export

import (
	"database/sql"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/exporter"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/stacktest"
	"github.com/sluice/sluice/test/wait"
)

var onMySQL = engine{
	name: "mysql", store: nodetest.OnStack, lock: "LOCK TABLES customers WRITE", unlock: "UNLOCK TABLES",
	source: func(t *testing.T, _ string) (string, string) { return "mysql", stacktest.MySQL(t) },
}

func init() { engines = append(engines, onMySQL) }

// statement returns the connection that is running one of the exporter's statements in the source's database, or 0.
// It cannot ask information_schema.processlist, which fails on MySQL 9 while any statement has an emoji or binary data.
func (s *source) statement(t *testing.T, pattern string) int64 {
	var own string
	require.NoError(t, s.db.QueryRow("SELECT DATABASE()").Scan(&own))
	wanted := regexp.MustCompile(`(?s)^/\* sluice ` + pattern)
	rows, err := s.db.Query("SHOW FULL PROCESSLIST")
	require.NoError(t, err)
	defer rows.Close()
	columns, err := rows.Columns()
	require.NoError(t, err)
	var id int64
	var database, text sql.NullString
	var unused any
	fields := []any{&id, &unused, &unused, &database, &unused, &unused, &unused, &text, &unused} // the last is MariaDB's
	for rows.Next() {
		require.NoError(t, rows.Scan(fields[:len(columns)]...))
		if database.String == own && wanted.MatchString(text.String) {
			return id
		}
	}
	require.NoError(t, rows.Err())
	return 0
}

// stalledCursor waits until an export is in its first lookup, and returns the connection of its open cursor.
func (s *source) stalledCursor(t *testing.T, label string) (id int64) {
	wait.Until(t, "the lookup waits", func() bool { return s.statement(t, label+".*FROM customers") != 0 })
	id = s.statement(t, label+`.*SELECT r\..*CROSS JOIN`)
	require.NotZero(t, id, "the cursor is still open")
	return id
}

// On one connection, a lookup fails while the cursor has rows left. With one pool, cursors that fill it wait for ever for their lookups.
func TestLookupsWorkWhileCursorsFillTheirPool(t *testing.T) {
	t.Parallel()
	src := newSource(t, onMySQL, "connections: 2")
	r := start(t, embedded, src, func(s *settings.Settings) { s.Export.Workers = 6 })
	release := src.stall(t)
	request := pairs(20)
	request.PageSize = 500
	var ids []string
	for range 6 {
		ids = append(ids, begin(t, r.Admin, request))
	}
	wait.Until(t, "four exports wait for a cursor", func() bool {
		metrics := r.metrics()
		return strings.Contains(metrics, `sluice_go_sql_in_use_connections{db_name="report_shop_cursors"} 2`) &&
			strings.Contains(metrics, `sluice_go_sql_wait_count_total{db_name="report_shop_cursors"} 4`)
	})
	release()
	for _, id := range ids {
		task := settle(t, r.Admin, id, events.Success)
		assert.Equal(t, 1, task.Attempts)
		requirePairs(t, download(t, r.Admin, task), 20)
	}
}

func TestAKilledQueryNeverGivesAShortFile(t *testing.T) {
	t.Parallel()
	src := newSource(t, onMySQL)
	r := start(t, embedded, src)
	request := pairs(250) // more than the sockets between can hold
	request.MaxRows = events.MaxMaxRows
	for _, kill := range []string{"KILL QUERY", "KILL CONNECTION"} {
		release := src.stall(t)
		id := begin(t, r.Admin, request)
		_, err := src.db.Exec(fmt.Sprint(kill, " ", src.stalledCursor(t, id)))
		require.NoError(t, err)
		release()
		task := settle(t, r.Admin, id, events.Success)
		assert.Equal(t, 2, task.Attempts, kill)
		requirePairs(t, download(t, r.Admin, task), 250)
	}

	// Padding keeps this cursor, too, open while it is killed.
	src.define(t, "wide.yaml", `reports:
- code: WIDE
  source: shop
  query: SELECT o.customer_id, REPEAT('x', 1000) AS padding FROM sales_daily s CROSS JOIN orders o
  fields: [{name: customer_id, type: integer}, {name: padding}, {name: email, lookup: c}]
  lookups: [{name: c, by: customer_id, key: id, query: SELECT * FROM customers}]`)
	r = start(t, embedded, src)
	release, failed := src.stall(t), make(chan error, 1)
	go func() {
		_, err := r.Admin.Export(t.Context(), events.ExportRequest{ReportCode: "WIDE", Format: "csv", MaxRows: 50_000, PageSize: 100}, io.Discard)
		failed <- err
	}()
	_, err := src.db.Exec(fmt.Sprint("KILL QUERY ", src.stalledCursor(t, "sync")))
	require.NoError(t, err)
	release()
	assert.Equal(t, events.CodeUnavailable, client.Code(receive(t, failed)))
}

func TestASlowQueryBecomesATaskThatCancelStops(t *testing.T) {
	t.Parallel()
	src := newSource(t, onMySQL)
	// The server is busy, and silent, for hours. The emoji makes MySQL 9 refuse to read information_schema.processlist.
	src.define(t, "slow.yaml", `reports:
- code: SLOW
  source: shop
  query: SELECT a.id FROM orders a, orders b, orders c, orders d WHERE a.amount + b.amount + c.amount + d.amount < -LENGTH('😀')
  fields: [{name: id, type: integer}]`)
	r := start(t, embedded, src)
	id := decode[events.Task](t, r.post("", `{"reportCode": "SLOW", "format": "csv"}`), 202).TaskID
	wait.Until(t, "the query runs", func() bool { return src.statement(t, id+`.*SELECT r\.`) != 0 })
	_, err := r.Admin.CancelTask(t.Context(), id)
	require.NoError(t, err)
	wait.Until(t, "the server has no statement left", func() bool { return src.statement(t, "") == 0 })
}

func TestMySQLValuesArriveIntactAndNothingCanBeWritten(t *testing.T) {
	t.Parallel()
	src := newSource(t, onMySQL)
	for _, statement := range []string{
		"CREATE TABLE kinds (id BIGINT UNSIGNED, flag BIT(1), level TINYINT(1), exact DECIMAL(30,10), ratio FLOAT, stamp TIMESTAMP(3) NULL, wall DATETIME, note TEXT) CHARSET gbk",
		"INSERT INTO kinds VALUES (18446744073709551615, 1, 2, 12345678901234567890.0123456789, 0.1, FROM_UNIXTIME(1735660800.5), '2025-01-01 08:00:00', '华东')",
		"INSERT INTO kinds (id) VALUES (18446744073709551614)",
	} {
		_, err := src.db.Exec(statement)
		require.NoError(t, err)
	}
	src.define(t, "kinds.yaml", `reports:
- code: KINDS
  source: shop
  timeZone: Asia/Shanghai
  query: SELECT *, 'why?' AS mark FROM kinds
  fields: [{name: id, type: integer}, {name: flag, type: boolean}, {name: level, type: integer}, {name: exact, type: decimal}, {name: ratio, type: float},
           {name: stamp, type: datetime}, {name: wall, type: datetime, stored: Asia/Shanghai}, {name: note}, {name: mark},
           {name: idAsText, column: id, optional: true}]
  filters: [{name: id, type: list}, {name: idAsText, type: list}]`)
	r := start(t, embedded, src)
	byID := func(ids ...any) []string {
		return joined(rowsOf(t, r.Admin, events.ExportRequest{ReportCode: "KINDS", Filters: map[string]any{"id": ids}}))
	}
	assert.Equal(t, []string{"18446744073709551615 true 2 12345678901234567890.0123456789 0.1 2025-01-01 00:00:00.5 2025-01-01 08:00:00 华东 why?"}, byID(uint64(18446744073709551615), 1))
	assert.Equal(t, []string{"18446744073709551614        why?"}, byID("18446744073709551614"))
	assert.Len(t, rowsOf(t, r.Admin, events.ExportRequest{ReportCode: "KINDS", Filters: map[string]any{"idAsText": []string{"18446744073709551614", "1"}}}), 1)

	_, err := src.db.Exec("ALTER TABLE kinds DROP COLUMN note")
	require.NoError(t, err)
	assert.Regexp(t, "MySQL error 1054.*note", settle(t, r.Admin, begin(t, r.Admin, events.ExportRequest{ReportCode: "KINDS", Format: "csv"}), events.Failed).ErrorMessage)

	src.define(t, "kinds.yaml", "reports: [{code: LOCKS, source: shop, query: SELECT id FROM kinds FOR UPDATE, fields: [{name: id}]}]")
	_, err = exporter.CheckReports(t.Context(), r.Settings.Export)
	assert.ErrorContains(t, err, "sources are read-only")
}

func TestASourceThatIsDownDoesNotStopStartUp(t *testing.T) {
	t.Parallel()
	src := &source{dir: t.TempDir()}
	src.define(t, "down.yaml", fmt.Sprintf(`sources: {down: {mysqlDsn: "u:hunter2@tcp(127.0.0.1:%d)/d"}}
reports: [{code: DOWN, source: down, query: SELECT 1 AS id, fields: [{name: id}]}]`, stacktest.FreePort(t)))
	r := start(t, embedded, src)
	assert.Contains(t, refusal(t, r.Admin, events.ExportRequest{ReportCode: "DOWN", Format: "csv"}, events.CodeUnavailable), "the report's source is busy or out of reach")
	_, err := exporter.CheckReports(t.Context(), r.Settings.Export)
	require.ErrorContains(t, err, "down.yaml:2")
	assert.NotContains(t, err.Error(), "hunter2")
}
