//go:build browser

package browser

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOneHundredThousandRowsComeAPageAtATime(t *testing.T) {
	t.Parallel()
	p := signIn(t, start(t), admin)
	small := func() {
		t.Helper()
		assert.Less(t, eval[int](p, `document.querySelectorAll("*").length`), 1500)
		assert.Less(t, eval[int](p, `Math.max(...performance.getEntriesByType("resource").map(e => e.decodedBodySize))`), 50<<10)
	}
	p.preview("large.csv", manyRows("large", 100_000))
	p.sees("100,000 changes are ready to apply", "key.000049")
	p.click("Next")
	p.sees("key.000050", "Page 2")
	p.fill("search", "key.099999")
	p.sees("value 99999")
	small()
	p.click("Apply 100,000 changes")
	p.click("Publish")
	p.sees("100,000 changes are published")

	p.open("#/configs/large/prod")
	p.click("Next")
	p.sees("key.000099")
	p.click("Previous")
	p.sees("key.000000")
	p.fill("search", "value 99998")
	p.sees("key.099998")
	small()
	t.Log("milliseconds for each page:", eval[[]string](p, `performance.getEntriesByType("resource")
		.filter(e => e.name.includes("limit=50")).map(e => e.name.replace(/.*\/|&cursor=.*/g, "") + " " + Math.round(e.duration))`))

	p.open("#/exports/new?report=CONFIG_ITEMS")
	p.choose("format", "pdf")
	p.expectRefusal(http.StatusBadRequest)
	p.click("Start the export")
	p.sees("More than 10,000 rows match")
	p.click("中文")
	p.click("开始导出")
	p.sees("匹配的行超过 PDF 的上限")
	p.holds("format", "pdf")
}
