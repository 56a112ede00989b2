package export

import (
	"bytes"
	"database/sql"
	"encoding/csv"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/pkg/client"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
)

func upload(t *testing.T, c *client.Client, file []byte, options events.ImportOptions) *events.Import {
	t.Helper()
	return nodetest.Settle(t, c)(c.Import(t.Context(), client.Upload{Name: "文件", Content: bytes.NewReader(file), Options: options}))
}

func publish(t *testing.T, c *client.Client, rows ...string) *events.Import {
	t.Helper()
	imp := upload(t, c, []byte("app,env,key,value,secret,action\n"+strings.Join(rows, "\n")), events.ImportOptions{})
	require.Equal(t, events.Success, imp.Status, imp.Errors)
	return imp
}

func joined(rows [][]string) (lines []string) {
	for _, row := range rows {
		lines = append(lines, strings.TrimSuffix(strings.Join(row, " "), " "))
	}
	return lines
}

func TestBuiltInReports(t *testing.T) {
	onEachEngine(t, func(t *testing.T, e engine) {
		r := start(t, e, nil)
		t.Run("audience", func(t *testing.T) { audience(t, r.on(t)) })
		t.Run("round trip", func(t *testing.T) { roundTrip(t, r.on(t)) })
	})
}

func audience(t *testing.T, r rig) {
	billing := r.As("billing")
	publish(t, r.Admin, "billing,prod,a,1,,", "billing,prod,gone,x,,", "billing,prod,later,early,,", "billing,prod,password,p,,",
		"billing,dev,password,d,,", "abc,prod,a,hidden,,", "a_c,prod,a,shown,,")
	second := publish(t, billing, "billing,prod,a,2,,", "billing,prod,gone,,,delete", "billing,prod,later,late,true,")
	require.Equal(t, events.Previewed, upload(t, r.Admin, []byte("app,env,key,value\nbilling,prod,a,3\n"), events.ImportOptions{DryRun: true}).Status)
	// An import that is staging has rows at the next revision. No report may show them.
	driver := "mysql"
	dsn, file, err := r.Store.DB.Location(t.Context())
	require.NoError(t, err)
	if dsn == "" {
		driver, dsn = "sqlite", file+"?_pragma=busy_timeout(60000)"
	}
	db, err := sql.Open(driver, dsn)
	require.NoError(t, err)
	for _, key := range []string{"a", "new"} {
		_, err = db.Exec("INSERT INTO versions SELECT id, revision + 1, ?, 'staged', '', 0, 1, 0, 0, 0, 0, '' FROM namespaces", key)
		require.NoError(t, err)
	}
	require.NoError(t, db.Close())

	items := events.ExportRequest{ReportCode: "CONFIG_ITEMS", Format: "csv", Fields: []string{"app", "env", "key", "value"}}
	assert.Len(t, rowsOf(t, r.Admin, items), 6)
	assert.Equal(t, []string{"a_c prod a shown", "billing dev password ******", "billing prod a 2", "billing prod later ******", "billing prod password ******"},
		joined(rowsOf(t, billing, items)))
	refusal(t, r.As("east"), items, events.CodeForbidden)
	items.Reveal, items.Filters, items.Sort = true, map[string]any{"app": " Billing"}, &events.Sort{Field: "key", Order: "desc"}
	assert.Equal(t, []string{"billing dev password d", "billing prod password ******", "billing prod later ******", "billing prod a 2"}, joined(rowsOf(t, billing, items)))
	items.Filters = map[string]any{"app": "abc"}
	refusal(t, billing, items, events.CodeForbidden)

	today := time.Now().UTC()
	changes := events.ExportRequest{ReportCode: "CONFIG_CHANGES", Fields: []string{"key", "version", "outcome", "oldValue", "newValue", "operator"}, Filters: map[string]any{
		"app": "billing", "env": "prod", "dateRange": events.DateRange{Start: today.AddDate(0, 0, -1).Format(time.DateOnly), End: today.Format(time.DateOnly)},
	}}
	assert.Equal(t, []string{
		"a 2 updated 1 2 billing", "gone 2 deleted x  billing", "later 2 updated ****** ****** billing",
		"a 1 added  1 admin", "gone 1 added  x admin", "later 1 added  ****** admin", "password 1 added  ****** admin",
	}, joined(rowsOf(t, billing, changes)), "a key that became a secret is masked in its past")
	changes.Reveal, changes.Filters = true, map[string]any{"importId": second.ID, "outcome": "updated", "key": "later"}
	assert.Equal(t, []string{"later 2 updated early late billing"}, joined(rowsOf(t, r.Admin, changes)))

	imports := events.ExportRequest{ReportCode: "IMPORTS", Fields: []string{"status", "operator", "fileName", "total", "updated", "deleted"}}
	assert.Equal(t, []string{"PREVIEWED admin 文件 1 1 0", "SUCCESS billing 文件 3 2 1"}, joined(rowsOf(t, billing, imports)))
	imports.Fields, imports.Filters, imports.Sort = nil, map[string]any{"status": "SUCCESS"}, &events.Sort{Field: "total"}
	all := rowsOf(t, r.Admin, imports)
	require.Len(t, all, 2)
	assert.Equal(t, second.ID, all[0][0])
}

func roundTrip(t *testing.T, r rig) {
	values := []string{"-Xmx2g", "=1+1", "'x", "'=x", "''@x", "+1", "007", "1.10", "1e5", "true", "", " padded ", "\ttab", "a\nb", "a\rb", `"q",;`, "_x000D_", "华东😀",
		"12345678901234567890", "#FIX me", strings.Repeat("长", 32767)}
	var file bytes.Buffer
	w := csv.NewWriter(&file)
	records := [][]string{{"app", "env", "key", "value", "description", "hot reload"}, {"trip", "prod", "token", "hunter2", "", "no"}}
	for i, value := range values {
		records = append(records, []string{"trip", "prod", fmt.Sprintf("-k%02d", i), value, fmt.Sprintf("%.50s", value), fmt.Sprint(i % 2)})
	}
	require.NoError(t, w.WriteAll(records))
	require.Equal(t, events.Success, upload(t, r.Admin, file.Bytes(), events.ImportOptions{}).Status)
	read := func(c *client.Client) []events.Item {
		ns, err := c.Namespace(t.Context(), "trip", "prod", client.Read{})
		require.NoError(t, err)
		for i := range ns.Items {
			ns.Items[i].ImportID = ""
		}
		return ns.Items
	}
	original := read(r.Admin)
	for i, value := range values {
		require.Equal(t, value, *original[i].Value, "a file that Sluice did not write is never unescaped")
	}
	request := events.ExportRequest{ReportCode: "CONFIG_ITEMS", Filters: map[string]any{"app": "trip"}}
	for _, kind := range [][2]string{{"csv", "en"}, {"xlsx", "zh"}} {
		request.Format, request.Language = kind[0], kind[1]
		exported := export(t, r.Admin, request)
		assert.NotContains(t, string(exported), "hunter2")
		again := upload(t, r.Admin, exported, events.ImportOptions{})
		assert.Equal(t, events.Counts{Total: len(values) + 1, Unchanged: len(values) + 1}, again.Counts, kind)
		assert.Empty(t, again.Warnings)

		empty := start(t, embedded, nil)
		assert.Equal(t, 1, upload(t, empty.Admin, exported, events.ImportOptions{Partial: true}).Counts.Failed, "the secret")
		assert.Equal(t, original[:len(values)], read(empty.Admin), kind)
	}

	largest := strings.Repeat("v", 128<<10)
	publish(t, r.Admin, "trip,prod,largest,"+largest+",,")
	assert.Contains(t, refusal(t, r.Admin, request, events.CodeUnfit), "export as CSV")
	request.Format, request.Sort = "csv", &events.Sort{Field: "version", Order: "desc"}
	assert.Equal(t, largest, rowsOf(t, r.Admin, request)[0][3])
	request.ReportCode = "CONFIG_CHANGES"
	assert.Equal(t, largest, rowsOf(t, r.Admin, request)[0][6])
}
