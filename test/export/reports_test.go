package export

import (
	"bytes"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/examples/reports/shop"
	"github.com/sluice/sluice/internal/node"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/exporter"
)

func TestReports(t *testing.T) {
	onEachEngine(t, func(t *testing.T, e engine) {
		src := newSource(t, e)
		r := start(t, e, src)
		for name, test := range map[string]func(*testing.T, rig, *source){
			"the documented request": documentedRequest, "lookups and masks": lookupsAndMasks, "days": days, "scope": scope,
			"faulty data": faultyData, "modes": modes, "row limits": rowLimits,
		} {
			t.Run(name, func(t *testing.T) { test(t, r.on(t), src) })
		}
	})
}

func documentedRequest(t *testing.T, r rig, src *source) {
	accepted := r.post("", `{"reportCode": "SALES_DAILY", "format": "xlsx", "fields": ["date", "revenue", "region"],
		"filters": {"dateRange": {"start": "2025-01-01", "end": "2025-01-31"}, "region": ["华东", "华南"],
		            "productCategory": "电子产品"},
		"sort": {"field": "revenue", "order": "desc"}, "pageSize": 10000, "maxRows": 500000, "async": true}`)
	id := decode[events.Task](t, accepted, http.StatusAccepted).TaskID
	assert.Equal(t, "/api/v1/reports/export/tasks/"+id, accepted.header.Get("Location"))
	task := settle(t, r.Admin, id, events.Success)
	assert.Equal(t, []any{100, 31 * 2, false}, []any{task.Progress, task.Rows, task.Truncated})

	book, err := excelize.OpenReader(bytes.NewReader(send(t, http.MethodGet, task.DownloadURL, "").body))
	require.NoError(t, err)
	defer book.Close()
	got, err := book.GetRows("Daily sales")
	require.NoError(t, err)
	want := [][]string{{"Date", "Revenue", "Region"}}
	rows, err := src.db.Query(`SELECT substr(day, 1, 10), revenue, region FROM sales_daily
		WHERE day < '2025-02-01' AND region IN ('华东', '华南') AND category = '电子产品' ORDER BY revenue DESC`)
	require.NoError(t, err)
	defer rows.Close()
	for rows.Next() {
		var day, region string
		var revenue float64
		require.NoError(t, rows.Scan(&day, &revenue, &region))
		want = append(want, []string{day, strconv.FormatFloat(revenue, 'f', 2, 64), region})
	}
	require.NoError(t, rows.Err())
	assert.Equal(t, want, got)
}

func lookupsAndMasks(t *testing.T, r rig, src *source) {
	request := events.ExportRequest{ReportCode: "ORDERS", Fields: []string{"id", "status", "phone", "email", "card"}, PageSize: 70}
	masked := rowsOf(t, r.Admin, request)
	request.Reveal, request.Fields = true, append(request.Fields, "customerId")
	plain := rowsOf(t, r.Admin, request)
	require.Len(t, masked, orderRows)
	for i, row := range plain {
		require.Equal(t, strconv.Itoa(shop.FirstOrder+i), row[0])
		require.Contains(t, []string{"待付款", "已发货", "已完成", "已退款"}, row[1])
		require.Equal(t, "customer"+row[5]+"@example.com", row[3])
		require.Equal(t, []string{row[0], row[1], "100****" + row[2][7:], "c***@example.com", "************" + row[4][12:]}, masked[i])
	}
	request.Filters = map[string]any{"card": plain[7][4]}
	assert.Equal(t, plain[7:8], rowsOf(t, r.Admin, request))
	request.Filters = map[string]any{"card": `' OR '1'='1 \' ?`}
	assert.Empty(t, rowsOf(t, r.Admin, request), "a value stays a value")
	request.Filters = map[string]any{"status": []any{2, "4"}}
	assert.Len(t, rowsOf(t, r.Admin, request), src.count(t, "orders WHERE status IN (2, 4)"))
}

func days(t *testing.T, r rig, _ *source) {
	request := events.ExportRequest{ReportCode: "ORDERS", Fields: []string{"placedAt"}}
	all := rowsOf(t, r.Admin, request)
	require.Equal(t, "2025-01-01 00:00:00", all[0][0], "UTC is shown as Shanghai's time")
	for _, days := range []events.DateRange{{Start: "2025-01-01", End: "2025-01-01"}, {Start: "2025-01-10", End: "2025-02-28"}, {End: "2025-01-09"}, {Start: "2025-03-31", End: "9999-12-31"}} {
		request.Filters = map[string]any{"dateRange": days}
		want := slices.DeleteFunc(slices.Clone(all), func(row []string) bool { return row[0][:10] < days.Start || row[0][:10] > days.End })
		require.NotEmpty(t, want)
		assert.Equal(t, want, rowsOf(t, r.Admin, request), days)
	}
}

func scope(t *testing.T, r rig, _ *source) {
	east := r.As("east")
	request := events.ExportRequest{ReportCode: "SALES_DAILY", Format: "csv", Fields: []string{"region"}}
	assert.Equal(t, slices.Repeat([][]string{{"华东"}}, salesRows/5), rowsOf(t, east, request))
	request.Fields, request.Async = []string{"date"}, new(true)
	assert.Len(t, rowsOf(t, east, request), salesRows/5, "with the field left out, and as a task")
	refusal(t, r.As("billing"), request, events.CodeForbidden)
	request.Filters = map[string]any{"region": []string{"华东", "华南"}}
	assert.Contains(t, refusal(t, east, request, events.CodeForbidden), `filters.region: "华南" is outside`)
	assert.Equal(t, http.StatusUnauthorized, send(t, http.MethodPost, r.URL+"/api/v1/reports/export", "{}").status)
}

func faultyData(t *testing.T, r rig, _ *source) {
	request := events.ExportRequest{ReportCode: "FAULTY", Format: "csv", Fields: []string{"id", "zone"}}
	assert.Contains(t, refusal(t, r.Admin, request, events.CodeUnfit), `the "zone" of row 1 is not a valid integer`)
	task := settle(t, r.Admin, begin(t, r.Admin, request), events.Failed)
	assert.Equal(t, []any{1, ""}, []any{task.Attempts, task.DownloadURL}, "a lasting failure is not retried")
	request.Fields = []string{"store"}
	assert.Contains(t, refusal(t, r.Admin, request, events.CodeInternal), "the lookup repeated has more than one row")
	request.Fields = []string{"customerId", "name"}
	for _, row := range rowsOf(t, r.Admin, request) {
		id, _ := strconv.Atoi(row[0])
		require.Equal(t, id%2 == 1, row[1] == "", "a row with no match stays, with an empty cell")
	}
}

func modes(t *testing.T, r rig, _ *source) {
	const ids = `{"reportCode": "PAIRS", "format": "csv", "fields": ["id"]`
	file := r.post("", ids+`, "maxRows": 50000}`)
	require.Equal(t, http.StatusOK, file.status)
	assert.Equal(t, []string{"50000", "true", "text/csv; charset=utf-8"}, []string{file.header.Get("X-Export-Rows"), file.header.Get("X-Export-Truncated"), file.header.Get("Content-Type")})
	assert.Len(t, parse(t, file.body), 50000)

	wrapped := decode[events.ExportedFile](t, r.post("?encoding=base64", ids+`, "maxRows": 50000}`), http.StatusOK)
	assert.Equal(t, []any{50000, true, file.body}, []any{wrapped.Rows, wrapped.Truncated, wrapped.Content})

	task := settle(t, r.Admin, decode[events.Task](t, r.post("", ids+`, "maxRows": 50001}`), http.StatusAccepted).TaskID, events.Success)
	assert.Equal(t, []any{50001, true}, []any{task.Rows, task.Truncated})

	assert.Equal(t, http.StatusOK, r.post("", ids+`, "maxRows": 100000, "async": false}`).status)
	assert.Equal(t, "async", decode[events.Error](t, r.post("", ids+`, "maxRows": 100001, "async": false}`), http.StatusBadRequest).Details[0].Field)
	assert.Equal(t, http.StatusOK, r.post("", `{"reportCode": "ORDERS", "format": "xlsx", "maxRows": 1000000}`).status, "the count decides, not maxRows")
	assert.Len(t, decode[events.Error](t, r.post("/async", `{"reportCode": "PAIRS", "format": "doc", "fields": ["x"], "pageSize": "1"}`), http.StatusBadRequest).Details, 3)
}

func rowLimits(t *testing.T, r rig, _ *source) {
	request := pairs(100)
	request.Fields = []string{"id"}
	assert.Len(t, rowsOf(t, r.Admin, request), 100_000, "the default itself is allowed")
	request.Filters = nil
	assert.Contains(t, settle(t, r.Admin, begin(t, r.Admin, request), events.Failed).ErrorMessage, "set maxRows")
	assert.Contains(t, refusal(t, r.Admin, request, events.CodeInvalid), "set maxRows")
	request.Format, request.MaxRows = "pdf", 10_001
	assert.Contains(t, refusal(t, r.Admin, request, events.CodeInvalid), "limit of a PDF")

	exact := settle(t, r.Admin, begin(t, r.Admin, events.ExportRequest{ReportCode: "ORDERS", Format: "csv", MaxRows: orderRows, PageSize: orderRows}), events.Success)
	assert.Equal(t, []any{orderRows, false}, []any{exact.Rows, exact.Truncated})
}

func TestABadQueryStopsStartUp(t *testing.T) {
	onEachEngine(t, func(t *testing.T, e engine) {
		src := newSource(t, e)
		s := settings.Defaults()
		s.DataDir, s.Listen, s.Export.Reports = t.TempDir(), "127.0.0.1:0", []string{src.dir}
		reports, err := exporter.CheckReports(t.Context(), s.Export)
		require.NoError(t, err)
		assert.Equal(t, 8, reports)
		for _, query := range []string{"SELECT id FROM absent", "SELECT region FROM orders", "DELETE FROM orders", "SELECT id FROM orders) r; DELETE FROM orders; SELECT * FROM (SELECT 1 AS id"} {
			src.define(t, "bad.yaml", "reports:\n- code: BAD\n  source: shop\n  query: "+query+"\n  fields: [{name: id}]\n")
			n, err := node.Open(t.Context(), s, "test", slog.New(slog.DiscardHandler))
			require.NoError(t, err)
			_, err = n.Listen(node.Services)
			assert.ErrorContains(t, err, "bad.yaml:4: the source shop refuses this query", query)
			require.NoError(t, n.Close())
		}
		assert.Equal(t, orderRows, src.count(t, "orders"))
	})
}
