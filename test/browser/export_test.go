//go:build browser

package browser

import (
	"bytes"
	"database/sql"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"gocloud.dev/blob"

	"github.com/sluice/sluice/examples/reports/shop"
	"github.com/sluice/sluice/internal/blobs"
	"github.com/sluice/sluice/internal/settings"
	"github.com/sluice/sluice/test/internal/nodetest"
)

// shopReports registers the example reports, and returns their database.
func shopReports(t *testing.T) (nodetest.Option, *sql.DB) {
	dir := t.TempDir()
	definitions, err := os.ReadFile("../../examples/reports/reports.yaml")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "reports.yaml"), definitions, 0o600))
	db, err := sql.Open("sqlite", filepath.Join(dir, "shop.db"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	require.NoError(t, shop.Create(t.Context(), db, 2700, 100))
	return func(s *settings.Settings) { s.Export.Reports = []string{dir} }, db
}

func TestAnExportIsCheckedFieldByFieldAndDownloaded(t *testing.T) {
	t.Parallel()
	withShop, db := shopReports(t)
	p := signIn(t, start(t, withShop), admin)
	p.click("Exports")
	p.click("New export")
	p.click("Daily sales")
	p.choose("filters.dateRange.start", "2025-02-01")
	p.choose("filters.dateRange.end", "2025-01-31")
	p.fill("maxRows", "0")
	p.expectRefusal(http.StatusBadRequest)
	p.click("Start the export")
	p.sees("later than the end")
	assert.Contains(t, p.text(`[data-field="filters.dateRange"]`), "May not be later than the end")
	assert.False(t, eval[bool](p, `document.querySelector("[name=order]").checkVisibility()`), "the report's own order has no direction")
	assert.Contains(t, p.text(`[data-field="maxRows"]`), "Must be a whole number from 1")

	p.choose("filters.dateRange.start", "2025-01-01")
	p.fill("maxRows", "")
	for _, box := range []string{"华东", "华南", "Store", "Category", "Revenue"} {
		p.click(box)
	}
	p.choose("sort", "orders")
	p.choose("order", "desc")
	p.click("Start the export")
	p.click("Download")

	book, err := excelize.OpenReader(bytes.NewReader(p.downloaded("SALES_DAILY-*.xlsx")))
	require.NoError(t, err)
	defer book.Close()
	rows, err := book.GetRows(book.GetSheetName(0))
	require.NoError(t, err)
	var count int
	var most string
	require.NoError(t, db.QueryRow("SELECT COUNT(*), MAX(orders) FROM sales_daily WHERE day < '2025-02' AND region IN ('华东', '华南')").Scan(&count, &most))
	require.Len(t, rows, count+1)
	assert.Equal(t, []string{"Date", "Region", "Orders"}, rows[0])
	assert.Equal(t, most, rows[1][2])
}

func TestAnExportCanBeCancelledAndEndsWithANotice(t *testing.T) {
	t.Parallel()
	withShop, db := shopReports(t)
	p := signIn(t, start(t, withShop), admin)
	unlock := lock(t, db)

	for _, report := range []string{"ORDERS", "SALES_DAILY"} {
		p.open("#/exports/new?report=" + report)
		p.click("Start the export")
		p.until(`location.hash === "#/exports"`)
	}
	// A row that is drawn again keeps its button, and with it the focus and a click that has begun.
	p.until(`(window.kept = [...document.querySelectorAll("tr")].find(row => row.innerText.includes("Orders"))?.querySelector("button"))`)
	eval[bool](p, `kept.focus(), true`)
	status, _ := request(t, p.url, "POST /reports/export/async", `{"reportCode": "IMPORTS", "format": "csv"}`)
	require.Equal(t, http.StatusAccepted, status)
	p.sees("IMPORTS-")
	require.True(t, eval[bool](p, `document.activeElement === kept`))
	p.press(kb.Enter)
	p.sees("Cancelled by admin")
	p.click("Configuration")
	p.sees("No configuration yet")
	unlock()
	p.sees("Export of Daily sales: Ready")
	p.click("Open")
	p.sees("2,700 rows")
}

// lock keeps every export of the shop's database from ending.
func lock(t *testing.T, db *sql.DB) (unlock func()) {
	conn, err := db.Conn(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_, err = conn.ExecContext(t.Context(), "BEGIN EXCLUSIVE")
	require.NoError(t, err)
	return func() {
		_, err = conn.ExecContext(t.Context(), "ROLLBACK")
		require.NoError(t, err)
	}
}

func TestAnExportThatWentWrongSaysSoAndCanBeMadeAgain(t *testing.T) {
	t.Parallel()
	n := site(t)
	net := overNetwork(t, n)
	p := signIn(t, n, admin)
	for _, status := range []int{http.StatusBadRequest, http.StatusGatewayTimeout, http.StatusGone} {
		p.expectRefusal(status)
	}
	p.open("#/exports/new?report=CONFIG_CHANGES")
	p.choose("filters.dateRange.start", "2025-01-01")
	p.choose("filters.dateRange.end", "0025-01-31")
	p.click("Start the export")
	p.until(`document.querySelector("[aria-invalid]")?.name === "filters.dateRange.end"`)

	p.open("#/exports/new?report=CONFIG_ITEMS")
	p.fill("filters.app", "biling")
	p.click("Include secrets")
	net.loseAnswer("POST /async")
	p.click("Start the export")
	p.sees("may or may not have happened")
	p.click("Start the export")
	p.sees("Unmasked", "app: biling No rows No row matches. Check the spelling")
	assert.Equal(t, 1, eval[int](p, `document.querySelectorAll("tbody tr").length`), "the repeat made no second task")

	p.click("Edit")
	p.holds("filters.app", "biling")
	p.holds("reveal", "true")
	p.fill("filters.app", "billing")
	p.click("Start the export")
	p.sees("app: billing Ready")
	files := n.Blobs.List(&blob.ListOptions{Prefix: blobs.Exports})
	for file, err := files.Next(t.Context()); err == nil; file, err = files.Next(t.Context()) {
		require.NoError(t, n.Blobs.Delete(t.Context(), file.Key))
	}
	p.clickIn("billing", "Download")
	p.sees("The file is no longer in the blob store")
}
