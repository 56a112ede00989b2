//go:build stack

package export

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
	"github.com/sluice/sluice/test/stacktest"
)

// The server is the test's own, and Sluice has an ordinary account: init_connect and offline_mode spare an administrator.
func TestAServerWithOddDefaults(t *testing.T) {
	t.Parallel()
	server := stacktest.Private(t, stacktest.Only(stacktest.MySQLServer))
	db, err := sql.Open("mysql", server.DSN())
	require.NoError(t, err)
	defer db.Close()
	admin, err := db.Conn(t.Context())
	require.NoError(t, err)
	defer admin.Close()
	exec := func(statements ...string) {
		for _, statement := range statements {
			_, err := admin.ExecContext(t.Context(), statement)
			require.NoError(t, err)
		}
	}
	exec("CREATE USER plain@'127.0.0.1' IDENTIFIED BY 'plain'", "GRANT ALL ON sluice.* TO plain@'127.0.0.1'",
		"SET GLOBAL sql_select_limit = 100, GLOBAL group_concat_max_len = 4, GLOBAL max_sort_length = 8",
		"SET GLOBAL init_connect = 'SET NAMES latin1; START TRANSACTION READ ONLY'")
	cfg, err := mysql.ParseDSN(server.DSN())
	require.NoError(t, err)
	cfg.User, cfg.Passwd = "plain", "plain"

	src := &source{dir: t.TempDir()}
	src.define(t, "keys.yaml", fmt.Sprintf(`sources: {own: {mysqlDsn: %q}}
reports:
- {code: JOINED, source: own, query: SELECT GROUP_CONCAT(value) AS joined FROM config_item, fields: [{name: joined}]}
- {code: SORTED, source: own, query: SELECT config_key FROM config_item, fields: [{name: config_key}], orderBy: [config_key:desc]}`,
		cfg.FormatDSN()))
	r := start(t, embedded, nil, nodetest.OnStack(t), func(s *settings.Settings) { s.MySQLDSN = cfg.FormatDSN() })
	file := func(keys int, value string) string {
		text := "app,env,key,value\n"
		for i := range keys {
			text += fmt.Sprintf("shop,prod,one.long.prefix.%03d,%s\n", i, value)
		}
		return text
	}
	// A few of a namespace's keys are looked up one by one, by a statement that has no LIMIT of its own.
	require.Equal(t, 700, r.Import(file(700, "旧"), events.ImportOptions{}).Counts.Added)
	assert.Equal(t, 150, r.Import(file(150, "新"), events.ImportOptions{OnExisting: "skip"}).Counts.Skipped)
	reports := start(t, embedded, src).Admin
	assert.Equal(t, strings.Repeat(",旧", 700)[1:], rowsOf(t, reports, events.ExportRequest{ReportCode: "JOINED"})[0][0])
	sorted := joined(rowsOf(t, reports, events.ExportRequest{ReportCode: "SORTED"}))
	assert.Len(t, sorted, 700)
	assert.IsDecreasing(t, sorted)

	var version string
	require.NoError(t, admin.QueryRowContext(t.Context(), "SELECT VERSION()").Scan(&version))
	if strings.Contains(version, "MariaDB") {
		return // it has no offline_mode
	}
	exec("SET GLOBAL offline_mode = ON")
	_, err = r.Admin.Imports(t.Context(), client.ImportQuery{})
	assert.Equal(t, events.CodeUnavailable, client.Code(err), "%v", err)
	refusal(t, reports, events.ExportRequest{ReportCode: "JOINED", Format: "csv"}, events.CodeUnavailable)
	exec("SET GLOBAL offline_mode = OFF")
	assert.Equal(t, 150, r.Import(file(150, "新"), events.ImportOptions{}).Counts.Updated)
}
