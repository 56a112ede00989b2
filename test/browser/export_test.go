//go:build browser

package browser

import (
	"bytes"
	"database/sql"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/sluice/sluice/examples/reports/shop"
	"github.com/sluice/sluice/internal/nodetest"
	"github.com/sluice/sluice/internal/settings"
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
	p := signIn(t, nodetest.Start(t, withShop), admin)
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
	p := signIn(t, nodetest.Start(t, withShop), admin)
	// No export can end while the shop's database is locked.
	lock, err := db.Conn(t.Context())
	require.NoError(t, err)
	defer lock.Close()
	_, err = lock.ExecContext(t.Context(), "BEGIN EXCLUSIVE")
	require.NoError(t, err)

	for _, report := range []string{"ORDERS", "SALES_DAILY"} {
		p.open("#/exports/new?report=" + report)
		p.click("Start the export")
		p.until(`location.hash === "#/exports"`)
	}
	p.clickIn("Orders", "Cancel")
	p.sees("Cancelled by admin")
	p.click("Configuration")
	p.sees("No configuration yet")
	_, err = lock.ExecContext(t.Context(), "ROLLBACK")
	require.NoError(t, err)
	p.sees("Export of Daily sales: Ready")
	p.click("Open")
	p.sees("2,700 rows")
}
