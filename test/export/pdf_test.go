//go:build stack

package export

import (
	"bytes"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/examples/reports/shop"
	"github.com/sluice/sluice/pkg/events"
	"github.com/sluice/sluice/services/exporter"
)

func pdfPages(t *testing.T, file []byte) []string {
	var problems bytes.Buffer
	cmd := exec.Command("pdftotext", "-layout", "-", "-")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(file), &problems
	text, err := cmd.Output()
	require.NoError(t, err, "pdftotext comes with poppler-utils")
	require.Empty(t, problems.String())
	return strings.Split(strings.TrimSuffix(string(text), "\f"), "\f")
}

func TestPDF(t *testing.T) {
	t.Parallel()
	r := start(t, embedded, newSource(t, embedded))
	_, err := exporter.CheckFonts(r.Settings.Export)
	require.NoError(t, err)

	pages := pdfPages(t, export(t, r.Admin, events.ExportRequest{ReportCode: "ORDERS", Format: "pdf", Language: "zh", MaxRows: 900, PageSize: 200}))
	require.Greater(t, len(pages), 20)
	rows := 0
	for _, page := range pages {
		require.Regexp(t, `订单号 +下单时间 +区域`, page, "the header is on every page")
		for _, row := range regexp.MustCompile(`(\d{19}) +2025-\S+ \S+ +[华西]\S `).FindAllStringSubmatch(page, -1) {
			require.Equal(t, strconv.Itoa(shop.FirstOrder+rows), row[1])
			rows++
		}
	}
	assert.Equal(t, 900, rows)
	assert.Contains(t, pages[len(pages)-1], "共 900 行。已在行数上限处截断")

	publish(t, r.Admin, "a,long,k,"+strings.Repeat("汉字 W", 4000)+",,", "a,odd,k,\U0010FFFD,,")
	items := events.ExportRequest{ReportCode: "CONFIG_ITEMS", Format: "pdf", Filters: map[string]any{"env": "long"}}
	pages = pdfPages(t, export(t, r.Admin, items))
	text := strings.Join(pages, "")
	assert.Greater(t, len(pages), 2, "a cell taller than a page runs on")
	assert.Equal(t, []int{4000, 4000, 4000}, []int{strings.Count(text, "汉"), strings.Count(text, "字"), strings.Count(text, "W")})
	items.Filters["env"] = "none"
	assert.Contains(t, pdfPages(t, export(t, r.Admin, items))[0], "Rows: 0")
	items.Filters["env"] = "odd"
	assert.Regexp(t, `U\+10FFFD.*SLUICE_PDF_FONTS`, refusal(t, r.Admin, items, events.CodeUnfit))
}
