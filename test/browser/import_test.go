//go:build browser

package browser

import (
	"bytes"
	"net/http"
	"path"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/test/internal/nodetest"
)

// correct types into cells of a workbook's first sheet.
func correct(t *testing.T, workbook []byte, cells map[string]string) []byte {
	book, err := excelize.OpenReader(bytes.NewReader(workbook))
	require.NoError(t, err)
	defer book.Close()
	for cell, value := range cells {
		require.NoError(t, book.SetCellStr(book.GetSheetName(0), cell, value))
	}
	corrected, err := book.WriteToBuffer()
	require.NoError(t, err)
	return corrected.Bytes()
}

func TestFromSpreadsheetToPublishedChangeAndBack(t *testing.T) {
	t.Parallel()
	for name, launch := range map[string]func(*testing.T, *nodetest.Node) *page{"Chromium": launch, "Firefox": launchFirefox} {
		t.Run(name, func(t *testing.T) {
			n := site(t)
			fromSpreadsheetAndBack(t, n, launch(t, n).signIn(admin))
		})
	}
}

func fromSpreadsheetAndBack(t *testing.T, n *nodetest.Node, p *page) {
	before := stored(t, n, "billing", "prod")

	p.preview("release.csv", release)
	p.sees("4 changes are ready to apply", "2 rows have errors", "6 pool.size billing/staging Value A rule says that the value must be a whole number",
		"The env is empty", "Changed pool.size 30 45", "Deleted feature.one-click false")
	assert.Equal(t, before, stored(t, n, "billing", "prod"), "a preview publishes nothing")
	releaseLink := eval[string](p, "location.hash")

	p.choose("outcome", "deleted")
	p.stopsSeeing("jvm.options")
	p.sees("feature.one-click")

	p.click("Download the fix-it workbook")
	fixIt := p.downloaded("fixit-*.xlsx")

	p.click("Apply only the valid rows")
	p.sees("1 key will be deleted")
	p.click("Publish")
	p.sees("Partly published", "4 changes are published")
	assert.Equal(t, "45", stored(t, n, "billing", "prod")["pool.size"])
	assert.Equal(t, "5", stored(t, n, "billing", "staging")["pool.size"])

	p.preview("corrected.xlsx", string(correct(t, fixIt, map[string]string{"D2": "8", "B3": "prod"})))
	p.click("Apply 2 changes")
	p.sees("2 changes are published")
	assert.Equal(t, "8", stored(t, n, "billing", "staging")["pool.size"])
	assert.Equal(t, "120", stored(t, n, "checkout", "prod")["cart.max-items"])

	p.open("#/configs/billing/prod")
	p.clickIn("pool.size", "Edit")
	p.fill("value", "50")
	p.click("Publish")
	p.sees("pool.size is published", "per instance 50")

	// The edit came after the release, so undoing all of the release takes a further choice.
	p.open(releaseLink)
	p.click("Preview a rollback")
	p.sees("3 changes are ready to apply", "admin set it to “50” on ")
	p.click("Overwrite later changes")
	p.click("Roll back 4 changes")
	assert.Equal(t, "50", stored(t, n, "billing", "prod")["pool.size"], "a rollback waits to be confirmed")
	p.click("Roll back")
	p.sees("4 changes are published")
	assert.Equal(t, before, stored(t, n, "billing", "prod"))
}

func TestARefusedFileIsPreviewedAgainWithItsEncoding(t *testing.T) {
	t.Parallel()
	n := start(t)
	p := signIn(t, n, admin)
	p.click("Download the template")
	assert.Equal(t, "PK", string(p.downloaded("sluice-template.xlsx")[:2]))
	p.click("Preview changes")
	p.sees("Choose a file first")

	gbk, err := simplifiedchinese.GBK.NewEncoder().String("应用名,环境,配置键,配置值,备注\nshop,prod,greeting,你好,x\n")
	require.NoError(t, err)
	eval[bool](p, `{ const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([Uint8Array.from(atob(%s), c => c.charCodeAt(0))], "配置.csv"));
		document.querySelector(".drop").dispatchEvent(new DragEvent("drop", {dataTransfer})) }`, []byte(gbk))
	p.click("Preview changes")
	p.sees("Nothing was published", "The file is not UTF-8; name its encoding with the “Encoding” option")

	p.click("Change the file or options")
	p.choose("encoding", "gb18030")
	p.click("Preview changes")
	p.sees("配置.csv", "你好", "Unknown columns are ignored", "shop/prod new")
	p.click("中文")
	p.sees("已忽略无法识别的列")
	p.click("发布 1 项变更")
	p.sees("已发布 1 项变更")
	assert.Equal(t, map[string]string{"greeting": "你好"}, stored(t, n, "shop", "prod"))
}

func TestAStalePreviewIsNotApplied(t *testing.T) {
	t.Parallel()
	n := site(t)
	p := signIn(t, n, admin)
	p.preview("one.csv", "app,env,key,value\nbilling,prod,pool.size,45\n")
	p.sees("pool.size 30 45")
	set(t, n, "pool.size", "31")

	p.expectRefusal(http.StatusConflict)
	p.click("Apply 1 change")
	p.click("Preview again")
	p.click("Preview changes")
	p.sees("pool.size 31 45")
	p.click("Discard")
	p.sees("Cancelled by admin")
	assert.Equal(t, "31", stored(t, n, "billing", "prod")["pool.size"])

	p.click("Preview a retry")
	p.sees("Retry of one.csv", "ready to apply")
	// Someone else applies it first.
	nodetest.Settle(t, n.Admin)(n.Admin.Apply(t.Context(), path.Base(eval[string](p, "location.hash"))))
	p.sees("1 change is published")

	p.click("Changes")
	p.sees("configs.csv")
	p.choose("status", "CANCELLED")
	p.stopsSeeing("configs.csv")
	p.sees("one.csv billing/prod Cancelled 1 not applied")
	p.fill("search", "reader")
	p.sees("Nothing matches")
}

func TestAWaitingImportNamesItsBlockerAndEndsWithANotice(t *testing.T) {
	t.Parallel()
	n := site(t, slowly)
	p := signIn(t, n, admin)
	hold(t, n)

	p.expectRefusal(http.StatusConflict)
	p.open("#/configs/billing/prod")
	p.clickIn("pool.size", "Edit")
	p.fill("value", "9")
	p.click("Publish")
	p.sees("by admin holds this namespace")

	p.preview("one.csv", "app,env,key,value\nbilling,prod,pool.size,45\n")
	p.click("Apply 1 change")
	p.click("See what it waits for")
	p.sees("large.csv", "Writing the changes")
	began := eval[float64](p, `document.querySelector("progress").value`)
	p.until(`document.querySelector("progress").value > %s`, began)
	p.do(chromedp.Reload())
	p.click("Cancel the change")
	p.click("Cancel the change")
	p.sees("Cancelled by admin", "one.csv: Published")
	p.click("Open")
	p.sees("1 change is published")
}

func TestARollbacksConflictsAreToldPlainlyAndItsImportIsMarked(t *testing.T) {
	t.Parallel()
	n := site(t)
	imp := n.Import("app,env,key,value\nbilling,prod,pool.size,41\nbilling,prod,tax.rate,0.07\n", events.ImportOptions{})
	set(t, n, "pool.size", "42")
	p := signIn(t, n, admin)
	p.open("#/imports/" + imp.ID)
	p.click("Preview a rollback")
	p.sees("admin set it to “42” on ")
	assert.NotContains(t, p.text("#errors"), "Version")
	p.look("rollback-conflict")
	p.click("Overwrite later changes")
	p.click("Roll back 2 changes")
	p.click("Roll back")
	p.sees("2 changes are published")
	p.click("The original change")
	p.sees("Rolled back", "Its rollback", "2 changes were published, and then rolled back")
	p.click("Changes")
	p.sees("Rolled back Published, and then undone")

	p.open("#/exports/new?report=CONFIG_CHANGES")
	p.inZone("Asia/Shanghai")
	p.choose("filters.timeRange.start", "2020-01-31T09:00")
	p.look("time-range")
	p.click("Start the export")
	p.sees("time: Jan 31, 2020, 9:00:00 AM –")
	p.look("task-filters")
}
